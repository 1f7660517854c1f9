# gpucompat_folder(STAGE/FOLDER [USES FOLDER...] [EXCLUDE FILE...])
#
# Makes the object library gpucompat_FOLDER of the sources under src/STAGE/FOLDER. It may include the headers of the
# folders that it names and of those that they use, and any other fails the build. It can only name a folder that was
# declared before it, so there can be no loop.
function(gpucompat_folder path)
    cmake_path(GET path FILENAME folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EXCLUDE")
    set(target gpucompat_${folder})
    set(allowed gpucompat ${folder})
    foreach(used IN LISTS arg_USES)
        if(NOT TARGET gpucompat_${used})
            message(FATAL_ERROR "src/${path} cannot use ${used}, which is not declared below it")
        endif()
        get_target_property(below gpucompat_${used} GPUCOMPAT_ALLOWED)
        list(APPEND allowed ${below})
    endforeach()
    list(REMOVE_DUPLICATES allowed)

    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${path}/*.cpp" "${path}/*.h")
    list(JOIN allowed "," names)
    set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${folder}.includes")
    set(check "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake")
    add_custom_command(OUTPUT "${stamp}" DEPENDS ${files} "${check}" COMMENT "Checking the includes of src/${path}" VERBATIM
        COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${CMAKE_CURRENT_SOURCE_DIR}" "-DFOLDER=${path}" "-DALLOWED=${names}" -P "${check}"
        COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}")

    list(FILTER files INCLUDE REGEX "\\.cpp$")
    list(TRANSFORM arg_EXCLUDE PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/${path}/")
    list(REMOVE_ITEM files "" ${arg_EXCLUDE})
    add_library(${target} OBJECT ${files})
    gpucompat_unite_folders(${target})
    target_sources(${target} PRIVATE "${stamp}")
    target_link_libraries(${target} PRIVATE gpucompat_internal gpucompat_warnings)
    target_precompile_headers(${target} REUSE_FROM gpucompat_common_headers)
    set_target_properties(${target} PROPERTIES GPUCOMPAT_ALLOWED "${allowed}")
endfunction()

# gpucompat_archive(TARGET FOLDER)
#
# Makes a static library of FOLDER and of all that it uses. The command line stays out of any.
function(gpucompat_archive target folder)
    get_target_property(objects gpucompat_${folder} GPUCOMPAT_ALLOWED)
    list(REMOVE_ITEM objects gpucompat cli)
    list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:gpucompat_\\0>")
    add_library(${target} STATIC ${objects})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()
