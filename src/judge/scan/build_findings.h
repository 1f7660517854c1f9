#pragma once

#include "base/syntax/sources.h"
#include "commands/compdb/build_command.h"
#include "judge/scan/build_plan.h"
#include "knowledge/rules/rules.h"

namespace gpucompat {

/// Turns what the parses and the commands show into a verdict on the build.
class BuildVerdict {
public:
    /// `builds` is null for a build that was run.
    BuildVerdict(Report& report, DescribedBuilds* builds, Sources& sources, const Catalog& catalog)
        : report_(report), builds_(builds), sources_(sources), catalog_(catalog) {}

    /// Adds the result of parsing one way. Its errors count as far as the build surely meets them.
    void add_parse(const Way& way, Report part);
    /// Adds what `platform` refuses in the plan's commands, and what is not known of them, for `target`.
    void add_commands(const Plan& plan, Release target, Release platform,
                      const std::function<bool(const std::string& file)>& is_affected);
    /// Call it after the last parse.
    void finish();

private:
    /// An error that the build may not meet.
    struct Doubted {
        Finding finding;
        std::optional<Place> doubt; ///< Nothing if it surely does not.
    };

    void add_gap(const BuildGap& gap, const ReleaseSet& targets);
    const BuildValue* written_value(const Finding& finding, ValueKind kind,
                                    const std::function<bool(const std::string&)>& fits);
    void place_in_build_files(Finding& finding);

    Report& report_;
    DescribedBuilds* builds_;
    Sources& sources_;
    const Catalog& catalog_;
    std::vector<Doubted> doubted_;
    std::map<Release, std::set<std::string>> told_; ///< The build files with a gap in the report.
};

/// What does not link on `release` when these sources go into programs: kernels with no C++ library beside them, and
/// functions of the toolkit's that a source declares for itself. The project's `root` is for the findings' places.
std::vector<Finding> judge_links(const std::vector<BuildSource>& linked, Release release, const Rules& rules,
                                 Sources& sources, const std::filesystem::path& root);

} // namespace gpucompat
