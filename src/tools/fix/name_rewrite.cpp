#include "base/syntax/text.h"
#include "tools/fix/rewrites.h"
#include "tools/fix/value_use.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// What `*` stands for if `text` fits `pattern`, which has at most one.
std::optional<std::string> capture(std::string_view pattern, std::string_view text) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) {
        return pattern == text ? std::optional<std::string>("") : std::nullopt;
    }
    if (text.size() < pattern.size() || !text.starts_with(pattern.substr(0, star)) ||
        !text.ends_with(pattern.substr(star + 1))) {
        return std::nullopt;
    }
    return std::string(text.substr(star, text.size() + 1 - pattern.size()));
}

/// The tokens around the site's that spell `text`. A using-directive may stand for its qualifiers.
std::optional<TokenRange> spelled_at(const BrokenUse& site, const std::string& text) {
    const SourceFile& file = site.file;
    const std::size_t count = SourceFile("", text).tokens().size();
    for (std::size_t first = site.token - std::min(site.token, count - 1); first <= site.token; ++first) {
        if (squeezed(file, {first, first + count}) == replaced(text, " ", "")) {
            const bool global =
                contains(text, "::") && file.spelling(first - 1) == "::" && !is_identifier(file, first - 2);
            return TokenRange{first - (global ? 1 : 0), first + count};
        }
    }
    if (contains(text, "*") ? capture(text, file.spelling(site.token)).has_value()
                            : unqualified(text) == file.spelling(site.token) && file.spelling(site.token - 1) != "::") {
        return TokenRange{site.token, site.token + 1};
    }
    return std::nullopt;
}

bool meets_settings(const BrokenUse& site, const Rewrite& rewrite, TokenRange name) {
    if (rewrite.setting("members") == "reordered" && is_initialised_in_order(site.file, site.token)) {
        return false;
    }
    const std::string enumeration = rewrite.setting("only_as");
    const std::size_t first = object_of(site.file, name.first).value_or(name).first;
    return enumeration.empty() || is_only_enumerator(site.file, {first, name.end}, enumeration);
}

/// The base-specifier around `name` with the comma or colon that goes with it, if `name` is a class's base.
std::optional<TokenRange> base_specifier(const SourceFile& file, TokenRange name) {
    const std::size_t angle = closing_angle(file, name.end);
    TokenRange base = {name.first, angle == no_index ? name.end : angle + 1};
    while (is_one_of(file.spelling(base.first - 1), {"public", "protected", "private", "virtual"})) {
        --base.first;
    }
    const std::string_view after = file.spelling(base.end);
    if (!is_one_of(file.spelling(base.first - 1), {":", ","}) || !is_one_of(after, {"{", ","})) {
        return std::nullopt;
    }
    return after == "{" ? TokenRange{base.first - 1, base.end} : TokenRange{base.first, base.end + 1};
}

/// Whether a typedef can stand for the site's name.
bool names_type(const BrokenUse& site, const Branches& branches) {
    const std::vector<Declaration>& declared = site.code.sdk_declarations(site.finding.symbol);
    return site.file.spelling(site.token + 1) != "<" &&
           !is_one_of(site.file.spelling(site.token - 1), {"struct", "enum"}) &&
           (branches.rewrite().setting("names") == "type" ||
            std::ranges::count(declared, EntityKind::type_alias, &Declaration::kind) > 0);
}

} // namespace

