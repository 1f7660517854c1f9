# gpucompat_embed(TARGET FUNCTION BASE FILE...)
#
# Builds the files into TARGET. Declare the accessor as
#     std::span<const std::pair<std::string_view, std::string_view>> gpucompat::FUNCTION();
# It gives each file's path relative to BASE and its bytes, in the order given. The assembler reads the
# files, which is far quicker than compiling megabytes of literals.
function(gpucompat_embed target function base)
    set(blobs "")
    set(rows "")
    set(index 0)
    foreach(file IN LISTS ARGN)
        file(RELATIVE_PATH name "${base}" "${file}")
        set(label "gpucompat_${function}_${index}")
        string(APPEND blobs
            "asm(\".pushsection .rodata\\n${label}: .incbin \\\"${file}\\\"\\n${label}_end: .byte 0\\n.popsection\");\n"
            "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${label}[], ${label}_end[];\n")
        string(APPEND rows "        {\"${name}\", {${label}, ${label}_end}},\n")
        math(EXPR index "${index} + 1")
    endforeach()
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.embedded.cpp")
    file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <span>
#include <string_view>
#include <utility>
@blobs@
namespace gpucompat {
std::span<const std::pair<std::string_view, std::string_view>> @function@() {
    static const std::pair<std::string_view, std::string_view> files[] = {
@rows@    };
    return files;
}
}
]])
    target_sources(${target} PRIVATE "${source}")
    set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
