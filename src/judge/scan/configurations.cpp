#include "judge/scan/check.h"

#include <fmt/ranges.h>

namespace gpucompat {
namespace {

void merge_into(Inputs& whole, Inputs part) {
    whole.files.merge(part.files);
    whole.directories.merge(part.directories);
    whole.spellings.merge(part.spellings);
}

/// Adds the errors of `tried` that the project has only with those flags, as warnings.
void add_as_warnings(Report& report, Report tried, const std::string& flags) {
    for (Finding& finding : tried.findings) {
        for (const Finding& known : report.findings) {
            if (known.place == finding.place && known.severity == Severity::error) {
                std::erase_if(finding.targets, [&](Release release) { return known.targets.contains(release); });
            }
        }
        if (finding.severity == Severity::error && !finding.targets.empty()) {
            finding.severity = Severity::warning;
            finding.message = fmt::format("with {}, {}", flags, finding.message);
            finding.details.push_back(fmt::format("if your build defines that, end the command with `-- {}`", flags));
            report.findings.push_back(std::move(finding));
        }
    }
    report.project_files.merge(tried.project_files);
}

} // namespace

Checked check_configurations(Workspace workspace, const ReleaseSet& releases, const BehaviourRules& behaviour,
                             Caching caching) {
    workspace.may_amend = workspace.unit.flag_source != FlagSource::database;
    Checked checked = check_unit(workspace, releases, behaviour, caching);
    workspace.may_amend = false;
    if (checked.amended) {
        workspace.unit = std::move(*checked.amended);
        Inputs inputs = std::move(checked.dependencies);
        checked = check_unit(workspace, releases, behaviour, caching);
        merge_into(checked.dependencies, std::move(inputs));
    }
    for (const std::vector<std::string>& switches : checked.untried_switches) {
        Workspace other = workspace;
        other.is_only_warned = true;
        for (const std::string& name : switches) {
            other.unit.arguments.push_back("-D" + name);
        }
        Checked tried = check_unit(other, releases, behaviour, caching);
        add_as_warnings(checked.report, std::move(tried.report), fmt::format("-D{}", fmt::join(switches, " -D")));
        merge_into(checked.dependencies, std::move(tried.dependencies));
    }
    return checked;
}

} // namespace gpucompat
