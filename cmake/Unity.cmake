# gpucompat_unite_folders(TARGET)
#
# Each folder's sources are compiled as one translation unit, which takes a third of the time. So a
# file's own names must be unique in its folder. A Debug build compiles file by file, for quick edits.
function(gpucompat_unite_folders target)
    if(CMAKE_BUILD_TYPE STREQUAL "Debug")
        return()
    endif()
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes the included sources for headers.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
