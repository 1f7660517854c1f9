#include "judge/scan/check.h"

#include "knowledge/rules/conventions.h"
#include "knowledge/rules/differences.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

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

/// What the history cannot compare: a version test, a name that a macro pastes together, and a library of templates.
bool may_differ_unseen(const SourceFile& file, std::size_t token, Family family, ApiDifferences& differences,
                       const Catalog& catalog) {
    const std::string_view word = file.spelling(token);
    return catalog.version_macro(word) != nullptr ||
           (file.tokens()[token].directive != no_index &&
            std::ranges::count(conventions_of(family).name_prefixes, word) > 0) ||
           (file.spelling(token - 1) == "::" && !differences.names_at(file, token).empty());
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

void drop_idle_bystanders(std::vector<const Unit*>& units, const Targets& targets, const Rules& rules,
                          const Overlay& overlay) {
    std::map<Family, ApiDifferences> differences;
    std::map<std::pair<Family, std::string>, bool> known;
    const auto differs = [&](Family family, const std::string& path) {
        const auto [slot, is_new] = known.try_emplace({family, path});
        if (is_new) {
            const auto replaced = overlay.find(path);
            const SourceFile file(path, replaced != overlay.end() ? replaced->second : read_file(path),
                                  Tables::dropped);
            ApiDifferences& own =
                differences.try_emplace(family, rules.history, rules.catalog, targets.releases_of(family))
                    .first->second;
            own.note_records(file);
            slot->second =
                std::ranges::any_of(std::views::iota(std::size_t{0}, file.tokens().size()), [&](std::size_t token) {
                    return own.differs_at(file, token) || may_differ_unseen(file, token, family, own, rules.catalog);
                });
        }
        return slot->second;
    };
    std::erase_if(units, [&](const Unit* unit) {
        return !unit->bystander_files.empty() && std::ranges::none_of(all_families, [&](Family family) {
            return is_judged_on(*unit, family) && !targets.releases_of(family).empty() &&
                   std::ranges::any_of(unit->bystander_files,
                                       [&](const std::string& path) { return differs(family, path); });
        });
    });
}

} // namespace gpucompat
