# The drivers' entry points are declared with void* for their own handle types.
add_compile_options($<$<BOOL:${GPUCOMPAT_SANITIZE}>:-fno-sanitize=function>)

# gpucompat-probe links no driver and no other part of gpucompat, so that it can be copied to a compute node alone.
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp probes/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
file(GLOB kernels CONFIGURE_DEPENDS kernels/*)

add_library(gpucompat_probe_core STATIC ${sources})
target_include_directories(gpucompat_probe_core PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(gpucompat_probe_core PRIVATE gpucompat_warnings nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
gpucompat_embed(gpucompat_probe_core probe_kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels" ${kernels})

add_executable(gpucompat_probe main.cpp)
set_target_properties(gpucompat_probe PROPERTIES OUTPUT_NAME gpucompat-probe)
target_link_libraries(gpucompat_probe PRIVATE gpucompat_probe_core gpucompat_warnings CLI11::CLI11)

# Its time goes to the driver and the compilers, so more optimisation would only slow the build.
foreach(target gpucompat_probe_core gpucompat_probe)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

install(TARGETS gpucompat_probe)
