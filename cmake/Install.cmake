# What `cmake --install` and CPack ship, beside the probe.

if(GPUCOMPAT_PROBE_ONLY)
    return()
endif()

include(CMakePackageConfigHelpers)
include("${CMAKE_CURRENT_LIST_DIR}/GpucompatCheck.cmake")

# A Clang outside the loader's usual folders must still be found after installation.
set_target_properties(gpucompat_program PROPERTIES EXPORT_NAME cli INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(gpucompat::cli ALIAS gpucompat_program)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/gpucompat")
# The portable archive leaves the library out, as it cannot be linked without the packages that it was built with.
install(TARGETS gpucompat EXPORT gpucompat_library COMPONENT library)
install(EXPORT gpucompat_library NAMESPACE gpucompat:: FILE gpucompatLibrary.cmake DESTINATION "${package_dir}"
    COMPONENT library)
install(DIRECTORY include/gpucompat TYPE INCLUDE COMPONENT library)
install(TARGETS gpucompat_program EXPORT gpucompat)
install(EXPORT gpucompat NAMESPACE gpucompat:: FILE gpucompatTargets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/gpucompatConfigVersion.cmake"
    COMPATIBILITY SameMajorVersion)
install(FILES cmake/gpucompatConfig.cmake cmake/GpucompatCheck.cmake cmake/GpucompatRunCheck.cmake
    "${PROJECT_BINARY_DIR}/package/gpucompatConfigVersion.cmake" DESTINATION "${package_dir}")
install(DIRECTORY rules/schema DESTINATION "${CMAKE_INSTALL_DATADIR}/gpucompat")
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

# The program describes itself, so the manual and the completions cannot fall behind its options.
function(gpucompat_install_generated kind name destination)
    set(file "${PROJECT_BINARY_DIR}/package/${name}")
    add_custom_command(OUTPUT "${file}" COMMAND gpucompat_program generate ${kind} > "${file}" DEPENDS gpucompat_program VERBATIM)
    target_sources(gpucompat_generated_files PRIVATE "${file}")
    install(FILES "${file}" DESTINATION "${destination}")
endfunction()
add_custom_target(gpucompat_generated_files ALL)
gpucompat_install_generated(man gpucompat.1 "${CMAKE_INSTALL_MANDIR}/man1")
gpucompat_install_generated(bash gpucompat "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
gpucompat_install_generated(zsh _gpucompat "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
gpucompat_install_generated(fish gpucompat.fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

get_filename_component(clang_major "${LIBCLANG_RESOURCE_DIR}" NAME)
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpucompat contributors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "gpucompat names each line of a C, C++, CUDA or HIP project that does not build on
another release of the toolkit, and rewrites it to build on all of them.")
set(CPACK_PACKAGE_FILE_NAME "gpucompat-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Parsing needs clang's own headers and those of the standard library, which no shared library brings.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${clang_major}-dev, g++")
# Only for linking gpucompat::gpucompat.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclang-cpp${clang_major}-dev, libgit2-dev, libcurl4-openssl-dev, libarchive-dev, libssl-dev, \
llvm-${clang_major}-dev, liblz4-dev, libzstd-dev, zlib1g-dev")
include(CPack)
