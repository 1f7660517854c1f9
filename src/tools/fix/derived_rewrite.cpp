#include "base/syntax/text.h"
#include "knowledge/rules/migrations.h"
#include "tools/fix/rewrites.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace gpucompat::fix {
namespace {

constexpr int most = std::numeric_limits<int>::max();

/// The forms of the site's name in the family that fails, oldest first. Neighbours with one `key` are joined.
template <typename Key>
std::vector<Declaration> declarations_at(const BrokenUse& site, Key key) {
    std::vector<Declaration> found;
    for (Declaration& form :
         site.code.history.declarations(site.file.spelling(site.token), site.failing.begin()->family)) {
        if (form.cxx_only || form.releases.empty()) {
            continue;
        }
        if (!found.empty() && key(found.back()) == key(form)) {
            found.back().releases.merge(form.releases);
        } else {
            found.push_back(std::move(form));
        }
    }
    return found;
}

std::vector<std::string> parameter_types(const Declaration& function) {
    std::vector<std::string> types;
    std::ranges::transform(function.parameters, std::back_inserter(types), &Parameter::type);
    return types;
}

/// From the first release of `forms[index]` to the last, left open at the ends of the history.
ReleaseSpan span_of(const std::vector<Declaration>& forms, std::size_t index) {
    const Family family = forms[index].family;
    return {index == 0 ? Release{family, 0, 0} : *forms[index].releases.begin(),
            index + 1 == forms.size() ? Release{family, most, most} : *forms[index].releases.rbegin()};
}

/// The name that a macro's replacement gives: itself, or `invocation` with `$1` and so on for a macro's arguments.
std::string alias_target(const std::string& value, std::string invocation) {
    const SourceFile lexed("", value);
    const std::optional<std::vector<TokenRange>> arguments = arguments_of(lexed, 0);
    for (std::size_t i = 0; arguments && i < arguments->size(); ++i) {
        invocation = replaced(invocation, fmt::format("${}", i + 1), squeezed(lexed, (*arguments)[i]));
    }
    return arguments ? invocation : lexed.tokens().size() == 1 ? value : "";
}

/// Whether the history has `name` with a greater number at its end.
bool has_later_version(const std::string& name, Family family, const History& history) {
    const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    return std::ranges::any_of(history.all_names(family), [&](std::string_view other) {
        return other.starts_with(stem) &&
               other.find_first_not_of("0123456789", stem.size()) == std::string_view::npos &&
               std::pair(other.size(), other) > std::pair(name.size(), std::string_view(name));
    });
}

/// One of `names` that the code around the site uses, other than in a condition.
std::string named_in_code(const BrokenUse& site, const std::string& names) {
    for (const SourceFile* const file : site.code.compiled_with(site.file)) {
        for (const std::string_view name : split(names, ' ')) {
            const auto uses_it = [&](const Token& token) { return token.text == name && is_code(*file, token); };
            if (std::ranges::any_of(file->tokens(), uses_it)) {
                return std::string(name);
            }
        }
    }
    return "";
}

std::ptrdiff_t const_count(const std::string& type) {
    const SourceFile lexed("", type);
    // `const handle_t` leaves what the handle points to as it is.
    const bool outermost = !contains(type, "*") && !contains(type, "[");
    return std::ranges::count_if(lexed.tokens(), [&](const Token& token) {
        return contains(token.text, "Const") || (token.text == "const" && !outermost);
    });
}

/// Writes the arguments of a call that suits one declaration for another.
class Conversion {
public:
    Conversion(const BrokenUse& site, const Rewrite& rewrite, const Declaration& from)
        : site_(site), rewrite_(rewrite), from_(from), given_(arguments_of(site.file, site.token)) {}

    /// The call with a variable for each argument but the constants that the rule lists.
    std::optional<std::string> call_for(const Declaration& to) const {
        if (to.parameters.size() != from_.parameters.size() || (given_ && given_->size() != from_.parameters.size())) {
            return std::nullopt;
        }
        std::vector<std::string> arguments;
        std::size_t row = no_index;
        for (std::size_t i = 0; i < from_.parameters.size(); ++i) {
            const std::string& have = from_.parameters[i].type;
            const std::string& want = to.parameters[i].type;
            const std::optional<std::string> argument =
                rewrite_.values.contains(have) ? constant(i, have, want, row) : variable(i, have, want);
            if (!argument) {
                return std::nullopt;
            }
            arguments.push_back(*argument);
        }
        return fmt::format("{}({})", site_.file.spelling(site_.token), fmt::join(arguments, ", "));
    }

private:
    std::string name_of(std::size_t index) const {
        const std::string& name = from_.parameters[index].name;
        return name.empty() ? fmt::format("$argument{}", index + 1) : '$' + name;
    }

