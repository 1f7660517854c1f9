#pragma once

#include "build/reading/traced_text.h"

namespace gpucompat::reading {

/// A token of Python, of Meson, or near enough of TOML.
struct ScriptToken {
    enum class Kind { name, number, string, format_string, sign, line_end };

    Kind kind = Kind::line_end;
    Text text;            ///< Of a string, what it holds.
    std::string spelling; ///< Empty for a string.
    Origin at = 0;
    std::size_t indent = 0; ///< That of its line.
};

/// Without comments and empty lines. A line goes on inside brackets. The last token is a line's end.
std::vector<ScriptToken> script_tokens(TextView text);

} // namespace gpucompat::reading
