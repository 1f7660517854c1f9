#include "base/syntax/text.h"
#include "tools/fix/call_pattern.h"
#include "tools/fix/rewrites.h"
#include "tools/fix/value_use.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// The C function that `pattern` calls, on the oldest release where `form` builds and a patch is checked, or else on
/// the newest before those.
std::optional<Declaration> declaration_of(const CallPattern& pattern, const Form& form, const History& history) {
    std::optional<Declaration> found;
    for (const std::string& name : {pattern.name, history.plain_name(pattern.name)}) {
        for (const Declaration& declaration : found ? std::vector<Declaration>() : history.declarations(name)) {
            const bool fits =
                declaration.kind == EntityKind::function && !declaration.cxx_only &&
                declaration.parameters.size() == pattern.slots.size() &&
                std::ranges::any_of(declaration.releases, [&](Release release) { return form.on.contains(release); });
            if (fits && (!found || *found->releases.rbegin() < *history.extracted_releases(found->family).begin())) {
                found = declaration;
            }
        }
    }
    return found;
}

std::string declare(const std::string& type, const std::string& name) {
    const std::size_t pointer = type.find("(*)");
    const std::size_t at = pointer != std::string::npos ? pointer + 2 : std::min(type.find('['), type.size());
    const std::string_view head = trimmed(std::string_view(type).substr(0, at));
    return fmt::format("{}{}{}{}", head, head.ends_with('*') ? "" : " ", name, type.substr(at));
}

std::string body_of(const Form& form, const std::vector<std::string>& variables, std::string_view result) {
    const std::string code = !form.body.empty() ? form.body
                                                : fmt::format("{}{};", result == "void" ? "" : "return ",
                                                              CallPattern(form.text).with_names());
    const SourceFile lexed("", code);
    std::string unused;
    for (const std::string& variable : variables) {
        if (std::ranges::count(lexed.tokens(), variable, &Token::text) == 0) {
            unused += fmt::format("(void){};\n", variable);
        }
    }
    return as_body(unused + code);
}

/// A function that takes the variables of the original form, and calls the right form on each release.
std::optional<Preamble> wrapper_for(const BrokenUse& site, const Branches& branches) {
    const CallPattern pattern(branches.original().text);
    const std::optional<Declaration> declaration = declaration_of(pattern, branches.original(), site.code.history);
    if (!declaration) {
        return std::nullopt;
    }
    const std::vector<std::string> variables = pattern.variables();
    std::vector<std::string> parameters;
    for (const std::string& variable : variables) {
        // Of an input and an output that are one variable, the output comes later and has the type that suits both.
        const auto slot =
            std::ranges::find(pattern.slots.rbegin(), pattern.slots.rend(), variable, &CallPattern::Slot::variable);
        const std::size_t position = static_cast<std::size_t>(pattern.slots.rend() - slot) - 1;
        parameters.push_back(declare(declaration->parameters[position].type, variable));
    }
    const std::string name = wrapper_name(site, pattern.name);
    const auto body = [&](const Form& form) { return body_of(form, variables, declaration->type); };
    const auto define = [&](const std::string& lines) {
        return inline_function(site, declaration->type, name, join(parameters, ", "), lines);
    };
    if (branches.spares_other_builds()) {
        // Those builds lack the types of the parameters.
        const std::string alias =
            variables.size() == pattern.slots.size()
                ? fmt::format("#define {} {}\n", name, pattern.name)
                : fmt::format("#define {}({}) {}\n", name, join(variables, ", "), pattern.with_names());
        return wrapper_of(site, pattern.name, branches.guarded([&](const Form& form) {
            return &form == &branches.original() ? alias : define(body(form));
        }));
    }
    std::string function = define(branches.guarded(body));
    // A macro may go unused on the releases that lack the function, but a wrapper is always compiled.
    if (site.in_macro_body() && site.goal.portability == Portability::keep_releases) {
        function = only_from(branches.rewrite().guard, branches.all().back().form->on.first, function);
    }
    return wrapper_of(site, pattern.name, function);
}

