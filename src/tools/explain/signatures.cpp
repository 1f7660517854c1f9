#include "tools/explain/signatures.h"

#include "base/syntax/arguments.h"
#include "base/syntax/lexer.h"
#include "base/syntax/text.h"
#include "tools/explain/log_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr int deepest_alias = 6;

void add_words(const Knowledge& knowledge, std::string_view type, Family family, int depth,
               std::vector<std::string>& words) {
    for (const Token& token : lex(type).tokens) {
        if (is_one_of(token.text, {"struct", "enum", "union", "class", "restrict", "__restrict", "&", "]"}) ||
            token.kind == TokenKind::number) {
            continue;
        }
        const std::vector<Declaration>& forms = knowledge.forms_of(token.text, family);
        const bool is_alias = depth < deepest_alias && !forms.empty() && forms.back().kind == EntityKind::type_alias &&
                              std::ranges::count(forms, EntityKind::enumeration, &Declaration::kind) == 0 &&
                              std::ranges::count(identifiers_in(forms.back().type), token.text) == 0;
        if (is_alias) {
            const bool is_const = !words.empty() && words.back() == "const";
            const std::size_t size = words.size();
            add_words(knowledge, forms.back().type, family, depth + 1, words);
            if (is_const && words.back() == "*") { // The alias is const, not what it points at.
                std::rotate(words.begin() + std::ptrdiff_t(size) - 1, words.begin() + std::ptrdiff_t(size),
                            words.end());
            }
        } else if (token.text == "const" && !words.empty() && words.back() != "*") {
            words.insert(words.end() - 1, "const");
        } else {
            words.emplace_back(token.text == "[" ? "*" : token.text);
        }
    }
}

Signature signature_of(const Knowledge& knowledge, const Declaration& form) {
    Signature signature;
    std::vector<std::string> shown;
    for (const Parameter& parameter : form.parameters) {
        signature.types.push_back(canonical_type(knowledge, parameter.type, form.family));
        signature.required += parameter.default_value.empty() ? 1U : 0U;
        shown.push_back(parameter.type + (parameter.type.ends_with('*') || parameter.name.empty() ? "" : " ") +
                        parameter.name + (parameter.default_value.empty() ? "" : " = " + parameter.default_value));
    }
    signature.text = fmt::format("({})", fmt::join(shown, ", "));
    return signature;
}

} // namespace

std::string canonical_type(const Knowledge& knowledge, std::string_view type, Family family) {
    std::vector<std::string> words;
    add_words(knowledge, type, family, 0, words);
    if (std::ranges::count(words, "*") == 0) {
        std::erase(words, "const");
    } else if (words.back() == "const") {
        words.pop_back();
    }
    // GCC's spellings of the integer types, and size_t as it is on Linux.
    std::string joined = replaced(join(words, " "), "long long unsigned int", "unsigned long long");
    return replaced(replaced(replaced(joined, "long unsigned int", "unsigned long"), "long int", "long"), "size_t",
                    "unsigned long");
}

std::vector<std::string> parameter_types(const Knowledge& knowledge, std::string_view type, Family family) {
    const SourceFile text("", std::string(type));
    std::vector<std::string> types;
    const std::size_t close = text.tokens().size() - 1;
    const std::size_t open = text.spelling(close) == ")" ? text.matching_bracket(close) : no_index;
    const std::optional<std::vector<TokenRange>> parameters =
        open == no_index ? std::nullopt : split_at_commas(text, {open + 1, close});
    for (const TokenRange parameter : parameters.value_or(std::vector<TokenRange>())) {
        types.push_back(canonical_type(knowledge, text.joined(parameter.first, parameter.end), family));
    }
    return types;
}

bool is_number(const Knowledge& knowledge, const std::string& type) {
    return !type.empty() && std::ranges::all_of(split(type, ' '), [&](std::string_view word) {
        return is_one_of(word, {"int", "unsigned", "long", "short", "uint32_t", "uint64_t", "int32_t", "int64_t"}) ||
               std::ranges::any_of(all_families, [&](Family family) {
                   return std::ranges::count(knowledge.forms_of(word, family), EntityKind::enumeration,
                                             &Declaration::kind) > 0;
               });
    });
}

std::vector<Signature> signatures_of(const Knowledge& knowledge, const std::string& name, Family family) {
    std::vector<Declaration> forms = knowledge.forms_of(name, family);
    std::erase_if(forms, [](const Declaration& form) { return form.kind != EntityKind::function; });
    if (!std::ranges::all_of(forms, &Declaration::cxx_only)) {
        std::erase_if(forms, [](const Declaration& form) { return form.cxx_only; });
    }
    std::vector<Signature> signatures;
    for (const Declaration& form : forms) {
        Signature signature = signature_of(knowledge, form);
        auto same = std::ranges::find_if(signatures, [&](const Signature& other) {
            return other.types == signature.types && other.required == signature.required;
        });
        if (same == signatures.end()) {
            same = signatures.insert(same, std::move(signature));
        }
        same->releases.insert(form.releases.begin(), form.releases.end());
        same->link_names.insert(form.link_name);
    }
    std::map<Release, std::vector<Signature*>> overloads;
    for (Signature& signature : signatures) {
        for (const Release release : signature.releases) {
            overloads[release].push_back(&signature);
        }
    }
    std::set<const Signature*> met;
    std::set<const Signature*> superseded;
    for (const auto& [release, each] : overloads) {
        // An old form that stays beside a new one is kept for C++ only, in another header.
        if (each.size() == 2 && met.contains(each[0]) && !met.contains(each[1])) {
            superseded.insert(each[0]);
        }
        met.insert(each.begin(), each.end());
        const bool has_successor = each.size() == 2 && superseded.contains(each[0]);
        for (Signature* const signature : each) {
            if (each.size() > 1 && (!has_successor || signature == each[0])) {
                signature->releases.erase(release);
            }
        }
    }
    std::erase_if(signatures, [](const Signature& signature) { return signature.releases.empty(); });
    return signatures;
}

} // namespace gpucompat
