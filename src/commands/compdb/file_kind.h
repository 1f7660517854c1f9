#pragma once

#include "commands/compdb/unit.h"

#include <string_view>

namespace gpucompat {

/// The language that a source's extension stands for. Nothing for a header or any other file.
std::optional<Language> source_language(std::string_view path);

/// A header that could be parsed alone.
bool is_header(std::string_view path);

/// A header, a source, or a piece of one such as x.inl.
bool is_includable(std::string_view path);

/// "config.h" for "config.h.in", "config.h.cmake" and the like.
std::optional<std::string> template_output(std::string_view path);

/// A header of the C library, POSIX or the compiler, or a name without an extension, as C++ has them.
bool is_standard_header(std::string_view spelled);

} // namespace gpucompat
