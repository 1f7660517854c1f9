#include "outputs/report/summary.h"

#include "base/model/printable.h"
#include "base/model/report_names.h"
#include "knowledge/rules/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpucompat {
namespace {

/// The releases of the family that there are, and these.
ReleaseSet known_with(const ReleaseSet& releases) {
    static const Catalog catalog;
    ReleaseSet known = catalog.releases(releases.begin()->family);
    known.insert(releases.begin(), releases.end());
    return known;
}

/// A range must not take in a release that was not checked.
std::string describe_checked(const ReleaseSet& releases) {
    return describe_ranges(releases, known_with(releases));
}

/// Whether nothing was guessed or set aside on the way to the target's `ok`.
bool is_earned(const Target& target, const Report& report) {
    return !report.inferred_targets.contains(target.release) && report.ignored_errors.empty() &&
           std::ranges::none_of(report.assumptions, [&](const Assumption& each) {
               return each.kind == AssumptionKind::missing_header && each.targets.contains(target.release);
           });
}

std::string verdict_of(const std::vector<Cell>& cells, const Outcome& outcome) {
    ReleaseSet unbroken;
    ReleaseSet broken;
    ReleaseSet building;
    ReleaseSet unsure;
    for (const Cell& cell : cells) {
        (cell.breaks()                                                                   ? broken
         : cell.target.status != Status::ok                                              ? unsure
         : outcome.extent == Extent::selection || is_earned(cell.target, outcome.report) ? building
                                                                                         : unbroken)
            .insert(cell.target.release);
    }
    const std::pair<std::string, const ReleaseSet&> claims[] = {
        {outcome.extent == Extent::selection ? "no error in the selected files" : "builds", building},
        {fmt::format("no {} break", title_of(cells.front().target.release.family)), unbroken},
        {"breaks", broken},
        {"not fully checked", unsure}};
    std::vector<std::string> parts;
    for (const auto& [claim, releases] : claims) {
        if (!releases.empty()) {
            parts.push_back(claim + " on " + describe_checked(releases));
        }
    }
    return join(parts, "; ");
}

std::vector<RangeEnd> ends_of(const std::vector<Cell>& cells, const Outcome& outcome) {
    std::vector<RangeEnd> ends;
    for (std::size_t i = 1; i < cells.size(); ++i) {
        const ReleaseSet known = known_with({cells[i - 1].target.release, cells[i].target.release});
        if (cells[i - 1].breaks() == cells[i].breaks() ||
            *known.upper_bound(cells[i - 1].target.release) != cells[i].target.release) {
            continue;
        }
        const bool upper = cells[i].breaks();
        const Release inside = cells[upper ? i - 1 : i].target.release;
        const Release outside = cells[upper ? i : i - 1].target.release;
        RangeEnd end{fmt::format("{} is the {} end; {} breaks at", title_of(inside), upper ? "upper" : "lower",
                                 version_of(outside)),
                     errors_on(outcome.report.findings, outside)};
        std::ranges::copy(errors_on(outcome.baselined, outside), std::back_inserter(end.errors));
        ends.push_back(std::move(end));
    }
    return ends;
}

} // namespace

std::vector<const Finding*> errors_on(const std::vector<Finding>& findings, Release release) {
    std::vector<const Finding*> errors;
    for (const Finding& finding : findings) {
        if (finding.severity == Severity::error && finding.targets.contains(release)) {
            errors.push_back(&finding);
        }
    }
    return errors;
}

std::vector<FamilySummary> summarise(const Outcome& outcome) {
    std::vector<FamilySummary> families;
    for (const Target& target : outcome.report.targets) {
        if (families.empty() || families.back().family != target.release.family) {
            families.push_back({target.release.family});
        }
        families.back().cells.push_back({target, errors_on(outcome.report.findings, target.release).size(),
                                         errors_on(outcome.baselined, target.release).size()});
    }
    for (FamilySummary& family : families) {
        family.verdict = verdict_of(family.cells, outcome);
        family.ends = ends_of(family.cells, outcome);
    }
    return families;
}

std::string label_of(const Cell& cell) {
    if (cell.breaks()) {
        return cell.errors > 0 ? std::to_string(cell.errors) : fmt::format("({})", cell.baselined_errors);
    }
    return cell.target.status == Status::ok ? "ok" : "?";
}

std::string legend_of(const std::vector<FamilySummary>& families) {
    std::set<std::string_view, std::greater<>> marks;
    for (const FamilySummary& family : families) {
        for (const Cell& cell : family.cells) {
            if (cell.target.evidence == Evidence::predicted) {
                marks.insert("~ predicted from the API history, not parsed");
            }
            if (cell.errors == 0 && cell.baselined_errors > 0) {
                marks.insert("(n) errors in the baseline");
            } else if (cell.target.status == Status::incomplete) {
                marks.insert("? no error found, but not fully checked");
            }
        }
    }
    return fmt::format("{}", fmt::join(marks, "; "));
}

