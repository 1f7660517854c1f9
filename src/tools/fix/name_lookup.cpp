#include "base/syntax/text.h"
#include "tools/fix/wrappers.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

bool is_qualified(const SourceFile& file, std::size_t name) {
    return is_one_of(file.spelling(name - 1), {".", "->", "::"});
}

/// `code` with `to` for each `name` that is no member.
std::string with_name(const std::string& code, std::string_view name, const std::string& to) {
    const SourceFile lexed("", code);
    std::vector<TextEdit> edits;
    for (std::size_t i = 0; i < lexed.tokens().size(); ++i) {
        if (lexed.spelling(i) == name && !is_qualified(lexed, i)) {
            edits.push_back({lexed.tokens()[i].offset, lexed.tokens()[i].end(), to});
        }
    }
    return edited(code, 0, code.size(), std::move(edits));
}

/// Whether a type stands before the name.
bool is_declarator(const SourceFile& file, std::size_t name) {
    std::size_t type = name - 1;
    while (is_one_of(file.spelling(type), {"*", "&"}) || (file.spelling(type) == "(" && type + 1 < name)) {
        --type;
    }
    const bool is_call = type + 1 < name && file.spelling(type + 1) == "(" && file.spelling(name + 2) != "(";
    return !is_call && (is_identifier(file, type) || (file.spelling(type) == ">" && type + 1 == name)) &&
           !is_one_of(file.spelling(type), {"struct", "enum", "const", "static", "typedef", "define", "new"}) &&
           (file.spelling(type) != ">" || is_one_of(file.spelling(name + 1), {";", "=", "{"})) &&
           is_one_of(file.spelling(name + 1), {"(", ")", ",", ";", "=", "[", "{"});
}

/// Parameters and locals that would shadow a global of the project's, or be replaced by a macro, get other names.
void rename_locals(const BrokenUse& site, Preamble& wrapper) {
    const SourceFile lexed("", wrapper.text);
    for (std::size_t i = 0; i < lexed.tokens().size(); ++i) {
        const std::size_t open = enclosing_bracket(lexed, i);
        const bool is_listed = lexed.spelling(i - 1) == "," && lexed.spelling(open) == "{";
        if (!is_identifier(lexed, i) || open == no_index || lexed.tokens()[i].directive != no_index ||
            !(is_declarator(lexed, i) || is_listed) || is_one_of(lexed.spelling(i - 1), {"operator", "constexpr"})) {
            continue;
        }
        std::string name(lexed.spelling(i));
        while (site.code.has_global(site.file, name) || !site.code.definitions(site.file, name).empty()) {
            name.insert(0, "compat_");
        }
        wrapper.text = with_name(wrapper.text, lexed.spelling(i), name);
    }
}

/// Whether the #define is one of those by which a port maps the SDK to another backend. An interposer redirects
/// functions; only a build without the SDK redefines its types and constants.
bool belongs_to_port(const BrokenUse& site, DirectiveRef definition) {
    const SourceFile& file = *definition.file;
    const IfTree tree(file);
    for (std::size_t i = 0; i < file.directives().size(); ++i) {
        const Directive& other = file.directives()[i];
        if (other.name != "define" || tree.around(i) != tree.around(definition.index)) {
            continue;
        }
        for (const Declaration& mapped : site.code.sdk_declarations(subject_of(file, other))) {
            const auto is_foreign = [&](const Declaration& to) { return to.family != mapped.family; };
            if (mapped.kind == EntityKind::enumerator || mapped.kind == EntityKind::type_alias ||
                std::ranges::any_of(site.code.sdk_declarations(file.spelling(other.first_token + 1)), is_foreign)) {
                return true;
            }
        }
    }
    return false;
}

bool is_unconditional(DirectiveRef directive) {
    const IfTree tree(*directive.file);
    const std::size_t branch = tree.around(directive.index);
    return branch == no_index || (tree.defines_own_macro(branch) && tree.around(branch) == no_index);
}

