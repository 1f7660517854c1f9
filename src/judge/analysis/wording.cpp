#include "judge/analysis/wording.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

constexpr std::size_t longest_timeline = 8;

std::string form_of(const Declaration& declaration) {
    std::string form = declaration.type;
    for (const Parameter& parameter : declaration.parameters) {
        form += ',' + parameter.type;
    }
    return form;
}

Release within_history(Release release, const Catalog& catalog) {
    return std::min(release, *catalog.releases(release.family).rbegin());
}

/// "since CUDA 12.0" or "before CUDA 12.0".
std::string when(const Era& era, Release release) {
    const auto later = era.different.upper_bound(release);
    if (later == era.different.begin()) {
        return "before " + title_of(*later);
    }
    return "since " + title_of(*era.alike.upper_bound(*std::prev(later)));
}

} // namespace

std::string availability(const ReleaseSet& having, Release release, const Catalog& catalog) {
    const ReleaseSet& known = catalog.releases(release.family);
    if (having.empty()) {
        return "is in no release of " + title_of(release.family);
    }
    if (release < *having.begin()) {
        return fmt::format("needs {} or later", title_of(*having.begin()));
    }
    const auto next = known.upper_bound(*having.rbegin());
    if (release > *having.rbegin() && next != known.end()) {
        return "was removed in " + title_of(*next);
    }
    return fmt::format("is only in {} {}", title_of(release.family), describe_eras(having, known));
}

Era era_of(const std::string& name, Release release, const Rules& rules) {
    std::map<Release, std::set<std::string>> forms;
    for (const Declaration& declaration : rules.history.declarations(name, release.family)) {
        for (const Release each : declaration.releases) {
            forms[each].insert(form_of(declaration));
        }
    }
    Era era;
    const auto own = forms.find(within_history(release, rules.catalog));
    for (const auto& [each, form] : forms) {
        (own != forms.end() && form == own->second ? era.alike : era.different).insert(each);
    }
    return era;
}

std::vector<std::string> timeline(const std::string& name, Family family, const Rules& rules) {
    std::vector<std::pair<Declaration, ReleaseSet>> rows;
    for (const Declaration& declaration : rules.history.declarations(name, family)) {
        auto row = std::ranges::find_if(rows, [&](const auto& other) {
            return form_of(other.first) == form_of(declaration) && other.first.cxx_only == declaration.cxx_only;
        });
        if (row == rows.end()) {
            row = rows.insert(row, {declaration, {}});
        }
        row->second.insert(declaration.releases.begin(), declaration.releases.end());
    }
    // Overloads that every release has say nothing about the change.
    const ReleaseSet ever = rules.history.releases_with(name, family);
    std::erase_if(rows, [&](const auto& row) { return row.second == ever; });
    const ReleaseSet& known = rules.catalog.releases(family);
    std::size_t width = 0;
    for (const auto& [declaration, releases] : rows) {
        width = std::max(width, describe_eras(releases, known).size());
    }
    std::vector<std::string> lines;
    for (const auto& [declaration, releases] : rows | std::views::take(longest_timeline)) {
        std::string text = declaration.text;
        if (declaration.kind == EntityKind::function) {
            text.erase(0, std::min(text.find('(', text.find(unqualified(name))), text.size()));
        }
        lines.push_back(fmt::format("{:<{}}  {}{}", describe_eras(releases, known), width, text,
                                    declaration.cxx_only ? "  (C++)" : ""));
    }
    return lines;
}

void describe_signature(Finding& finding, Release release, const Rules& rules, std::optional<std::size_t> arguments,
                        const std::string& complaint) {
    const std::string& name = finding.symbol;
    release = within_history(release, rules.catalog);
    Era era = era_of(name, release, rules);
    if (era.different.empty() || era.alike.empty()) {
        finding.message = fmt::format("{} does not fit here: {}", name, complaint);
        return;
    }
    finding.details = timeline(name, release.family, rules);
    const std::vector<Declaration> forms = rules.history.declarations(name, release.family);
    const auto own = std::ranges::find_if(
        forms, [&](const Declaration& form) { return form.releases.contains(release) && !form.cxx_only; });
    if (arguments && own != forms.end()) {
        // What matters is where this count fits, not every other change.
        Era by_count;
        for (const Release each : rules.history.releases_with(name, release.family)) {
            const bool fits = std::ranges::any_of(forms, [&](const Declaration& form) {
                return !form.cxx_only && takes_count({form}, each, *arguments);
            });
            (fits ? by_count.different : by_count.alike).insert(each);
        }
        if (by_count.alike.contains(release) && !by_count.different.empty()) {
            finding.message = fmt::format("{} takes {} arguments {}; this call passes {}", name, own->parameters.size(),
                                          when(by_count, release), *arguments);
            return;
        }
    }
    finding.message = fmt::format("{} has another signature {}: {}", name, when(era, release), complaint);
}

} // namespace gpucompat