std::string totals_of(const Outcome& outcome) {
    const Report& report = outcome.report;
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        if (const std::ptrdiff_t count = std::ranges::count(report.findings, severity, &Finding::severity); count > 0) {
            parts.push_back(counted(static_cast<std::size_t>(count), name_of(severity)));
        }
    }
    if (!outcome.baselined.empty()) {
        parts.push_back(counted(outcome.baselined.size(), "finding") + " in the baseline");
    }
    if (outcome.silenced > 0) {
        parts.push_back(counted(outcome.silenced, "finding") + " ignored");
    }
    std::set<std::string_view> unchecked;
    std::ranges::transform(report.unchecked, std::inserter(unchecked, unchecked.end()), &Unchecked::file);
    unchecked.erase(".");
    return fmt::format("{}; {} checked{}", parts.empty() ? "no findings" : join(parts, ", "),
                       counted(report.checked_files.size(), "file"),
                       unchecked.empty() ? "" : fmt::format(", {} not fully", unchecked.size()));
}

std::string describe_targets(const ReleaseSet& releases) {
    std::map<Family, ReleaseSet> by_family;
    for (const Release release : releases) {
        by_family[release.family].insert(release);
    }
    std::vector<std::string> parts;
    parts.reserve(by_family.size());
    for (const auto& [family, own] : by_family) {
        parts.push_back(title_of(family) + ' ' + describe_checked(own));
    }
    return join(parts, " and ");
}

std::vector<std::vector<const Finding*>> group_by_cause(const std::vector<Finding>& findings) {
    std::vector<std::vector<const Finding*>> groups;
    std::map<std::string_view, std::size_t> group_of;
    for (const Finding& finding : findings) {
        const std::size_t index =
            finding.cause.empty() ? groups.size() : group_of.try_emplace(finding.cause, groups.size()).first->second;
        groups.resize(std::max(groups.size(), index + 1));
        groups[index].push_back(&finding);
    }
    return groups;
}

std::vector<UncheckedGroup> group_unchecked(const Report& report) {
    std::map<std::pair<std::string, ReleaseSet>, std::vector<std::string>> files;
    for (const Unchecked& item : report.unchecked) {
        files[{item.reason, item.targets}].push_back(item.line > 0 ? file_and_line({item.file, item.line}) : item.file);
    }
    std::vector<UncheckedGroup> groups;
    groups.reserve(files.size());
    for (auto& [key, own] : files) {
        groups.push_back({key.first, key.second, std::move(own)});
    }
    std::ranges::stable_sort(groups, std::greater(), [](const UncheckedGroup& group) { return group.files.size(); });
    return groups;
}

std::string full_message(const Finding& finding) {
    std::string text = fmt::format("{} (on {})", printable(finding.message), describe_targets(finding.targets));
    for (const std::string& detail : finding.details) {
        text += '\n' + printable(detail);
    }
    for (const Note& note : finding.notes) {
        text += '\n' + printable(file_and_line(note.place) + ": " + note.message);
    }
    return text;
}

std::string full_message(const Unchecked& unchecked) {
    return fmt::format("not fully checked on {}: {}", describe_targets(unchecked.targets), printable(unchecked.reason));
}

std::vector<std::string> describe_assumptions(const Report& report, std::size_t most_names) {
    std::map<std::pair<AssumptionKind, std::string>, std::vector<std::string>> groups;
    for (const Assumption& each : report.assumptions) {
        const bool is_apart = each.kind == AssumptionKind::library || each.kind == AssumptionKind::missing_header;
        std::vector<std::string>& names = groups[{each.kind, is_apart ? each.detail : ""}];
        names.push_back(each.kind == AssumptionKind::switch_on ? "-D" + each.name
                        : each.kind == AssumptionKind::build   ? fmt::format("{} with {}", each.name, each.detail)
                        : each.kind == AssumptionKind::predicted_header
                            ? fmt::format("{} of {}", each.name, each.detail)
                            : each.name);
    }
    std::vector<std::string> lines;
    for (const auto& [key, names] : groups) {
        const std::size_t shown = names.size() > most_names + 1 ? most_names : names.size();
        const std::string list =
            fmt::format("{}{}", fmt::join(std::span(names).first(shown), ", "),
                        shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
        const auto& [kind, detail] = key;
        lines.push_back(printable(
            kind == AssumptionKind::switch_on ? "the build has " + list
            : kind == AssumptionKind::build   ? "the build is that of " + list
            : kind == AssumptionKind::library
                ? fmt::format("the build uses the {} in {}{}", list, detail,
                              list.starts_with(title_of(Family::torch)) ? ", as if it were built for each target" : "")
            : kind == AssumptionKind::predicted_header ? "the history stands in for " + list
                                                       : fmt::format("these missing headers hide no break: {}{}{}",
                                                                     list, detail.empty() ? "" : "; ", detail)));
    }
    return lines;
}

std::string file_and_line(const Place& place) {
    return fmt::format("{}:{}", place.file, place.line);
}

} // namespace gpucompat