/// The SDK's names in `code` that the site's statement did not have.
std::set<std::string> new_sdk_names(const BrokenUse& site, const std::string& code) {
    const SourceFile lexed("", code);
    const TokenRange statement = statement_around(site.file, site.token);
    std::set<std::string> names;
    for (std::size_t i = 0; i < lexed.tokens().size(); ++i) {
        const Token& token = lexed.tokens()[i];
        if (is_code(lexed, token) && is_identifier(lexed, i) && !is_qualified(lexed, i) && token.text != "NULL" &&
            !site.code.sdk_declarations(token.text).empty() && !site.file.has(statement, {token.text})) {
            names.emplace(token.text);
        }
    }
    return names;
}

std::string check_macros(const BrokenUse& site, const std::string& name, Proposal& proposal) {
    for (const DirectiveRef definition : site.code.definitions(site.file, name)) {
        if (belongs_to_port(site, definition)) {
            continue;
        }
        const std::string fault = fmt::format("{} is a macro of the project's, at {}", name,
                                              site.code.place_text(*definition.file, definition.directive().begin));
        if (is_unconditional(definition) && std::ranges::count(site.code.included_by(site.file), definition.file) > 0) {
            return fault;
        }
        proposal.add_caveat(fault);
    }
    return "";
}

/// A member, a local or a name in a namespace hides the SDK's. At file scope the project only repeats the SDK's.
std::string check_declarations(const BrokenUse& site, const std::string& name, Proposal& proposal) {
    for (const SourceFile* const file : site.code.compiled_with(site.file)) {
        for (std::size_t i = 0; contains(file->text(), name) && i < file->tokens().size(); ++i) {
            i = file->token_at(std::min(file->text().find(name, file->tokens()[i].offset), file->text().size()));
            const std::size_t open =
                file->spelling(i) == name && is_declarator(*file, i) ? enclosing_bracket(*file, i) : no_index;
            if (open == no_index || file->spelling(open - 2) == "extern") {
                continue;
            }
            const std::string fault = fmt::format("the project declares a {} of its own, at {}", name,
                                                  site.code.place_text(*file, file->tokens()[i].offset));
            if (is_cxx(site.file)) {
                for (TextEdit& edit : proposal.edits) {
                    edit.text = site.file.spelling(site.token - 1) == "::" ? edit.text
                                                                           : with_name(edit.text, name, "::" + name);
                }
            } else if (file == &site.file && (function_around(*file, site.token).contains(i) ||
                                              (open < site.token && site.token < file->matching_bracket(open)))) {
                return fault;
            } else if (!is_c(site.file) || site.in_macro_body()) {
                proposal.add_caveat(fault);
            }
        }
    }
    return "";
}

/// The macro that gets the token as a whole argument and may quote or paste it. Empty if there is none.
std::string quoting_macro(const BrokenUse& site, const SourceFile& file, std::size_t token, std::size_t depth) {
    if (depth > 8) {
        return std::string(file.spelling(token));
    }
    const TokenRef at = {&file, token};
    const Directive* const holder = at.is_in("define") ? &at.directive_ref().directive() : nullptr;
    const auto search = [&](const SourceFile& in, TokenRange range, std::string_view name) {
        std::string found;
        for (std::size_t i = range.first; i < range.end && found.empty(); ++i) {
            const bool is_subject = in.spelling(i - 1) == "define";
            found = in.spelling(i) == name && !is_subject ? quoting_macro(site, in, i, depth + 1) : "";
        }
        return found;
    };
    const std::string_view before = file.spelling(token - 1);
    // `, ##__VA_ARGS__` pastes nothing.
    const bool is_pasted = (before == "##" && file.spelling(token - 2) != ",") || file.spelling(token + 1) == "##";
    if (holder != nullptr && (before == "#" || is_pasted)) {
        return std::string(subject_of(file, *holder));
    }
    // An alias hands the name on to wherever it is used.
    if (holder != nullptr && holder->first_token + 1 == token && holder->end_token == token + 1) {
        for (const SourceFile* const user : site.code.compiled_with(site.file)) {
            if (std::string found = search(*user, {0, user->tokens().size()}, subject_of(file, *holder));
                !found.empty()) {
                return found;
            }
        }
    }
    const std::size_t open = enclosing_bracket(file, token);
    if (!is_one_of(before, {"(", ","}) || !is_one_of(file.spelling(token + 1), {")", ","}) ||
        file.spelling(open) != "(" || !is_identifier(file, open - 1)) {
        return "";
    }
    const std::string_view callee = file.spelling(open - 1);
    const std::vector<DirectiveRef> definitions = site.code.definitions(site.file, callee);
    const bool is_parameter = holder != nullptr && macro_of(file, *holder).parameter(callee) != no_index;
    if (is_parameter ||
        (definitions.empty() && looks_like_macro(callee) && site.code.sdk_declarations(callee).empty())) {
        return std::string(callee);
    }
    const std::size_t position =
        split_at_commas(file, {open + 1, token + 1}).value_or(std::vector<TokenRange>(1)).size() - 1;
    for (const DirectiveRef definition : definitions) {
        const Macro macro = macro_of(*definition.file, definition.directive());
        if (macro.form == MacroForm::object) {
            return std::string(callee);
        }
        if (!macro.parameters.empty() && !macro.body.empty()) {
            const std::string_view parameter = macro.parameters[std::min(position, macro.parameters.size() - 1)];
            if (!search(*definition.file, {macro.body.front().index, definition.directive().end_token}, parameter)
                     .empty()) {
                return std::string(callee);
            }
        }
    }
    return "";
}

