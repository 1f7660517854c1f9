#include "knowledge/rules/dating.h"

#include "base/syntax/lexer.h"
#include "knowledge/rules/signature.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// For a release past the component's newest extracted one.
Dating apply_later_facts(const History& history, const HistoryComponent& component, const std::string& name,
                         Release release) {
    Dating dating{.like = component.at_or_before(release),
                  .is_settled = is_supplement_complete_up_to(release, component.layout->name)};
    bool is_dated = false;
    for (const HistoryFact& fact : history.facts(component.family, name)) {
        if (fact.by <= component.releases.back() || release <= fact.after) {
            continue;
        }
        const bool has_happened = fact.by <= release;
        if (fact.change == ChangeKind::deprecated) {
            dating.deprecated = has_happened ? std::optional(true) : dating.deprecated;
        } else {
            is_dated = true;
            dating.is_settled = has_happened && fact.change == ChangeKind::removed;
            dating.like = dating.is_settled ? 0 : dating.like;
        }
    }
    // What had gone by then is taken to stay gone.
    const std::vector<const HistoryEntry*> entries = history.with_name(component.family, name);
    const bool had_gone = !entries.empty() && std::ranges::none_of(entries, [&](const HistoryEntry* entry) {
        return entry->header->component == &component && dating.shows(*entry);
    });
    dating.is_settled = dating.is_settled || (had_gone && !is_dated);
    dating.is_carried = !dating.is_settled;
    return dating;
}

/// Applies the facts that fall between the two extracted releases around `release`. `differs` says whether the two
/// have different forms, which some fact then has to account for.
Dating apply_facts(const History& history, const HistoryComponent& component, const std::string& name, Release release,
                   const std::function<bool(ReleaseMask, ReleaseMask)>& differs) {
    const ReleaseMask before = component.at_or_before(release);
    const ReleaseMask after = component.at_or_after(release);
    if (before == after) {
        return {.like = before};
    }
    if (after == 0) {
        return apply_later_facts(history, component, name, release);
    }
    Dating dating{.like = after};
    bool is_dated = false;
    bool is_undone = false;
    for (const HistoryFact& fact : history.facts(component.family, name)) {
        if (fact.after >= component.release_of(after) || (before != 0 && fact.by <= component.release_of(before))) {
            continue;
        }
        if (fact.change == ChangeKind::deprecated) {
            dating.deprecated = release < fact.by ? std::optional(false) : std::nullopt;
            continue;
        }
        // The supplement also dates changes that no caller can see, and gives no older form for those.
        if (fact.change == ChangeKind::changed && !fact.older_form && before != 0 && !differs(before, after)) {
            continue;
        }
        const bool changed_earlier = std::exchange(is_dated, true);
        if (fact.by <= release || std::exchange(is_undone, true)) {
            continue;
        }
        if (fact.after < release) {
            dating.is_settled = false;
        } else if (fact.change == ChangeKind::added) {
            dating.like = 0;
        } else if (fact.older_form && (before == 0 || changed_earlier || !differs(before, after))) {
            dating.older_form = &*fact.older_form;
        } else {
            dating.like = before != 0 ? before : after;
            dating.is_settled = before != 0 && !changed_earlier;
        }
    }
    if (!is_dated) {
        dating.is_settled =
            before != 0 ? !differs(before, after) : is_supplement_complete(release, component.layout->name);
    }
    return dating;
}

/// "cublasSgemm_v2" for `#define cublasSgemm cublasSgemm_v2`, or nothing.
std::string_view alias_target(const HistoryEntry& macro) {
    const std::vector<Token> tokens = lex(macro.text).tokens;
    return macro.kind == EntryKind::macro && tokens.size() == 2 && tokens[1].kind == TokenKind::identifier &&
                   tokens[1].text != macro.name
               ? tokens[1].text
               : std::string_view();
}

Forms own_forms(const History& history, std::string_view name, Release release) {
    Forms forms;
    std::map<std::pair<const HistoryComponent*, std::string_view>, Dating> datings;
    const auto date = [&](const HistoryEntry& entry) -> const Dating& {
        const auto [slot, is_new] = datings.try_emplace({entry.header->component, entry.name});
        if (is_new) {
            slot->second = date_name(history, *entry.header->component, entry.name, release);
            forms.is_carried =
                forms.is_usable() && (slot->second.is_settled ? forms.is_carried : slot->second.is_carried);
            forms.is_settled = forms.is_settled && slot->second.is_settled;
            forms.deprecated = forms.deprecated ? forms.deprecated : slot->second.deprecated;
            if (slot->second.older_form != nullptr && entry.name == name) {
                forms.entries.push_back(slot->second.older_form);
            }
        }
        return slot->second;
    };
    for (const HistoryEntry* const entry : history.with_name(release.family, name)) {
        if (date(*entry).shows(*entry)) {
            forms.entries.push_back(entry);
        }
    }
    for (const HistoryFact& fact : history.facts(release.family, std::string(name))) {
        if (fact.older_form) {
            date(*fact.older_form);
        }
    }
    forms.is_settled = forms.is_settled && !datings.empty();
    return forms;
}

