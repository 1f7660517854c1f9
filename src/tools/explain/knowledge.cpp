#include "tools/explain/knowledge.h"

#include "base/syntax/text.h"
#include "knowledge/rules/history.h"
#include "knowledge/rules/signature.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {

std::string Knowledge::known_name(std::string_view spelled) const {
    const std::size_t scope = spelled.rfind("::");
    std::string name = rules.history.plain_name(spelled);
    if (scope != std::string_view::npos && rules.history.declarations(name).empty()) {
        name = rules.history.plain_name(spelled.substr(0, scope)).append(spelled.substr(scope));
    }
    return name.empty() || rules.history.declarations(name).empty() ? "" : name;
}

const std::vector<Declaration>& Knowledge::forms_of(std::string_view name, Family family) const {
    static const std::vector<Declaration> none;
    std::pair<Family, std::string> key(family, name);
    if (const auto found = forms_.find(key); found != forms_.end()) {
        return found->second;
    }
    // Only known names are kept, so that a log cannot make this grow without bound.
    std::vector<Declaration> forms = rules.history.declarations(name, family);
    return forms.empty() ? none : forms_.emplace(std::move(key), std::move(forms)).first->second;
}

bool Knowledge::may_know(std::string_view spelled) const {
    return std::ranges::any_of(all_families, [&](Family family) {
        return rules.history.may_know(family, unqualified(spelled)) &&
               (!rules.history.with_name(family, spelled).empty() || !supplement_facts(family, spelled).empty());
    });
}

const std::vector<std::string>& Knowledge::changed_functions(Family family) const {
    const auto [entry, is_new] = changed_functions_.try_emplace(family);
    const History& history = rules.history;
    for (const std::string_view name : is_new ? history.all_names(family) : std::vector<std::string_view>()) {
        std::vector<const HistoryEntry*> forms = history.with_name(family, name);
        for (const HistoryFact& fact : history.facts(family, std::string(name))) {
            if (fact.older_form) {
                forms.push_back(&*fact.older_form);
            }
        }
        std::erase_if(forms,
                      [](const HistoryEntry* form) { return form->kind != EntryKind::function || form->cxx_only; });
        if (forms.size() > 1 && name == rules.history.plain_name(name) &&
            std::ranges::any_of(forms,
                                [&](const HistoryEntry* form) { return shape_of(*form) != shape_of(*forms[0]); }) &&
            !forms_of(name, family).empty()) {
            entry->second.emplace_back(name);
        }
    }
    return entry->second;
}

std::string Knowledge::describe(const ReleaseSet& releases) const {
    if (releases.empty()) {
        return "no known release";
    }
    const Family family = releases.begin()->family;
    const ReleaseSet& known = rules.catalog.releases(family);
    std::string ranges = describe_ranges(releases, known);
    if (!known.empty() && *releases.rbegin() == *known.rbegin()) {
        const std::size_t dash = ranges.find('-', ranges.rfind(' ') + 1);
        ranges = ranges.substr(0, dash) + " and later";
    }
    return title_of(family) + ' ' + ranges;
}

ReleaseSet Knowledge::releases_without(const std::string& name, Family family) const {
    ReleaseSet without = rules.catalog.releases(family);
    std::erase_if(without, [&](Release release) { return rules.history.presence(name, release) != Presence::absent; });
    return without;
}

std::string Knowledge::condition_for(const ReleaseSet& releases, const std::string& component) const {
    if (releases.empty()) {
        return "";
    }
    const Family family = releases.begin()->family;
    const ReleaseSet& known = rules.catalog.releases(family);
    const VersionMacro* const macro = rules.catalog.version_macro(log_rules.advice_for(family, component).guard_macro);
    std::vector<std::string> ranges;
    const auto is_wanted = [&](Release release) { return releases.contains(release); };
    for (auto first = std::ranges::find_if(known, is_wanted); macro != nullptr && first != known.end();) {
        const auto last = std::find_if_not(first, known.end(), is_wanted);
        std::vector<std::string> tests;
        if (first != known.begin()) {
            tests.push_back(fmt::format("{} >= {}", macro->name, macro->value_on(*first)));
        }
        if (last != known.end()) {
            tests.push_back(fmt::format("{} < {}", macro->name, macro->value_on(*last)));
        }
        ranges.push_back(join(tests, " && "));
        first = std::find_if(last, known.end(), is_wanted);
    }
    return ranges.size() > 1 ? fmt::format("({})", fmt::join(ranges, ") || (")) : join(ranges, "");
}

} // namespace gpucompat
