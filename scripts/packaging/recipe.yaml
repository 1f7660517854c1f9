# rattler-build build --recipe scripts/packaging/recipe.yaml --channel conda-forge
# For a feedstock, name the tag's tarball and its sum as the source, and use conda-forge's compiler and stdlib pins.
package:
  name: gpucompat
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    - >-
      cmake -B build-conda -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="${PREFIX}" -DCMAKE_INSTALL_LIBDIR=lib
      -DLIBCLANG_ROOT="${PREFIX}" -DGPUCOMPAT_TESTS=OFF -DGPUCOMPAT_WERROR=OFF
    - cmake --build build-conda --parallel "${CPU_COUNT}"
    - cmake --install build-conda --component Unspecified --strip

requirements:
  build:
    - cmake >=3.25
    - gxx_linux-64 12.*
    - ninja
    - sysroot_linux-64 2.28.*
  host:
    - clangdev 22.*
    - cli11 2.3.*
    - fmt 9.*
    - libarchive
    - libcurl
    - libgit2
    - llvmdev 22.*
    - lz4-c
    - nlohmann_json
    - openssl
    - tomlplusplus
    - xxhash
    - zlib
    - zstd
  run:
    - libclang-cpp 22.*
    # Clang's own headers.
    - clang-22
    # The C and C++ libraries' headers, for a machine with no GCC.
    - gxx_impl_linux-64
  ignore_run_exports:
    from_package: [clangdev, fmt, xxhash]

tests:
  - files:
      source: [examples/particles/]
    script:
      - gpucompat scan examples/particles --target cuda@12.4
      - (gpucompat scan examples/particles --target cuda@13.0 || true) | grep cuCtxCreate

about:
  summary: Finds and fixes what breaks between CUDA or ROCm releases
  license: MIT
  license_file: LICENSE
