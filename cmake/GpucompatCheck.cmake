# gpucompat_check(TARGET name [TARGETS release...] [FAIL_ON error|warning] [BASELINE file] [ALLOW_INCOMPLETE]
#                 [ARGS word...])
#
# Scans the target's sources with their real flags before any of them is compiled, and stops the build unless the
# scan passes. ARGS go to `gpucompat scan`. The scan is the target NAME_gpucompat.

cmake_policy(VERSION 3.20...3.25)

function(gpucompat_check)
    cmake_parse_arguments(PARSE_ARGV 0 arg "ALLOW_INCOMPLETE" "TARGET;FAIL_ON;BASELINE" "TARGETS;ARGS")
    if(arg_UNPARSED_ARGUMENTS OR NOT TARGET "${arg_TARGET}")
        list(JOIN ARGV " " given)
        message(FATAL_ERROR "gpucompat_check(${given}) must be gpucompat_check(TARGET name [TARGETS release...] "
            "[FAIL_ON error|warning] [BASELINE file] [ALLOW_INCOMPLETE] [ARGS word...]), after the target is added")
    endif()
    if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
        message(FATAL_ERROR "gpucompat_check needs compile_commands.json, which the generator ${CMAKE_GENERATOR} "
            "does not write; use Ninja or Makefiles")
    endif()

    set(options -p "${CMAKE_BINARY_DIR}")
    foreach(release IN LISTS arg_TARGETS)
        list(APPEND options --target "${release}")
    endforeach()
    if(arg_FAIL_ON)
        list(APPEND options --fail-on "${arg_FAIL_ON}")
    endif()
    if(arg_BASELINE)
        get_filename_component(baseline "${arg_BASELINE}" ABSOLUTE)
        list(APPEND options --baseline "${baseline}")
    endif()
    if(arg_ALLOW_INCOMPLETE)
        list(APPEND options --allow-incomplete)
    endif()
    list(APPEND options ${arg_ARGS})

    set_property(TARGET "${arg_TARGET}" PROPERTY EXPORT_COMPILE_COMMANDS ON)
    # The sources are final only when the build is generated, after every target_sources().
    set(inputs "${CMAKE_CURRENT_BINARY_DIR}/${arg_TARGET}_gpucompat-$<CONFIG>.cmake")
    file(GENERATE OUTPUT "${inputs}" CONTENT "set(target [==[${arg_TARGET}]==])
set(program [==[$<TARGET_FILE:gpucompat::cli>]==])
set(options [==[${options}]==])
set(build_dir [==[${CMAKE_BINARY_DIR}]==])
set(source_dir [==[$<TARGET_PROPERTY:${arg_TARGET},SOURCE_DIR>]==])
set(sources [==[$<TARGET_GENEX_EVAL:${arg_TARGET},$<TARGET_PROPERTY:${arg_TARGET},SOURCES>>]==])
")
    add_custom_target("${arg_TARGET}_gpucompat"
        COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${inputs}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/GpucompatRunCheck.cmake"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        COMMENT "Checking ${arg_TARGET} with gpucompat"
        VERBATIM)
    # What the target waits for may generate headers, which the scan needs too.
    get_target_property(dependencies "${arg_TARGET}" MANUALLY_ADDED_DEPENDENCIES)
    if(dependencies)
        add_dependencies("${arg_TARGET}_gpucompat" ${dependencies})
    endif()
    add_dependencies("${arg_TARGET}_gpucompat" gpucompat::cli)
    add_dependencies("${arg_TARGET}" "${arg_TARGET}_gpucompat")
endfunction()
