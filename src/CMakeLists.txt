find_package(nlohmann_json 3.11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(GIT2_LIBRARY git2 REQUIRED)

set(LIBCLANG_ROOT "/usr/lib/llvm-22" CACHE PATH "The prefix of libclang 22 or later")
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS "${LIBCLANG_ROOT}/include" REQUIRED)
find_library(LIBCLANG_LIBRARY NAMES clang clang-22 HINTS "${LIBCLANG_ROOT}/lib" NAMES_PER_DIR REQUIRED)
file(GLOB clang_resource_dirs "${LIBCLANG_INCLUDE_DIR}/../lib/clang/*")
find_path(LIBCLANG_RESOURCE_DIR include/__clang_hip_runtime_wrapper.h HINTS ${clang_resource_dirs} REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(cli|probe)/[^/]*$")
add_library(gpucompat STATIC ${sources})
add_library(gpucompat::gpucompat ALIAS gpucompat)
gpucompat_unite_folders(gpucompat)
target_compile_features(gpucompat PUBLIC cxx_std_20)
target_include_directories(gpucompat
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_include_directories(gpucompat SYSTEM PRIVATE "${LIBCLANG_INCLUDE_DIR}" "${VALIJSON_INCLUDE_DIR}")
target_link_libraries(gpucompat PRIVATE "$<BUILD_INTERFACE:gpucompat_internal>" "$<BUILD_INTERFACE:gpucompat_warnings>"
    fmt::fmt "${LIBCLANG_LIBRARY}" "${XXHASH_LIBRARY}" "${GIT2_LIBRARY}")
set_source_files_properties(io/build_info.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
    "GPUCOMPAT_VERSION=\"${PROJECT_VERSION}\";GPUCOMPAT_CLANG_RESOURCE_DIR=\"${LIBCLANG_RESOURCE_DIR}\"")

# What the library, the program and the tests need to use the headers under src/.
add_library(gpucompat_internal INTERFACE)
target_include_directories(gpucompat_internal INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(gpucompat_internal INTERFACE nlohmann_json::nlohmann_json fmt::fmt)
target_precompile_headers(gpucompat_internal INTERFACE <algorithm> <filesystem> <functional> <map> <optional> <set>
    <string> <unordered_map> <vector> <fmt/format.h> <nlohmann/json.hpp>)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/rules/*")
gpucompat_embed(gpucompat embedded_rules "${PROJECT_SOURCE_DIR}/rules" ${resources})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gpucompat_cli ${cli_sources})
# One translation unit, because each one that includes CLI11 costs as much as ten others.
set_target_properties(gpucompat_cli PROPERTIES OUTPUT_NAME gpucompat UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    DISABLE_PRECOMPILE_HEADERS ON)
target_link_libraries(gpucompat_cli PRIVATE gpucompat gpucompat_internal gpucompat_warnings CLI11::CLI11)
