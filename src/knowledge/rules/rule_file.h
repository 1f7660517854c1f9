#pragma once

#include "base/io/json.h"

#include <vector>

namespace gpucompat {

/// A file of curated rules. Its kind is the key of its list, "migrations" or "behaviour", which also names its
/// schema and its folder under rules/.
struct RuleFile {
    std::string name;
    std::string kind;
    Json content;
};

/// Reads one of a user's own and validates it. Throws `Error`.
RuleFile read_rule_file(const std::filesystem::path& path);

/// The JSON files in these folders, in order. A file stands for itself. Throws `Error` if one does not exist.
std::vector<std::filesystem::path> rule_paths(const std::vector<std::filesystem::path>& directories);

/// The built-in files of `kind`, then those among the JSON files in `directories`. Throws `Error`.
std::vector<RuleFile> rule_files(std::string_view kind, const std::vector<std::filesystem::path>& directories);

} // namespace gpucompat
