#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

using Definitions = std::map<std::string, std::string, std::less<>>;

/// The macros that these -D and -U arguments leave defined, with their values.
Definitions definitions_in(const std::vector<std::string>& arguments);

/// Fills a CMake, Meson or autoconf template, line for line. An option is on if it is among `definitions`, and any
/// other variable gets a stand-in that parses.
std::string fill_template(std::string_view text, const Definitions& definitions);

} // namespace gpucompat
