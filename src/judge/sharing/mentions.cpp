#include "judge/sharing/mentions.h"

#include "base/syntax/text.h"
#include "judge/sharing/constants.h"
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

void read_name(const SourceFile& file, std::size_t i, const Context& context, const ConstantExpressions& constants,
               Mentions& mentions) {
    const Token& token = file.tokens()[i];
    const std::string_view before = file.spelling(i - 1);
    const bool is_new = !mentions.names.contains(token.text) && mentions.names.emplace(token.text).second;
    if (before == "." || before == "->" || before == "::" ||
        (is_new && !context.facts.declared_names.contains(token.text))) {
        mentions.members.emplace(token.text);
    }
    const bool is_compared =
        token.directive == no_index && (before == "==" || before == "!=") && !constants.may_hold(file, i);
    if (is_new && is_compared) {
        mentions.only_compared.insert(token.text);
    } else if (!is_compared) {
        mentions.only_compared.erase(token.text);
    }
    mentions.opens_std = mentions.opens_std || (token.text == "std" && before == "namespace");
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

void read_mentions(const SourceFile& file, const Context& context, const ConstantExpressions& constants,
                   Mentions& mentions) {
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
            read_name(file, i, context, constants, mentions);
        }
    }
}

/// Whether the token asks for a size, an alignment or an offset, of anything but a number or a pointer.
bool measures_record(TokenRef at) {
    if (!is_one_of(at.spelling(),
                   {"sizeof", "alignof", "_Alignof", "__alignof__", "__alignof", "offsetof", "__builtin_offsetof"})) {
        return false;
    }
    const SourceFile& file = *at.file;
    const std::size_t close = file.spelling(at.token + 1) == "(" ? file.matching_bracket(at.token + 1) : no_index;
    const std::string_view last = file.spelling(close - 1);
    const bool is_number =
        is_one_of(last, {"char", "short", "int", "long", "unsigned", "float", "double", "bool", "size_t"}) ||
        ((last.starts_with("int") || last.starts_with("uint")) && last.ends_with("_t"));
    return file.spelling(at.token + 1) != "..." && (close == no_index || (last != "*" && !is_number));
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
    const ConstantExpressions constants(context);
    for (const SourceFile* const file : context.sources.find_all(context.facts.project_files)) {
        read_mentions(*file, context, constants, *this);
    }
    computes_with_version = constants.depend_on(
        [&](TokenRef token) { return context.rules.catalog.version_macro(token.spelling()) != nullptr; });
    computes_with_layout |= constants.depend_on(measures_record);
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
    names.erase("operator");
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