/// Keeps the backslashes of a macro's body in their column, as far as the padding allows.
void keep_backslash(const BrokenUse& site, std::vector<TextEdit>& edits) {
    const unsigned number = site.file.line_of(site.offset());
    const std::string_view line = site.file.line_text(number);
    std::size_t added = 0;
    std::size_t removed = 0;
    for (const TextEdit& edit : edits) {
        if (site.file.line_of(edit.begin) == number) {
            added += edit.text.size();
            removed += edit.end - edit.begin;
        }
    }
    if (line.ends_with("  \\") && added > removed) {
        const std::size_t padding = line.size() - 3 - line.find_last_not_of(' ', line.size() - 2);
        const std::size_t end = site.file.offset_of(number, 1) + line.size() - 1;
        const TextEdit trim = {end - std::min(padding, added - removed), end, ""};
        if (std::ranges::none_of(edits, [&](const TextEdit& edit) { return clash(edit, trim); })) {
            edits.push_back(trim);
        }
    }
}

std::optional<Proposal> through_wrapper(const BrokenUse& site, const Branches& branches,
                                        const std::optional<MatchedCall>& call) {
    const std::optional<Preamble> wrapper = wrapper_for(site, branches);
    if (!wrapper) {
        return std::nullopt;
    }
    Proposal proposal = branches.proposal(site);
    proposal.preambles.push_back(*wrapper);
    if (!call) {
        proposal.edits = {{site.offset(), site.file.tokens()[site.token].end(), wrapper->name}};
        return proposal;
    }
    CallPattern target;
    target.name = wrapper->name;
    for (const std::string& variable : call->pattern.variables()) {
        target.slots.push_back({'$' + variable, variable, ""});
    }
    proposal.edits = reshape(*call, target);
    keep_backslash(site, proposal.edits);
    return proposal;
}

std::optional<Proposal> rewrite_with(const BrokenUse& site, const Branches& branches,
                                     const std::optional<MatchedCall>& call) {
    const auto fits_in_place = [&](const Form& form) {
        return &form == &branches.original() || (form.body.empty() && evaluates_once(*call, CallPattern(form.text)));
    };
    const auto change = [&](const Form& form) {
        return &form == &branches.original() ? std::vector<TextEdit>() : reshape(*call, CallPattern(form.text));
    };
    if (call && branches.every(fits_in_place)) {
        Proposal proposal = branches.proposal(site);
        if (branches.is_plain() && site.manner == Manner::natural) {
            proposal.edits = change(*branches.all().front().form);
            return proposal;
        }
        if (const std::optional<Lines> lines = statement_to_guard(site)) {
            proposal.edits = branches.guard_lines(site.file, *lines, change);
            return proposal;
        }
    }
    const CallPattern original(branches.original().text);
    const auto only_renames = [&](const Form& form) {
        const CallPattern pattern(form.text);
        return form.body.empty() && (&form == &branches.original() || pattern.name != original.name) &&
               std::ranges::equal(pattern.slots, original.slots, {}, &CallPattern::Slot::text,
                                  &CallPattern::Slot::text);
    };
    const bool can_rename = !contains(original.name, "::") && branches.every(only_renames);
    const bool prefers_rename = can_rename && (branches.is_plain() || site.manner == Manner::cautious);
    std::optional<Proposal> wrapped = prefers_rename ? std::nullopt : through_wrapper(site, branches, call);
    if (!wrapped && can_rename) {
        return rename(site, branches, {site.token, site.token + 1},
                      [](const Form& form) { return CallPattern(form.text).name; });
    }
    return wrapped;
}

} // namespace

Proposals rewrite_call(const BrokenUse& site, const Rewrite& rewrite) {
    const bool is_visible = arguments_of(site.file, site.token).has_value();
    for (const Form& form : rewrite.forms) {
        if (!explains_failure(form, site)) {
            continue;
        }
        const CallPattern pattern(form.text);
        if (unqualified(pattern.name) != site.file.spelling(site.token)) {
            continue;
        }
        const std::optional<MatchedCall> call = match_call(site.file, site.token, pattern);
        // Where an address is taken or a macro supplies the arguments, only a form that takes any will do.
        if (is_visible ? !call : pattern.variables().size() != pattern.slots.size()) {
            continue;
        }
        const std::optional<Branches> branches = Branches::choose(site, rewrite, form);
        if (std::optional<Proposal> proposal = branches ? rewrite_with(site, *branches, call) : std::nullopt) {
            const std::string output = rewrite.setting("safe_if_unread");
            const bool is_rules_own = proposal->caveat == rewrite.caveat ||
                                      std::ranges::count(rewrite.forms, proposal->caveat, &Form::caveat) > 0;
            if (is_rules_own && call && call->bound.contains(output) &&
                is_never_read(site.file, site.token, call->bound.at(output))) {
                proposal->caveat.clear();
            }
            return {std::move(*proposal)};
        }
    }
    return {};
}

} // namespace gpucompat::fix
