#include "judge/sharing/mentions.h"

#include "base/syntax/text.h"
#include "knowledge/rules/differences.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// Whether `Type name = {1, 2}` or the like follows the token. An empty list and {0} fit any members.
bool has_value_list(const SourceFile& file, std::size_t type) {
    for (std::size_t i = type + 1; i <= type + 6 && file.spelling(i) != ";" && file.spelling(i) != "("; ++i) {
        if (file.spelling(i) == "{") {
            return file.spelling(i + 1) != "}" && file.spelling(i + 2) != "}";
        }
    }
    return false;
}

/// Whether the token is the subject of an #undef, or of any #define but `#define x x`.
bool changes_macro(const SourceFile& file, const Directive& line, std::size_t token) {
    const bool is_idle = line.end_token == token + 2 && file.spelling(token + 1) == file.spelling(token);
    return line.first_token == token && (line.name == "undef" || (line.name == "define" && !is_idle));
}

void read_name(const SourceFile& file, std::size_t i, const Context& context, Mentions& mentions) {
    const Token& token = file.tokens()[i];
    const std::string_view before = file.spelling(i - 1);
    const bool is_new = !mentions.names.contains(token.text) && mentions.names.emplace(token.text).second;
    if (before == "." || before == "->" || before == "::" ||
        (is_new && !context.facts.declared_names.contains(token.text))) {
        mentions.members.emplace(token.text);
    }
    // A structured binding takes every member, in order.
    std::size_t next = i + 1;
    while (token.text == "auto" && is_one_of(file.spelling(next), {"&", "&&", "const"})) {
        ++next;
    }
    mentions.computes_with_layout |= token.text == "auto" && file.spelling(next) == "[";
    if (token.directive == no_index && has_value_list(file, i)) {
        mentions.initialised.insert(token.text);
    }
    if (before == "::" && !context.rules.history.with_name(context.release.family, qualified_at(file, i)).empty()) {
        mentions.qualified_names.push_back({&file, i});
    }
}

void read_mentions(const SourceFile& file, const Context& context, Mentions& mentions) {
    for (std::size_t i = 0; i < file.tokens().size(); ++i) {
        const Token& token = file.tokens()[i];
        if (token.kind == TokenKind::header_name && token.text.size() > 2 && file.spelling(i - 1) == "(") {
            std::ranges::copy(
                context.rules.history.find_header(context.release.family, token.text.substr(1, token.text.size() - 2)),
                std::back_inserter(mentions.probed));
        }
        // A condition that was tested lies in the range that it skips.
        const Directive* const directive = token.directive == no_index ? nullptr : &file.directives()[token.directive];
        const bool is_condition =
            directive != nullptr && (directive->name.starts_with("if") || directive->name.starts_with("elif"));
        if (token.kind != TokenKind::identifier || (!is_condition && !context.is_active(file.path(), token.offset))) {
            continue;
        }
        if (is_condition) {
            mentions.tested_macros.insert(token.text);
        } else if (directive != nullptr && changes_macro(file, *directive, i)) {
            mentions.touched_macros.insert(token.text);
        }
        if (context.rules.catalog.version_macro(token.text) == nullptr) {
            read_name(file, i, context, mentions);
        }
    }
}

bool is_at_launch(const Use& use, const Context& context) {
    const std::optional<TokenRef> site = site_at(context, use.at);
    return site && site->spelling().starts_with('<');
}

/// Whether the code comes to a function's link name only through the SDK's macro for its plain name.
bool is_only_renamed(const std::string& link, const Context& context, const Mentions& mentions) {
    const std::string plain = context.rules.history.plain_name(link);
    if (plain == link || !link.starts_with(plain) || !mentions.names.contains(plain)) {
        return false;
    }
    for (std::size_t length = 2; plain.size() + length <= link.size(); ++length) {
        if (mentions.names.contains(link.substr(plain.size(), length))) {
            return false; // A macro of the project's may paste it on.
        }
    }
    return true;
}

} // namespace

Mentions::Mentions(const UnitParse& parsed) {
    const Context& context = parsed.context;
    for (const SourceFile* const file : context.sources.find_all(context.facts.project_files)) {
        read_mentions(*file, context, *this);
    }
    for (const Use& use : context.facts.uses) {
        const std::string_view name = unqualified(use.name);
        if (name.starts_with("__") && !names.contains(name) && is_at_launch(use, context)) {
            implicit.emplace(name);
        }
        if (names.contains(name) || !is_only_renamed(use.name, context, *this)) {
            names.emplace(name);
            members.emplace(name);
            // Another library's function may return the record, which the code then never spells.
            if (const std::string owner = use.name.substr(0, use.name.find("::")); owner != use.name) {
                owners.insert(owner);
            }
        }
    }
    for (const Diagnostic& diagnostic : context.facts.diagnostics) {
        has_errors |= diagnostic.is_error && (diagnostic.at.owner == Owner::project || diagnostic.is_instantiated);
        if (diagnostic.at.owner == Owner::project) {
            const std::string& name = diagnostic.name;
            names.insert(name);
            members.insert(name);
            reported.emplace(unqualified(name));
        }
    }
    const auto is_version = [&](const std::string& name) {
        return context.rules.catalog.version_macro(name) != nullptr;
    };
    computes_with_version =
        std::ranges::any_of(context.facts.macros_in_code, is_version) || std::ranges::any_of(reported, is_version);
    names.erase("operator");
    initialised.insert(context.facts.measured_records.begin(), context.facts.measured_records.end());
    // An error may have cost the expression that measures one.
    computes_with_layout |=
        initialised.contains("") || std::ranges::any_of(context.facts.diagnostics, [](const Diagnostic& each) {
            return each.is_error && each.at.owner == Owner::project && each.meaning == Meaning::other;
        });
    if (has_errors) {
        names.insert(context.facts.pasted_names.begin(), context.facts.pasted_names.end());
    }
    // After an error, the parse may not have found whose member a name is.
    for (const std::string& member : has_errors ? members : std::set<std::string, std::less<>>()) {
        for (const HistoryEntry* const entry : context.rules.history.with_identifier(context.release.family, member)) {
            if (entry->kind == EntryKind::field && is_telling_member(member)) {
                owners.insert(entry->name.substr(0, entry->name.find("::")));
            }
        }
    }
}

bool Mentions::is_judged(const std::string& name) const {
    return reported.contains(unqualified(name)) ||
           (has_errors && std::ranges::any_of(qualified_names, [&](const TokenRef& site) {
                return site.spelling() == unqualified(name) && qualified_at(*site.file, site.token) == name;
            }));
}

} // namespace gpucompat
