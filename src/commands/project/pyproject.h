#pragma once

#include <string>
#include <vector>

namespace gpucompat {

/// Each value of a TOML file after its path, as `/build-system/requires/0="torch"`. Throws an `Error` about `name`.
std::vector<std::string> toml_settings(std::string_view text, const std::string& name);

} // namespace gpucompat
