#include "knowledge/rules/differences.h"

#include "base/syntax/arguments.h"
#include "base/syntax/statement.h"
#include "base/syntax/text.h"
#include "knowledge/rules/signature.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// `select`, `half` and `flags` could as well be anyone's.
bool is_plain_word(std::string_view name) {
    return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

/// Whether no call fits both overloads, since they take pointers to two types in one place, as those of atomicAdd do.
bool are_told_apart(const Declaration& one, const Declaration& other) {
    const auto may_share = [](const std::string& a, const std::string& b) {
        const auto bare = [](const std::string& type) { return replaced(replaced(type, "const", ""), " ", ""); };
        return !contains(a, "*") || !contains(b, "*") || contains(a + b, "void") || bare(a) == bare(b);
    };
    const auto [own, others] =
        std::ranges::mismatch(one.parameters, other.parameters, may_share, &Parameter::type, &Parameter::type);
    return own != one.parameters.end() && others != other.parameters.end();
}

} // namespace

bool is_telling_member(std::string_view name) {
    return std::ranges::any_of(name, [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool takes_count(const std::vector<Declaration>& forms, Release release, std::size_t arguments) {
    return std::ranges::any_of(forms, [&](const Declaration& form) {
        const std::size_t needed =
            static_cast<std::size_t>(std::ranges::count(form.parameters, "", &Parameter::default_value));
        return form.releases.contains(release) && (form.kind != EntityKind::function || contains(form.text, "...") ||
                                                   (needed <= arguments && arguments <= form.parameters.size()));
    });
}

ApiDifferences::ApiDifferences(const History& history, const Catalog& catalog, const ReleaseSet& releases)
    : history_(history), family_(releases.begin()->family) {
    for (const Release release : releases) {
        releases_.insert(std::min(release, *catalog.releases(family_).rbegin()));
    }
}

void ApiDifferences::note_records(const SourceFile& file) {
    for (const Token& token : file.tokens()) {
        if (token.kind == TokenKind::identifier && !seen_.contains(token.text)) {
            seen_.emplace(token.text);
            records_.merge(history_.records_behind(family_, token.text));
        }
    }
}

const std::vector<Declaration>& ApiDifferences::forms_of(const std::string& name) {
    const auto [slot, is_new] = forms_.try_emplace(name);
    if (is_new) {
        slot->second = history_.declarations(name, family_);
    }
    return slot->second;
}

std::vector<std::string> ApiDifferences::names_at(const SourceFile& file, std::size_t token) {
    const std::string_view word = file.spelling(token);
    if (file.tokens()[token].kind != TokenKind::identifier) {
        return {};
    }
    std::set<std::string> names;
    if (file.spelling(token - 1) == "." || file.spelling(token - 1) == "->") {
        for (const HistoryEntry* const entry : history_.with_identifier(family_, word)) {
            const std::string record = entry->name.substr(0, entry->name.find("::"));
            // The large libraries have thousands of members, and code that uses one of their records names it.
            const bool is_telling = is_telling_member(word) && !entry->header->component->layout->is_large;
            if (entry->kind == EntryKind::field && (is_telling || records_.contains(record))) {
                const std::string path = entry->name.substr(record.size() + 2);
                names.insert(path == word ? history_.member_name(record, word, family_) : entry->name);
            }
        }
    } else if (const std::string name = qualified_at(file, token); !is_plain_word(name) && !forms_of(name).empty()) {
        // Reserved macros, such as __noinline__, come and go as the compiler takes them over for keywords.
        if (!name.starts_with("__") || forms_of(name).front().kind != EntityKind::macro) {
            names.insert(name);
        }
    }
    return {names.begin(), names.end()};
}

bool ApiDifferences::changes_form(const std::string& name, std::optional<std::size_t> arguments) {
    std::optional<std::map<std::string, const Declaration*>> older;
    for (const Release release : releases_) {
        std::map<std::string, const Declaration*> forms;
        bool is_present = false;
        for (const Declaration& form : forms_of(name)) {
            const bool has_type = form.kind == EntityKind::function || form.kind == EntityKind::field;
            is_present = is_present || form.releases.contains(release);
            if (has_type && takes_count({form}, release, arguments.value_or(form.parameters.size()))) {
                forms.emplace(types_of(form, Defaults::ignored), &form);
            }
        }
        // A first overload makes the function's address ambiguous.
        const auto is_kept = [&](const auto& old) {
            return forms.contains(old.first) && std::ranges::all_of(forms, [&](const auto& each) {
                       return older->contains(each.first) ||
                              (older->size() > 1 && are_told_apart(*old.second, *each.second));
                   });
        };
        if (is_present && older && (older->empty() ? !forms.empty() : !std::ranges::all_of(*older, is_kept))) {
            return true;
        }
        if (is_present) {
            older = std::move(forms);
        }
    }
    return false;
}

bool ApiDifferences::differs_at(const SourceFile& file, std::size_t token) {
    if (const Token& own = file.tokens()[token]; own.kind == TokenKind::header_name && own.text.size() > 2) {
        return std::ranges::any_of(releases_, [&](Release release) {
            return history_.presence_of_header(own.text.substr(1, own.text.size() - 2), release) == Presence::absent;
        });
    }
    return std::ranges::any_of(names_at(file, token), [&](const std::string& name) {
        return changes_form(name, argument_count(file, token)) || std::ranges::any_of(releases_, [&](Release release) {
                   return history_.presence(name, release) == Presence::absent;
               });
    });
}

} // namespace gpucompat
