# Gives gpucompat_check(), the program as gpucompat::cli, and the library as gpucompat::gpucompat.

# Only the library needs fmt, so a project that just wants the check may lack it.
find_package(fmt QUIET)
include("${CMAKE_CURRENT_LIST_DIR}/gpucompatTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpucompatCheck.cmake")
