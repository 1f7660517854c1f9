find_package(nlohmann_json 3.11 REQUIRED)

# One library plays both vendors, under the two names that the probe looks for.
set(stand_ins "${CMAKE_CURRENT_BINARY_DIR}/stand-ins")
add_library(gpucompat_probe_stand_in MODULE stand_in.cpp)
target_include_directories(gpucompat_probe_stand_in PRIVATE "${PROJECT_SOURCE_DIR}/src")
set_target_properties(gpucompat_probe_stand_in PROPERTIES OUTPUT_NAME stand-in LIBRARY_OUTPUT_DIRECTORY "${stand_ins}")

file(GLOB test_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
add_executable(gpucompat_probe_tests support.cpp ${test_files})
set_target_properties(gpucompat_probe_tests PROPERTIES OUTPUT_NAME gpucompat-probe-tests)
target_link_libraries(gpucompat_probe_tests PRIVATE gpucompat_probe_core gpucompat_test_main nlohmann_json::nlohmann_json)
set_source_files_properties(support.cpp PROPERTIES COMPILE_DEFINITIONS
    "GPUCOMPAT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";GPUCOMPAT_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
add_dependencies(gpucompat_probe_tests gpucompat_probe_cli gpucompat_probe_stand_in)

foreach(file IN LISTS test_files)
    get_filename_component(name "${file}" NAME_WE)
    gpucompat_test("probe/${file}" gpucompat_probe_tests --filenames-as-tags --warn NoTests "[#${name}]")
endforeach()
