#pragma once

#include <map>
#include <optional>
#include <string>

namespace gpucompat {

/// The macros by which code tells GCC from clang, each with its value in GCC `major`, if it has one there.
std::map<std::string, std::optional<std::string>, std::less<>> gcc_identity(int major);

bool is_identity_macro(std::string_view name);

/// The name, of the same length, that the parser is given for such a macro in the project's directives. So the project
/// can see one compiler while the system's headers see another.
std::string project_alias_of(std::string_view macro);

} // namespace gpucompat
