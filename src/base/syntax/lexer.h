#pragma once

#include "base/syntax/source_file.h"

namespace gpucompat {

struct Lexed {
    std::vector<Token> tokens;
    std::vector<Token> comments;
    std::vector<Directive> directives;
};

/// Splits `text` from `start` on into preprocessing tokens, which point into it.
Lexed lex(std::string_view text, std::size_t start = 0, Tables tables = Tables::kept);

} // namespace gpucompat
