#pragma once

#include "base/syntax/source_file.h"

namespace gpucompat {

/// Splits `text` from `start` on into preprocessing tokens, which point into it.
Lexed lex(std::string_view text, std::size_t start = 0, Tables tables = Tables::kept);

} // namespace gpucompat
