#pragma once

#include "gpucompat/scan.h"
#include <unordered_map>
#include <unordered_set>

namespace gpucompat {

/// What a result was derived from.
struct Inputs {
    std::set<std::string> files;
    std::set<std::string> directories; ///< Where an #include may look.
    std::set<std::string> spellings;   ///< What was looked for there.
};

/// What files and include folders hold now. It asks the disk once for each.
class Fingerprints {
public:
    explicit Fingerprints(const Overlay& overlay, std::filesystem::path root)
        : overlay_(overlay), root_(std::move(root)) {}

    /// Changes if one of the files does, or if a file appears or goes where one of the #includes may look.
    std::string of(const Inputs& dependencies);

private:
    const std::string& of_file(const std::string& path);
    const std::unordered_set<std::string>& listing(const std::string& directory);

    const Overlay& overlay_;
    std::filesystem::path root_;
    std::unordered_map<std::string, std::string> files_;
    std::unordered_map<std::string, std::unordered_set<std::string>> listings_;
    std::unordered_map<std::string, std::string> links_;
};

/// Whether the file was written after `time`. A date in the future, as an archive may bring, does not count.
bool has_changed_since(const std::filesystem::path& file, std::filesystem::file_time_type time);

} // namespace gpucompat