Proposal rename(const BrokenUse& site, const Branches& branches, TokenRange name, const Branches::Writer& spell) {
    Proposal proposal = branches.proposal(site);
    const auto replacement = [&](const std::string& text) {
        return std::vector<TextEdit>{{begin_of(site.file, name), end_of(site.file, name), text}};
    };
    const bool defines = !branches.every([](const Form& form) { return form.definition.empty(); });
    // A definition that only picks a macro's value can pick among copies of a lone use instead.
    constexpr std::string_view value = "#define $name ";
    const bool is_lone_choice = site.neighbours.empty() && branches.every([&](const Form& form) {
        return form.definition.empty() || contains(form.definition, value);
    });
    const std::optional<Lines> lines = defines && !is_lone_choice ? std::nullopt : statement_to_guard(site);
    const auto change = [&](const Form& form) {
        if (!lines || form.definition.empty()) {
            return &form == &branches.original() ? std::vector<TextEdit>() : replacement(spell(form));
        }
        std::string copies;
        for (const std::string_view line : split(form.definition, '\n')) {
            copies += line.starts_with(value) ? edited(site.file.text(), lines->begin, lines->end,
                                                       replacement(std::string(line.substr(value.size()))))
                                              : std::string(line) + '\n';
        }
        return std::vector<TextEdit>{{lines->begin, lines->end, copies}};
    };
    if (branches.every([&](const Form& form) { return spell(form) == spell(branches.original()); })) {
        return proposal;
    }
    if (!defines && branches.is_plain()) {
        proposal.edits = change(*branches.all().front().form);
    } else if (lines) {
        proposal.edits = branches.guard_lines(site.file, *lines, change);
    } else {
        const std::string alias = wrapper_name(site, site.file.spelling(name.end - 1));
        proposal.edits = replacement(alias);
        const bool is_type = !branches.spares_other_builds() && site.manner == Manner::natural &&
                             !site.in_macro_body() && names_type(site, branches);
        const auto define = [&](const Form& form) {
            return !form.definition.empty() ? replaced(form.definition, "$name", alias) + '\n'
                   : is_type                ? fmt::format("typedef {} {};\n", spell(form), alias)
                                            : fmt::format("#define {} {}\n", alias, spell(form));
        };
        proposal.preambles.push_back(wrapper_of(site, site.file.spelling(name.end - 1), branches.guarded(define)));
    }
    return proposal;
}

Proposals rewrite_name(const BrokenUse& site, const Rewrite& rewrite) {
    for (const Form& form : rewrite.forms) {
        const std::optional<TokenRange> name =
            explains_failure(form, site) ? spelled_at(site, form.text) : std::nullopt;
        if (!name || !meets_settings(site, rewrite, *name)) {
            continue;
        }
        if (const std::optional<Branches> branches = Branches::choose(site, rewrite, form)) {
            const std::string stem = capture(form.text, site.file.spelling(site.token)).value_or("");
            const auto spell = [&](const Form& other) {
                return contains(form.text, "*") ? replaced(other.text, "*", stem) : other.text;
            };
            return {rename(site, *branches, *name, spell)};
        }
    }
    return {};
}

Proposals rewrite_header(const BrokenUse& site, const Rewrite& rewrite) {
    if (!site.in_macro_body()) {
        return {};
    }
    const Directive& directive = site.directive();
    const std::string_view header = header_named_by(site.file, directive);
    for (const Form& form : rewrite.forms) {
        const std::optional<std::string> stem = capture(form.text, header);
        const std::optional<Branches> branches =
            stem && explains_failure(form, site) ? Branches::choose(site, rewrite, form) : std::nullopt;
        if (!branches) {
            continue;
        }
        const Token& name = site.file.tokens()[directive.first_token];
        const auto change = [&](const Form& other) {
            return std::vector<TextEdit>{{name.offset + 1, name.end() - 1, replaced(other.text, "*", *stem)}};
        };
        Proposal proposal = branches->proposal(site);
        const Lines lines = whole_lines(site.file, directive.begin, directive.end);
        proposal.edits = branches->is_plain() ? change(*branches->all().front().form)
                                              : branches->guard_lines(site.file, lines, change);
        return {proposal};
    }
    return {};
}

Proposals drop_base(const BrokenUse& site, const Rewrite& rewrite) {
    const SourceFile& file = site.file;
    const std::string supplied = rewrite.setting("unless_named");
    const auto is_named = [&](std::string_view member) {
        return std::ranges::count(file.tokens(), member, &Token::text) > 0;
    };
    const std::optional<TokenRange> name =
        rewrite.forms.empty() ? std::nullopt : spelled_at(site, rewrite.forms.front().text);
    const std::optional<TokenRange> base = name ? base_specifier(file, *name) : std::nullopt;
    if (!base || std::ranges::any_of(split(supplied, ' '), is_named)) {
        return {};
    }
    // The blanks before it go too, unless a comment is among them.
    const std::size_t previous = file.tokens()[base->first - 1].end();
    const bool blank = trimmed(file.text().substr(previous, begin_of(file, *base) - previous)).empty();
    const TextEdit removal = {blank ? previous : begin_of(file, *base), end_of(file, *base), ""};
    return {{&file, site.offset(), {removal}, {}, rewrite.caveat}};
}

} // namespace gpucompat::fix
