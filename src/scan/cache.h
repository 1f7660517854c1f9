#pragma once

#include "scan/check.h"

#include <unordered_map>
#include <unordered_set>

namespace gpucompat {

/// What files and include folders hold now. It asks the disk once for each.
class Fingerprints {
public:
    explicit Fingerprints(const Overlay& overlay, std::filesystem::path root)
        : overlay_(overlay), root_(std::move(root)) {}

    /// Changes if one of the files does, or if a file appears or goes where one of the #includes may look.
    std::string of(const Inputs& dependencies);

    /// One that has asked nothing yet.
    Fingerprints fresh() const { return Fingerprints(overlay_, root_); }

private:
    const std::string& of_file(const std::string& path);
    const std::unordered_set<std::string>& listing(const std::string& directory);

    const Overlay& overlay_;
    std::filesystem::path root_;
    std::unordered_map<std::string, std::string> files_;
    std::unordered_map<std::string, std::unordered_set<std::string>> listings_;
    std::unordered_map<std::string, std::string> links_;
};

/// Results of `check_unit` on disk. Anything wrong with it, from a damaged entry to a full disk, only makes it miss.
class ResultCache {
public:
    /// The oldest entries go once the cache folder is larger than this.
    static constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 30U;

    ResultCache(const Overlay& overlay, const std::filesystem::path& root) : fingerprints_(overlay, root) {}

    std::optional<Report> find(const std::string& key);

    /// It keeps nothing if one of the files changed after `started`, when the parse may have seen other bytes.
    void keep(const std::string& key, const Checked& checked, std::filesystem::file_time_type started,
              const Drafts& drafts);

    /// Brings the folder under `limit`, generated headers included.
    static void trim(const std::filesystem::path& folder, std::uintmax_t limit = most_bytes);

private:
    Fingerprints fingerprints_;
};

/// Whether the file was written after `time`. A date in the future, as an archive may bring, does not count.
bool has_changed_since(const std::filesystem::path& file, std::filesystem::file_time_type time);

std::string to_bytes(const Report& report);
Report report_from_bytes(std::string_view bytes);

} // namespace gpucompat