/// A string of a whole call is a message. A string of a function's name alone may be looked up.
void check_quoting(const BrokenUse& site, Proposal& proposal) {
    const std::string_view name = site.file.spelling(site.token);
    const bool is_function =
        std::ranges::count(site.code.sdk_declarations(name), EntityKind::function, &Declaration::kind) > 0;
    const bool may_be_quoted = is_function && !site.finding.guard && !proposal.edits.empty();
    const std::string macro = may_be_quoted ? quoting_macro(site, site.file, site.token, 0) : "";
    if (!macro.empty()) {
        proposal.add_caveat(fmt::format("the macro {} may also make a string or another name of {}", macro, name));
    }
}

void check_includes(const BrokenUse& site, Proposal& proposal) {
    for (const Preamble& preamble : proposal.preambles) {
        const SourceFile lexed("", preamble.text);
        const std::string_view header =
            lexed.directives().empty() ? "" : header_named_by(lexed, lexed.directives().front());
        if (site.audience != Audience::sdk && !header.empty() && site.code.history.family_of_header(header) &&
            (site.audience == Audience::port || site.code.is_built_without_sdk(site.file))) {
            proposal.add_caveat(fmt::format("the builds of this file without the toolkit would need <{}>", header));
        }
    }
}

} // namespace

Audience audience_of(const BrokenUse& site) {
    const std::string& symbol = site.finding.symbol;
    for (const std::string& name : {symbol.substr(0, symbol.find("::")), std::string(site.file.spelling(site.token))}) {
        if (!site.code.definitions(site.file, name).empty() && !site.code.sdk_declarations(name).empty()) {
            return Audience::port;
        }
    }
    const bool is_defined = site.in_macro_body() && site.directive().name == "define";
    return is_defined && !site.code.always_has_sdk(site.file) ? Audience::any_includer : Audience::sdk;
}

std::string check_names(const BrokenUse& site, Proposal& proposal) {
    check_quoting(site, proposal);
    check_includes(site, proposal);
    std::string in_place;
    for (const TextEdit& edit : proposal.edits) {
        in_place += edit.text + '\n';
    }
    std::string all = in_place;
    for (Preamble& preamble : proposal.preambles) {
        if (preamble.role == Preamble::Role::wrapper) {
            rename_locals(site, preamble);
            all += preamble.text;
        }
    }
    std::string fault;
    for (const std::string& name : new_sdk_names(site, all)) {
        fault = fault.empty() ? check_macros(site, name, proposal) : fault;
    }
    for (const std::string& name : new_sdk_names(site, in_place)) {
        fault = fault.empty() ? check_declarations(site, name, proposal) : fault;
    }
    return fault;
}

void rename_wrapper(Proposal& proposal, Preamble& wrapper, const std::string& name) {
    for (TextEdit& edit : proposal.edits) {
        edit.text = replaced(edit.text, wrapper.name, name);
    }
    wrapper.text = replaced(wrapper.text, wrapper.name, name);
    wrapper.name = name;
}

} // namespace gpucompat::fix
