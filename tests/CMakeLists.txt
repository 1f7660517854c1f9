find_package(Catch2 2.13 REQUIRED)
# Optimising the tests costs more time than it saves.
add_compile_options(-O0)

add_library(gpucompat_test_main STATIC main.cpp)
target_link_libraries(gpucompat_test_main PUBLIC Catch2::Catch2)

add_subdirectory(probe)
if(GPUCOMPAT_PROBE_ONLY)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(probe|fuzz)/[^/]*$")
add_executable(gpucompat_tests ${sources})
gpucompat_unite_folders(gpucompat_tests)
set_target_properties(gpucompat_tests PROPERTIES OUTPUT_NAME gpucompat-tests)
target_include_directories(gpucompat_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(gpucompat_tests PRIVATE gpucompat gpucompat_internal gpucompat_test_main)
target_precompile_headers(gpucompat_tests PRIVATE <catch2/catch.hpp>)
set_source_files_properties(support/locations.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
    "GPUCOMPAT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";GPUCOMPAT_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
add_dependencies(gpucompat_tests gpucompat_cli)

# Without GPUCOMPAT_SANITIZE the fuzzers are only compiled, so that they keep up with the code.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
if(GPUCOMPAT_SANITIZE)
    target_compile_options(gpucompat PRIVATE -fsanitize=fuzzer-no-link)
    target_link_options(gpucompat INTERFACE -fsanitize=fuzzer-no-link)
    foreach(source IN LISTS fuzzers)
        get_filename_component(name "${source}" NAME_WE)
        add_executable(${name} "${source}")
        target_link_libraries(${name} PRIVATE gpucompat gpucompat_internal -fsanitize=fuzzer)
        set_target_properties(${name} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
    endforeach()
else()
    add_library(gpucompat_fuzzers OBJECT ${fuzzers})
    target_link_libraries(gpucompat_fuzzers PRIVATE gpucompat gpucompat_internal)
    set_target_properties(gpucompat_fuzzers PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()

# One ctest entry a file, so that they run side by side. File names must differ between folders.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
list(FILTER test_files EXCLUDE REGEX "^probe/")
foreach(file IN LISTS test_files)
    get_filename_component(name "${file}" NAME_WE)
    add_test(NAME "${file}" COMMAND gpucompat_tests --filenames-as-tags --warn NoTests "[#${name}]")
endforeach()
# The longest starts first.
set_tests_properties(scan/cases_test.cpp PROPERTIES COST 1000)
