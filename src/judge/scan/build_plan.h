#pragma once

#include "commands/build/described_builds.h"
#include "commands/project/include_graph.h"
#include "knowledge/rules/rules.h"

#include <list>

namespace gpucompat {

/// How surely the build compiles a unit.
enum class Standing { built, perhaps, unbuilt };

/// One way to parse a file, and what its errors then mean for the build.
struct Way {
    Unit unit;
    bool is_lone_header = false;
    Standing standing = Standing::built;
    std::optional<Place> doubt; ///< What `perhaps` depends on, or what may define `unsure_macros`.
    /// Those that the file or its headers test, and that the build may define unseen. An error under one is in doubt.
    std::set<std::string> unsure_macros;
    bool is_guessed = false; ///< No command is known for it.
};

/// What is to be judged on one release.
struct Plan {
    std::vector<const Way*> ways;
    std::vector<BuildValue> values;
    std::vector<BuildGap> gaps;
    std::vector<BuildRefusal> refusals;
    std::vector<BuildSource> programs; ///< The sources that are surely linked into one.
    std::vector<Assumption> assumptions;
    bool is_inferred = false; ///< Some command is not the build's own.
};

/// Joins a project with its build files: a source gets the build's commands, and inference fills in for the rest.
class BuildPlanner {
public:
    /// Without `builds`, the project's own units are all there is.
    BuildPlanner(const ScanOptions& options, const Project& project, DescribedBuilds* builds, const Rules& rules);

    /// `release` is one of CUDA or ROCm. Equal ways of different releases are one object.
    const Plan& plan_for(Release release);

    /// As `Project::parser_text`, for the files that only the commands lead to.
    Overlay parser_text;

private:
    void add_way(Plan& plan, Way way, Release release);
    void add_configured(Plan& plan, Release release);
    void add_described(Plan& plan, Release release);
    void add_values(Plan& plan, const DescribedBuild& build, const BuildCommand& command, Family platform) const;
    void add_source(Plan& plan, const DescribedBuild& build, const BuildCommand& command, const BuildSource& source,
                    Release release);
    void add_uncommanded(Plan& plan, const Unit& unit, bool is_lone_header, Release release);
    Unit unit_of(const BuildCommand& command, const BuildSource& source, Flags flags, Family platform) const;
    const Unit* inferred_unit(const std::filesystem::path& file, Family platform) const;
    /// Whether the user asked for this file, or for a folder below the build's that holds it.
    bool is_asked_for(const std::filesystem::path& file, const DescribedBuild* build) const;

    const ScanOptions& options_;
    const Project& project_;
    DescribedBuilds* builds_;
    const Catalog& catalog_;
    std::vector<Unit> unlisted_; ///< The GPU sources that a database or a run of the build leaves out.
    std::map<Release, Plan> plans_;
    std::map<std::filesystem::path, std::list<Way>> ways_;
};

} // namespace gpucompat
