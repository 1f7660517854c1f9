#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace gpucompat {

/// A file under rules/ that is built into the program: its path there, and its bytes.
using Resource = std::pair<std::string_view, std::string_view>;

std::span<const Resource> embedded_rules();

/// The bytes of rules/`path`. Throws `Error` if there is none.
std::string_view resource(std::string_view path);

/// The files whose path starts with `prefix`, sorted by path.
std::vector<Resource> resources_under(std::string_view prefix);

} // namespace gpucompat