Forms follow(const History& history, std::string_view name, Release release, int steps_left) {
    Forms forms = own_forms(history, name, release);
    const auto is_macro = [](const HistoryEntry* entry) { return entry->kind == EntryKind::macro; };
    if (!std::ranges::all_of(forms.entries, is_macro)) {
        // Two headers can give one name two meanings, as the old and the new interface of a library do.
        const auto macro = std::ranges::find_if(forms.entries, is_macro);
        const bool is_apart = macro != forms.entries.end() && steps_left > 0 &&
                              std::ranges::all_of(forms.entries, [&](const HistoryEntry* entry) {
                                  return is_macro(entry) || (entry->link.empty() && entry->header != (*macro)->header);
                              });
        if (is_apart) {
            const Forms target = follow(history, alias_target(**macro), release, steps_left - 1);
            forms.entries.insert(forms.entries.end(), target.entries.begin(), target.entries.end());
        }
        std::erase_if(forms.entries, is_macro);
    } else if (!forms.entries.empty() && steps_left > 0) {
        Forms target = follow(history, alias_target(*forms.entries.front()), release, steps_left - 1);
        if (!target.entries.empty() && !is_macro(target.entries.front())) {
            target.is_carried = (target.is_carried || forms.is_carried) && target.is_usable() && forms.is_usable();
            target.is_settled = target.is_settled && forms.is_settled;
            return target;
        }
    }
    return forms;
}

} // namespace

bool Dating::shows(const HistoryEntry& entry) const {
    const bool is_replaced = older_form != nullptr && older_form->kind == entry.kind && !entry.cxx_only;
    return (entry.releases & like) != 0 && !is_replaced;
}

Dating date_name(const History& history, const HistoryComponent& component, const std::string& name, Release release) {
    if (const std::vector<HistoryFact>& facts = history.facts(component.family, name); is_bare_name(facts)) {
        const HistoryFact& added = facts.front();
        return {.older_form = added.by <= release ? &*added.older_form : nullptr,
                .is_settled = release <= added.after || added.by <= release};
    }
    // RCCL has NCCL's version macros, whose values do not follow from ROCm's release.
    if (const VersionMacro* const macro = history.catalog.version_macro(name);
        macro != nullptr && macro->family == component.family) {
        const ReleaseMask after = component.at_or_after(release);
        return {.like = after != 0 ? after : component.at_or_before(release)};
    }
    return apply_facts(history, component, name, release, [&](ReleaseMask before, ReleaseMask after) {
        const std::vector<const HistoryEntry*> entries = history.with_name(component.family, name);
        if (std::ranges::all_of(entries, [=](const HistoryEntry* entry) {
                return ((entry->releases & before) != 0) == ((entry->releases & after) != 0);
            })) {
            return false;
        }
        std::set<std::string_view> shapes[2];
        for (const HistoryEntry* const entry : entries) {
            for (const ReleaseMask side : {before, after}) {
                if (entry->header->component == &component && (entry->releases & side) != 0) {
                    shapes[side == after ? 1 : 0].insert(entry->shape ? *entry->shape
                                                                      : entry->shape.emplace(shape_of(*entry)));
                }
            }
        }
        return shapes[0] != shapes[1];
    });
}

Dating date_header(const History& history, const HistoryHeader& header, Release release) {
    return apply_facts(history, *header.component, header.path, release, [&](ReleaseMask before, ReleaseMask after) {
        return ((header.releases & before) != 0) != ((header.releases & after) != 0);
    });
}

Presence header_presence(const History& history, const HistoryHeader& header, Release release) {
    const Dating dating = date_header(history, header, release);
    const bool is_shown = (header.releases & dating.like) != 0;
    return dating.is_settled                ? (is_shown ? Presence::present : Presence::absent)
           : dating.is_carried && !is_shown ? Presence::absent
                                            : Presence::unknown;
}

Forms forms_on(const History& history, std::string_view name, Release release) {
    // A header may specialise or imitate the standard library's names, but does not decide whether they exist.
    if (name.starts_with("std::")) {
        return {.is_settled = false};
    }
    constexpr int longest_alias_chain = 4;
    Forms forms = follow(history, name, release, longest_alias_chain);
    const std::size_t colons = name.find("::");
    if (!forms.entries.empty() || colons == std::string_view::npos) {
        return forms;
    }
    // A typedef can stand for one record on one release and for another on the next.
    const std::string_view owner = name.substr(0, colons);
    const std::string member(name.substr(colons));
    const Forms owners = follow(history, owner, release, longest_alias_chain);
    for (const HistoryEntry* const alias : owners.entries) {
        for (const std::string& record : history.records_behind(release.family, alias->record)) {
            Forms members = own_forms(history, record + member, release);
            if (!members.entries.empty()) {
                return members;
            }
        }
    }
    for (const std::string& record : history.records_behind(release.family, owner)) {
        if (!history.with_name(release.family, record + member).empty()) {
            return {.is_settled = own_forms(history, record + member, release).is_settled};
        }
    }
    return forms;
}

} // namespace gpucompat
