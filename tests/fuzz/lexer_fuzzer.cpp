#include "base/syntax/source_file.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const gpucompat::SourceFile file("fuzz.cu", std::string(data, data + size));
    std::size_t end = 0;
    for (const gpucompat::Token& token : file.tokens()) {
        const bool is_in_order = !token.text.empty() && token.offset >= end && token.end() <= size;
        const bool is_found_again =
            file.offset_of(file.line_of(token.offset), file.column_of(token.offset)) == token.offset;
        if (!is_in_order || !is_found_again) {
            std::abort();
        }
        end = token.end();
    }
    for (const gpucompat::Directive& directive : file.directives()) {
        if (directive.begin >= directive.end || directive.first_token > directive.end_token ||
            directive.end_token > file.tokens().size()) {
            std::abort();
        }
        const std::size_t partner = file.matching_bracket(directive.first_token);
        if (partner != gpucompat::no_index && file.matching_bracket(partner) != directive.first_token) {
            std::abort();
        }
    }
    return 0;
}
