#pragma once

#include "commands/build/reading/evaluation.h"
#include "commands/project/ignore_rules.h"

namespace gpucompat {

/// Reads the builds that start under or above the scanned paths. It runs nothing.
class DescribedBuilds {
public:
    /// Uses `paths`, `exclude` and `overlay`.
    DescribedBuilds(const ScanOptions& options, const std::filesystem::path& root, const Catalog& catalog);

    /// The builds that have GPU code for the platform, or may have, with that release installed or else the newest.
    /// Where releases cannot differ, the result is the same object.
    const std::vector<DescribedBuild>& read(Family platform, std::optional<Release> release = std::nullopt);

    /// Those of `read` that compile the file.
    std::vector<const BuildCommand*> commands_for(const std::filesystem::path& file, Release release);

    /// Whether it is among the scanned paths, or holds one.
    bool concerns_scan(const std::filesystem::path& path) const;
    bool is_excluded(const std::filesystem::path& file) const { return excluded_.ignores_with_parents(file.native()); }
    std::string line_at(const Place& place) const { return files_.line_at(place); }

    const Catalog& catalog() const { return catalog_; }
    const std::filesystem::path& root() const { return root_; }

private:
    /// A file at which a build starts.
    struct Start {
        std::filesystem::path file;
        std::optional<reading::Switch> given;
        std::optional<Place> handed_down; ///< What may start it with settings of its own.
        bool stops_everywhere = false;    ///< Then no release is to blame for that.
    };
    using Builds = std::vector<DescribedBuild>;

    std::vector<std::filesystem::path> find_starts() const;
    DescribedBuild evaluate(const Start& start, Release release, std::set<reading::Switch>* switches = nullptr);
    DescribedBuild choose_switch(Start& start, Release release);
    void explore(Family platform);

    std::filesystem::path root_;
    const Catalog& catalog_;
    std::vector<std::filesystem::path> paths_;
    IgnoreRules excluded_;
    reading::BuildFiles files_;
    std::map<Family, std::vector<Start>> starts_;
    std::map<Release, Builds> builds_;
    std::map<const Builds*, std::multimap<std::filesystem::path, const BuildCommand*>> by_source_;
};

/// Nothing if all its commands are known.
std::optional<BuildGap> first_gap(const DescribedBuild& build);
/// For a command with unknown flags.
BuildGap gap_of(const BuildCommand& command);

/// Whether the command runs the platform's compiler, or uses its headers or its runtime.
bool is_for_platform(const BuildCommand& command, Family platform);

} // namespace gpucompat
