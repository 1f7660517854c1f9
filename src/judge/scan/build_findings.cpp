#include "judge/scan/build_findings.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "judge/analysis/build_values.h"
#include "judge/analysis/judge.h"
#include "judge/scan/unsure_macros.h"

#include <fmt/format.h>

namespace gpucompat {

void BuildVerdict::add_parse(const Way& way, Report part) {
    const auto is_in_doubt = [&](const Finding& finding) {
        const SourceFile* const file =
            way.unsure_macros.empty() ? nullptr : sources_.find(report_.root / finding.place.file);
        return way.standing != Standing::built ||
               (file != nullptr && is_under_test_of(*file, finding.place.line, way.unsure_macros));
    };
    std::erase_if(part.findings, [&](const Finding& finding) {
        if (finding.severity != Severity::error || !is_in_doubt(finding)) {
            return way.standing == Standing::unbuilt && finding.severity == Severity::note;
        }
        Finding& warning = doubted_.emplace_back(Doubted{finding, way.doubt}).finding;
        if (way.standing == Standing::unbuilt) {
            warning.severity = Severity::warning;
            warning.details.push_back(
                fmt::format("the build does not compile {}", display_path(way.unit.file, report_.root)));
        } else {
            make_conditional(warning, way.doubt.value_or(finding.place));
        }
        return true;
    });
    if (way.standing == Standing::unbuilt) {
        part = {.findings = std::move(part.findings), .project_files = std::move(part.project_files)};
    }
    append(report_, std::move(part));
}

void BuildVerdict::add_gap(const BuildGap& gap, const ReleaseSet& targets) {
    constexpr std::size_t most_files = 3;
    constexpr std::size_t longest_quote = 200;
    const std::string line(
        builds_ != nullptr && gap.place.line > 0 ? trimmed(builds_->line_at(gap.place)).substr(0, longest_quote) : "");
    for (const Release target : targets) {
        // One run settles them all, so the first in each file is enough.
        if (told_[target].size() < most_files && told_[target].insert(gap.place.file).second) {
            report_.unchecked.push_back(
                {gap.place.file,
                 {target},
                 fmt::format("only running the build can tell {}{}{}", gap.what, line.empty() ? "" : "\n", line),
                 UncheckedKind::unknown_build,
                 gap.place.line});
        }
    }
}

void BuildVerdict::add_commands(const Plan& plan, Release target, Release platform,
                                const std::function<bool(const std::string&)>& is_affected) {
    const auto add = [&](Finding finding) {
        finding.targets = {target};
        finding.source_line = builds_ != nullptr ? builds_->line_at(finding.place) : "";
        for (const Assumption& build :
             finding.kind == FindingKind::flag ? std::span(plan.assumptions) : std::span<const Assumption>()) {
            finding.details.push_back("the build compiles GPU code with " + build.detail);
        }
        if (is_affected(finding.place.file)) {
            report_.findings.push_back(std::move(finding));
        }
    };
    for (const BuildGap& gap : plan.gaps) {
        if (is_affected(gap.place.file)) {
            add_gap(gap, {target});
        }
    }
    for (Assumption build : plan.assumptions) {
        build.targets = {target};
        report_.assumptions.push_back(std::move(build));
    }
    // A library such as cuDNN is not to blame for what the toolkit beside it refuses.
    if (target != platform) {
        return;
    }
    for (RefusedBuildValue& refused : judge_build_values(plan.values, platform, catalog_)) {
        if (refused.value->condition && is_affected(refused.finding.place.file)) {
            add_gap({*refused.value->condition, fmt::format("whether the compiler gets {}", refused.value->name)},
                    {target});
        }
        add(std::move(refused.finding));
    }
    for (const BuildRefusal& refusal : plan.refusals) {
        add({.rule = id_of(platform.family) + "/refused",
             .kind = FindingKind::refused,
             .symbol = refusal.minimum ? version_of(*refusal.minimum) : "",
             .place = refusal.place,
             .message = refusal.minimum ? refusal.message : "the build stops here: " + refusal.message});
    }
}

/// The value that the build files give the finding's file, or any source if that is a header. Null unless it is
/// written in one place.
const BuildValue* BuildVerdict::written_value(const Finding& finding, ValueKind kind,
                                              const std::function<bool(const std::string&)>& fits) {
    const Release target = *finding.targets.begin();
    const Release release = target.family == Family::torch ? *catalog_.releases(Family::cuda).rbegin() : target;
    std::vector<const BuildCommand*> commands = builds_->commands_for(report_.root / finding.place.file, release);
    for (const DescribedBuild& build :
         commands.empty() ? std::span(builds_->read(release.family, release)) : std::span<const DescribedBuild>()) {
        std::ranges::transform(build.commands, std::back_inserter(commands),
                               [](const BuildCommand& command) { return &command; });
    }
    std::map<Place, const BuildValue*> values;
    for (const BuildCommand* const command : commands) {
        const auto value = std::ranges::find_if(command->values, [&](const BuildValue& each) {
            return each.kind == kind && each.length > 0 && fits(each.name);
        });
        if (value != command->values.end()) {
            values.emplace(value->place, &*value);
        }
    }
    return values.size() == 1 ? values.begin()->second : nullptr;
}

void BuildVerdict::place_in_build_files(Finding& finding) {
    const std::string needed = needed_standard(finding);
    if (finding.cause.starts_with(architecture_cause)) {
        const auto fits = [&](const std::string& name) {
            return name.substr(name.find('_') + 1) == finding.cause.substr(architecture_cause.size());
        };
        if (const BuildValue* const value = written_value(finding, ValueKind::architecture, fits)) {
            finding.notes.push_back({value->place, "the build asks for that architecture here"});
        }
    } else if (const BuildValue* const value =
                   needed.empty() ? nullptr : written_value(finding, ValueKind::standard, [&](const std::string& name) {
                       return is_older_standard(name, needed);
                   })) {
        // A header that wants a newer standard fails every file that includes it, and the cure is one word.
        finding.message = fmt::format("the language standard {} is too old for {}, which needs C++{}", value->name,
                                      finding.symbol, needed);
        finding.details = {fmt::format("{}:{} includes it", finding.place.file, finding.place.line)};
        finding.place = value->place;
        finding.length = value->length;
        finding.source_line = builds_->line_at(value->place);
    }
}

void BuildVerdict::finish() {
    std::set<std::pair<Place, Release>> sure;
    for (Finding& finding : report_.findings) {
        for (const Release target : finding.severity == Severity::error ? finding.targets : ReleaseSet()) {
            sure.emplace(finding.place, target);
        }
        const Family family = finding.targets.begin()->family;
        if (builds_ != nullptr && finding.severity == Severity::error &&
            (platform_of(family) == family || family == Family::torch)) {
            place_in_build_files(finding);
        }
    }
    for (auto& [finding, doubt] : doubted_) {
        std::erase_if(finding.targets,
                      [&, &place = finding.place](Release target) { return sure.contains({place, target}); });
        if (doubt) {
            add_gap({*doubt, fmt::format("whether {}:{} is compiled", finding.place.file, finding.place.line)},
                    finding.targets);
        }
        if (!finding.targets.empty()) {
            report_.findings.push_back(std::move(finding));
        }
    }
}

} // namespace gpucompat
