# cmake -DSOURCES=DIR -DFOLDER=STAGE/NAME -DALLOWED=NAME,... -P CheckIncludes.cmake
#
# Fails if a file under DIR/STAGE/NAME includes a header of another folder of DIR than the allowed ones.
cmake_minimum_required(VERSION 3.25)

string(REPLACE "," ";" allowed "${ALLOWED}")
file(GLOB_RECURSE files RELATIVE "${SOURCES}" "${SOURCES}/${FOLDER}/*.cpp" "${SOURCES}/${FOLDER}/*.h")
foreach(file IN LISTS files)
    file(STRINGS "${SOURCES}/${file}" lines REGEX "^[ \t]*#[ \t]*include")
    foreach(line IN LISTS lines)
        if(line MATCHES "[\"<]([^/]+/([^/]+)/[^\">]*)")
            set(header "${CMAKE_MATCH_1}")
            set(folder "${CMAKE_MATCH_2}")
            if(NOT folder IN_LIST allowed AND (EXISTS "${SOURCES}/${header}" OR header MATCHES "\\.\\./"))
                message(SEND_ERROR "src/${file} includes ${header}, but src/CMakeLists.txt does not let ${FOLDER} use that "
                    "folder. Move what both need to a lower one.")
            endif()
        endif()
    endforeach()
endforeach()