    /// A constant may stand in several rows, as a precision does for real and complex data. The row of the
    /// constant before it decides.
    std::optional<std::string> constant(std::size_t index, const std::string& have, const std::string& want,
                                        std::size_t& row) const {
        const std::vector<std::string>& own = rewrite_.values.at(have);
        const std::string given = given_ ? squeezed(site_.file, (*given_)[index]) : "";
        if (row >= own.size() || own[row] != given) {
            row = static_cast<std::size_t>(std::ranges::find(own, given) - own.begin());
        }
        if (given.empty() || row == own.size()) {
            return have == want ? std::optional(name_of(index)) : std::nullopt;
        }
        const auto other = rewrite_.values.find(want);
        if (other == rewrite_.values.end() || row >= other->second.size() || other->second[row].empty()) {
            return std::nullopt;
        }
        return other->second[row];
    }

    std::optional<std::string> variable(std::size_t index, const std::string& have, const std::string& want) const {
        const auto bare = [](const std::string& type) {
            return replaced(replaced(replaced(type, "const", ""), "Const", ""), " ", "");
        };
        const bool alike = bare(have) == bare(want);
        const auto equates = [&](const auto& pair) {
            return replaced(bare(have), bare(pair.first), bare(pair.second)) == bare(want) ||
                   replaced(bare(want), bare(pair.first), bare(pair.second)) == bare(have);
        };
        if (!alike && std::ranges::none_of(rewrite_.settings, equates)) {
            return std::nullopt;
        }
        if ((alike && const_count(want) >= const_count(have)) || (given_ && is_null(site_.file, (*given_)[index]))) {
            return name_of(index);
        }
        const std::string type = replaced(replaced(want, " []", " *"), "[]", " *");
        return alike && is_cxx(site_.file) && contains(type, "*") && site_.manner == Manner::natural
                   ? fmt::format("const_cast<{}>({})", type, name_of(index))
                   : fmt::format("({}){}", type, name_of(index));
    }

    const BrokenUse& site_;
    const Rewrite& rewrite_;
    const Declaration& from_;
    std::optional<std::vector<TokenRange>> given_;
};

} // namespace

Proposals expand_alias(const BrokenUse& site, const Rewrite& rewrite) {
    const auto target_of = [&](const Declaration& form) {
        return form.link_name.empty() ? alias_target(form.value, rewrite.setting("invocation")) : form.link_name;
    };
    const std::vector<Declaration> macros = declarations_at(site, target_of);
    // Where the alias changed, code was most likely written for what it stood for longest.
    std::vector<Declaration> meanings = macros;
    std::ranges::stable_sort(meanings, std::greater(), [](const Declaration& form) { return form.releases.size(); });
    Proposals proposals;
    for (const Declaration& meaning : meanings) {
        Rewrite derived = rewrite;
        derived.forms.resize(2);
        derived.forms[0].on = {*macros.front().releases.begin(), *macros.back().releases.rbegin()};
        derived.forms[0].text = site.file.spelling(site.token);
        derived.forms[1].on = {*meaning.releases.begin(), {meaning.family, most, most}};
        derived.forms[1].text = target_of(meaning);
        if (derived.forms[1].text.empty()) {
            continue;
        }
        if (const std::string name = named_in_code(site, rewrite.setting("looked_up_by"));
            !name.empty() && has_later_version(derived.forms[1].text, meaning.family, site.code.history)) {
            derived.caveat = fmt::format("a look-up through {} gives a later function than {} on a later release", name,
                                         derived.forms[1].text);
        }
        std::ranges::move(rewrite_name(site, derived), std::back_inserter(proposals));
    }
    return proposals;
}

Proposals convert_arguments(const BrokenUse& site, const Rewrite& rewrite) {
    const std::vector<Declaration> forms = declarations_at(site, parameter_types);
    const auto fails_on = [&](const Declaration& form) {
        return std::ranges::any_of(site.failing, [&](Release release) { return form.releases.contains(release); });
    };
    const bool is_called = arguments_of(site.file, site.token).has_value();
    for (std::size_t own = 0; own < forms.size(); ++own) {
        const Conversion conversion(site, rewrite, forms[own]);
        const std::optional<std::string> original = conversion.call_for(forms[own]);
        if (fails_on(forms[own]) || !original) {
            continue;
        }
        Rewrite derived = rewrite;
        derived.edit = EditKind::call;
        derived.forms = {Form{span_of(forms, own), *original}};
        for (std::size_t other = 0; other < forms.size(); ++other) {
            const std::optional<std::string> call = other == own ? std::nullopt : conversion.call_for(forms[other]);
            if (!call || (is_called && call == original && fails_on(forms[other]))) {
                continue;
            }
            Form& form = derived.forms.emplace_back(Form{span_of(forms, other), *call});
            // What has less `const` converts to what has more, so it suits both.
            if (differ_only_in_const(forms[own], forms[other])) {
                form.on = {std::min(form.on.first, derived.forms[0].on.first),
                           std::max(form.on.last, derived.forms[0].on.last)};
            }
        }
        if (Proposals found = rewrite_call(site, derived); !found.empty()) {
            return found;
        }
    }
    return {};
}

} // namespace gpucompat::fix
