cmake_minimum_required(VERSION 3.25)
project(gpucompat VERSION 0.1.0 DESCRIPTION "Finds and fixes what breaks between CUDA or ROCm releases" LANGUAGES CXX)

option(GPUCOMPAT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUCOMPAT_PROBE_ONLY "Build only gpucompat-probe, which needs no Clang" OFF)
option(GPUCOMPAT_STATIC_PROBE "Link the C++ library into gpucompat-probe, for machines with an older one" OFF)
option(GPUCOMPAT_WERROR "Make the compiler's warnings errors" ${PROJECT_IS_TOP_LEVEL})
option(GPUCOMPAT_SANITIZE "Build with ASan and UBSan, and build the fuzzers; it needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(GNUInstallDirs)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)
include(cmake/Unity.cmake)

add_library(gpucompat_warnings INTERFACE)
target_compile_options(gpucompat_warnings INTERFACE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
    $<$<BOOL:${GPUCOMPAT_WERROR}>:-Werror>)

# Most of a scan's time is Clang's, so a higher level would only lengthen the build.
add_compile_options($<$<CONFIG:Release>:-O2>)

if(GPUCOMPAT_SANITIZE)
    add_compile_options(-gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(src)
include(cmake/Install.cmake)
if(GPUCOMPAT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
