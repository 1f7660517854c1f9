#include "knowledge/rules/history.h"

#include "base/syntax/text.h"
#include "knowledge/rules/dating.h"
#include "knowledge/rules/signature.h"

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

/// Reserved names are the SDK's own business, save for the device functions and the half types.
bool is_public(const History& history, Family family, std::string_view name) {
    if (name.starts_with("std::") || contains(name, "operator") || contains(name, "<") || contains(name, "_impl::") ||
        contains(name, "::_") || (name.starts_with('_') && contains(name, "::"))) {
        return false;
    }
    if (!name.starts_with('_') && !name.ends_with("_H") && !name.ends_with("_H_")) {
        return true;
    }
    return std::ranges::any_of(history.with_name(family, name),
                               [](const HistoryEntry* entry) { return entry->kind != EntryKind::macro; });
}

std::string identity_of(const HistoryEntry& entry, const Declaration& declaration) {
    return shape_of(entry) + '|' + declaration.value + '|' + declaration.link_name +
           (declaration.deprecated ? "|d" : "");
}

/// By what tells them apart. The host's, the device's and the defining declaration of a function are one.
std::map<std::string, Declaration> declarations_on(const History& history, std::string_view name, Release release) {
    const Forms forms = forms_on(history, name, release);
    std::map<std::string, Declaration> found;
    if (!forms.is_usable()) {
        return found;
    }
    for (const HistoryEntry* const entry : forms.entries) {
        Declaration declaration = describe_entry(*entry);
        if (entry->name != name && !contains(name, "::")) {
            declaration.link_name = entry->link.empty() ? entry->name : entry->link == name ? "" : entry->link;
            declaration.text = replaced(declaration.text, entry->name + '(', std::string(name) + '(');
        }
        if (const VersionMacro* const macro = history.catalog.version_macro(name);
            macro != nullptr && macro->family == release.family && !macro->has_patch) {
            declaration.value = std::to_string(macro->value_on(release));
            declaration.text = "#define " + macro->name + ' ' + declaration.value;
        }
        declaration.name = name;
        declaration.family = release.family;
        declaration.header = spelling_of_header(entry->header->path);
        declaration.component = entry->header->component->layout->name;
        declaration.deprecated = forms.deprecated.value_or(entry->deprecated);
        declaration.releases = {release};
        const auto [slot, is_new] = found.try_emplace(identity_of(*entry, declaration), declaration);
        if (!is_new && slot->second.cxx_only && !declaration.cxx_only) {
            slot->second = std::move(declaration);
        }
    }
    return found;
}

bool is_known(const History& history, Family family, std::string_view name) {
    return history.may_know(family, unqualified(name)) &&
           (!history.with_identifier(family, unqualified(name)).empty() ||
            !history.facts(family, std::string(name)).empty() || !history.with_name(family, name).empty());
}

/// Nothing if a compiler and a program both see the two alike.
std::optional<ChangeKind> compare(const std::map<std::string, Declaration>& before,
                                  const std::map<std::string, Declaration>& after) {
    if (before.empty() != after.empty()) {
        return before.empty() ? ChangeKind::added : ChangeKind::removed;
    }
    std::set<std::string> forms[2];
    bool deprecated[2] = {};
    for (const std::size_t side : {0U, 1U}) {
        for (const auto& [identity, declaration] : side == 0 ? before : after) {
            forms[side].insert(identity.substr(0, identity.size() - (declaration.deprecated ? 2 : 0)));
            deprecated[side] = deprecated[side] || declaration.deprecated;
        }
    }
    if (forms[0] != forms[1]) {
        return ChangeKind::changed;
    }
    return deprecated[1] && !deprecated[0] ? std::optional(ChangeKind::deprecated) : std::nullopt;
}

} // namespace

std::vector<Declaration> History::declarations(std::string_view name) const {
    std::vector<Declaration> all;
    for (const Family family : all_families) {
        std::ranges::move(declarations(name, family), std::back_inserter(all));
    }
    // NCCL's names are its own before they are RCCL's.
    std::ranges::stable_sort(all, {}, [](const Declaration& form) { return platform_of(form.family); });
    return all;
}

std::vector<Declaration> History::declarations(std::string_view name, Family family) const {
    std::vector<Declaration> all;
    if (!is_known(*this, family, name)) {
        return all;
    }
    std::map<std::string, std::size_t> positions;
    for (const Release release : catalog.releases(family)) {
        for (auto& [identity, declaration] : declarations_on(*this, name, release)) {
            const auto [slot, is_new] = positions.try_emplace(identity, all.size());
            if (is_new) {
                all.push_back(std::move(declaration));
            }
            all[slot->second].releases.insert(release);
        }
    }
    return all;
}

