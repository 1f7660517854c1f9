#include "gpucompat/report.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace gpucompat {
namespace {

std::strong_ordering compare_notes(const Note& a, const Note& b) {
    return std::tie(a.place, a.message) <=> std::tie(b.place, b.message);
}

std::strong_ordering compare_guards(const GuardFault& a, const GuardFault& b) {
    return std::tie(a.place, a.kind, a.macro, a.text, a.corrected, a.declared_when) <=>
           std::tie(b.place, b.kind, b.macro, b.text, b.corrected, b.declared_when);
}

/// Orders the wordings of one finding: one that allows `fix` least, and then the one that explains most. It covers
/// every field but the targets, so the first is the same however the parts were grouped.
std::strong_ordering compare_wording(const Finding& a, const Finding& b) {
    const auto key = [](const Finding& f) {
        return std::tuple_cat(std::tuple(!f.is_on_device, f.filled_at, !f.guard, f.cause.empty(),
                                         f.needed_header.empty(), f.details.empty(), f.notes.empty(), !f.generated),
                              std::tie(f.message, f.details, f.cause, f.needed_header, f.length, f.fix, f.source_line));
    };
    if (const std::strong_ordering order = key(a) <=> key(b); std::is_neq(order)) {
        return order;
    }
    const std::strong_ordering order = std::lexicographical_compare_three_way(
        a.notes.begin(), a.notes.end(), b.notes.begin(), b.notes.end(), compare_notes);
    return std::is_eq(order) && a.guard ? compare_guards(*a.guard, *b.guard) : order;
}

/// Keeps the first of each run of items that have the same `key`, with the targets of them all.
template <typename Item, typename Key>
void join_targets(std::vector<Item>& items, Key key) {
    std::vector<Item> joined;
    for (Item& item : items) {
        if (!joined.empty() && key(joined.back()) == key(item)) {
            joined.back().targets.merge(item.targets);
        } else {
            joined.push_back(std::move(item));
        }
    }
    items = std::move(joined);
}

void settle_targets(Report& report) {
    ReleaseSet broken;
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::error) {
            broken.insert(finding.targets.begin(), finding.targets.end());
        }
    }
    ReleaseSet incomplete;
    for (const Unchecked& unchecked : report.unchecked) {
        incomplete.insert(unchecked.targets.begin(), unchecked.targets.end());
    }
    // A target that any part predicted counts as predicted.
    std::ranges::sort(report.targets, [](const Target& a, const Target& b) {
        return std::tie(a.release, b.evidence) < std::tie(b.release, a.evidence);
    });
    report.targets.erase(std::ranges::unique(report.targets, {}, &Target::release).begin(), report.targets.end());
    for (Target& target : report.targets) {
        target.status = broken.contains(target.release)       ? Status::broken
                        : incomplete.contains(target.release) ? Status::incomplete
                                                              : Status::ok;
    }
}

} // namespace

void append(Report& whole, Report part) {
    if (whole.root.empty()) {
        whole.root = std::move(part.root);
    }
    std::ranges::move(part.targets, std::back_inserter(whole.targets));
    std::ranges::move(part.findings, std::back_inserter(whole.findings));
    std::ranges::move(part.unchecked, std::back_inserter(whole.unchecked));
    std::ranges::move(part.assumptions, std::back_inserter(whole.assumptions));
    std::ranges::move(part.unchecked_behind_errors, std::back_inserter(whole.unchecked_behind_errors));
    whole.inferred_targets.merge(part.inferred_targets);
    whole.ignored_errors.merge(part.ignored_errors);
    whole.checked_files.merge(part.checked_files);
    whole.project_files.merge(part.project_files);
    whole.driver_symbols.merge(part.driver_symbols);
}

void settle(Report& report) {
    const auto identity = [](const Finding& f) { return std::tie(f.place, f.severity, f.kind, f.symbol, f.rule); };
    std::ranges::sort(report.findings, [identity](const Finding& a, const Finding& b) {
        const std::strong_ordering order = identity(a) <=> identity(b);
        return std::is_lt(std::is_eq(order) ? compare_wording(a, b) : order);
    });
    join_targets(report.findings, identity);

    const auto key = [](const Unchecked& unchecked) {
        return std::tie(unchecked.file, unchecked.line, unchecked.reason, unchecked.kind);
    };
    for (std::vector<Unchecked>* const list : {&report.unchecked, &report.unchecked_behind_errors}) {
        std::ranges::sort(*list, {}, key);
        join_targets(*list, key);
    }

    const auto subject = [](const Assumption& each) { return std::tie(each.kind, each.name, each.detail); };
    std::ranges::sort(report.assumptions, {}, subject);
    join_targets(report.assumptions, subject);

    settle_targets(report);
}

} // namespace gpucompat
