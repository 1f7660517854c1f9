#pragma once

#include "compdb/build_command.h"
#include "gpucompat/scan.h"
#include "rules/catalog.h"

#include <memory>

namespace gpucompat {

namespace reading {
class BuildFiles;
struct Setup;
struct Outcome;
} // namespace reading

/// What to do with a .cmake or .mk file that no build includes.
enum class Presets { ignored, read };

/// One way to build the project, as its files describe it.
struct DescribedBuild {
    std::vector<BuildCommand> commands;     ///< With no arguments but those that turn the GPU code on.
    std::string switch_on;                  ///< Those: "GPU=1". Empty if it needs none.
    bool is_for_gpu = false;                ///< Whether it compiles for the platform, or links its runtime.
    std::vector<BuildCommand> with_options; ///< Those that any choice of options may lead to.
    std::vector<BuildValue> minimums;
};

/// Reads the Makefiles, CMake, Meson, setup.py, pyproject.toml and autoconf files that lie under or above the scanned
/// paths. It runs nothing.
class DescribedBuilds {
public:
    /// Uses `paths`, `exclude` and `overlay`.
    DescribedBuilds(const ScanOptions& options, const std::filesystem::path& root, const Catalog& catalog,
                    Presets presets = Presets::ignored);
    ~DescribedBuilds();

    /// The builds with that release installed. Without one, tests of the version stay undecided.
    const std::vector<DescribedBuild>& read(Family platform, std::optional<Release> release = std::nullopt);

    /// Whether the command may have to do with the scanned paths.
    bool concerns_scan(const BuildCommand& command) const;
    bool is_excluded(const Place& place) const;
    std::string line_at(const Place& place) const;

    /// The build files that have been read so far, and why each of those that could not be was not.
    const std::set<std::filesystem::path>& files() const { return files_read_; }
    const std::map<std::string, std::string>& problems() const { return problems_; }

    const Catalog& catalog() const { return catalog_; }
    const std::filesystem::path& root() const { return root_; }

private:
    /// A file at which a build starts.
    struct Start {
        std::filesystem::path file;
        bool is_aside = false; ///< The project's main build does not lead to it.
        bool has_unknown_settings = false;
        std::map<std::string, std::string> switches;
        bool depends_on_release = false;
        bool options_depend_on_release = false;
    };

    std::vector<std::filesystem::path> find_starts() const;
    reading::Outcome evaluate(const Start& start, reading::Setup setup);
    /// Gives the outcome with the switch that it chose, if any.
    reading::Outcome choose_switch(Start& start, Family platform);
    DescribedBuild describe(const Start& start, Family platform, reading::Outcome usual) const;
    void explore(Family platform);

    std::filesystem::path root_;
    const Catalog& catalog_;
    Presets presets_;
    std::vector<std::filesystem::path> paths_;
    std::function<bool(const std::filesystem::path&)> excludes_;
    std::unique_ptr<reading::BuildFiles> files_;
    std::map<Family, std::vector<Start>> starts_;
    std::map<std::pair<Family, std::optional<Release>>, std::vector<DescribedBuild>> builds_;
    std::set<std::filesystem::path> files_read_;
    std::set<std::filesystem::path> files_of_platform_;
    std::set<std::filesystem::path> handing_down_; ///< Folders whose Makefile gives variables to unknown others.
    std::map<std::string, std::string> problems_;
};

} // namespace gpucompat