std::string History::plain_name(std::string_view name) const {
    // Version and stream suffixes, as in _v2, _v2_ptsz and R0600, start at one of these.
    for (std::size_t cut = name.find_first_of("_R", 1); cut != std::string_view::npos;
         cut = name.find_first_of("_R", cut + 1)) {
        const std::string_view base = name.substr(0, cut);
        const std::string_view suffix = name.substr(cut);
        if (!suffix.starts_with("_v") && !suffix.starts_with("_pt") && !suffix.starts_with("R0") && suffix != "_spt") {
            continue;
        }
        const std::string_view versioned = suffix.starts_with("_v") ? name.substr(0, name.find('_', cut + 1)) : base;
        for (const Family family : all_families) {
            for (const HistoryEntry* const entry : with_name(family, base)) {
                if (entry->kind == EntryKind::macro && contains(std::string_view(entry->text).substr(cut), versioned)) {
                    return std::string(base);
                }
            }
        }
    }
    return std::string(name);
}

std::string History::member_name(std::string_view record, std::string_view member, Family family) const {
    std::set<std::string> owners = {plain_name(record)};
    for (const HistoryEntry* const declared : with_name(family, record)) {
        if (declared->kind == EntryKind::record) {
            for (const HistoryEntry* const alias : declared->header->aliases_of(record)) {
                owners.insert(alias->name);
            }
        }
    }
    // The shortest name that has the member on some release; failing that, the shortest.
    const auto rank = [&](const std::string& owner) {
        return std::pair(releases_with(owner + "::" + std::string(member), family).empty(), owner.size());
    };
    return *std::ranges::min_element(owners, {}, rank) + "::" + std::string(member);
}

Presence History::presence(std::string_view name, Release release) const {
    const Forms forms = forms_on(*this, name, release);
    return !forms.is_settled ? Presence::unknown : forms.entries.empty() ? Presence::absent : Presence::present;
}

ReleaseSet History::releases_with(std::string_view name, Family family) const {
    ReleaseSet releases;
    if (is_known(*this, family, name)) {
        std::ranges::copy_if(catalog.releases(family), std::inserter(releases, releases.end()), [&](Release release) {
            const Forms forms = forms_on(*this, name, release);
            return forms.is_usable() && !forms.entries.empty();
        });
    }
    return releases;
}

ReleaseSet History::extracted_releases(Family family) const {
    ReleaseSet releases;
    for (const HistoryComponent& component : components(family)) {
        releases.insert(component.releases.begin(), component.releases.end());
    }
    return releases;
}

bool History::is_past_headers(Release release) const {
    const ReleaseSet extracted = extracted_releases(release.family);
    return extracted.empty() || release > *extracted.rbegin();
}

std::vector<std::string> History::names(Family family) const {
    std::vector<std::string_view> names = all_names(family);
    std::erase_if(names, [&](std::string_view name) { return !is_public(*this, family, name); });
    return {names.begin(), names.end()};
}

std::vector<Change> History::diff(Release from, Release to) const {
    std::vector<Change> changes;
    for (std::string& name : names(from.family)) {
        const Forms old_forms = forms_on(*this, name, from);
        const Forms new_forms = forms_on(*this, name, to);
        if (!old_forms.is_settled || !new_forms.is_settled ||
            (old_forms.entries == new_forms.entries && old_forms.deprecated == new_forms.deprecated)) {
            continue;
        }
        std::map<std::string, Declaration> before = declarations_on(*this, name, from);
        std::map<std::string, Declaration> after = declarations_on(*this, name, to);
        if (const std::optional<ChangeKind> kind = compare(before, after)) {
            Change& change = changes.emplace_back(Change{*kind, std::move(name)});
            std::ranges::move(std::views::values(before), std::back_inserter(change.before));
            std::ranges::move(std::views::values(after), std::back_inserter(change.after));
        }
    }
    return changes;
}

std::optional<Family> History::family_of_header(std::string_view spelled) const {
    for (const Family family : all_families) {
        if (!find_header(family, spelled).empty()) {
            return family;
        }
    }
    for (const Family family : all_families) {
        if (matches_any(spelled, layout_of(family).other_headers)) {
            return family;
        }
    }
    return std::nullopt;
}

Presence History::presence_of_header(std::string_view spelled, Release release) const {
    std::set<Presence> answers;
    for (const HistoryHeader* const header : find_header(release.family, spelled)) {
        answers.insert(header_presence(*this, *header, release));
    }
    return answers.contains(Presence::present)                      ? Presence::present
           : answers.contains(Presence::unknown) || answers.empty() ? Presence::unknown
                                                                    : Presence::absent;
}

ReleaseSet History::releases_with_header(std::string_view spelled) const {
    ReleaseSet releases;
    if (const std::optional<Family> family = family_of_header(spelled)) {
        std::ranges::copy_if(catalog.releases(*family), std::inserter(releases, releases.end()), [&](Release release) {
            return std::ranges::any_of(find_header(*family, spelled), [&](const HistoryHeader* header) {
                const Dating dating = date_header(*this, *header, release);
                return (dating.is_settled || dating.is_carried) && (header->releases & dating.like) != 0;
            });
        });
    }
    return releases;
}

} // namespace gpucompat
