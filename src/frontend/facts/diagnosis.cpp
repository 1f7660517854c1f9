#include "frontend/facts/diagnosis.h"

#include "base/io/json.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// In the order of `Meaning`.
constexpr std::string_view meaning_names[] = {"other",          "missing-header",  "missing-name",
                                              "missing-member", "incomplete-type", "call",
                                              "redefinition",   "deprecated",      "refusal"};

struct Pattern {
    std::string message; ///< The start of one, in which {}, {name} and {owner} stand for any text.
    std::string category;
    Meaning meaning = Meaning::other;
    std::set<std::string> compilers;
    bool only_in_sdk = false;
};

struct Patterns {
    std::vector<Pattern> meanings;
    std::vector<Pattern> errors_to_gcc;
    std::vector<Pattern> only_clang;
    std::map<std::string, std::set<std::string>> shared_warnings;
};

std::vector<Pattern> read_patterns(const Json& list) {
    std::vector<Pattern> patterns;
    for (const Json& entry : list) {
        const std::string meaning = entry.value("means", "other");
        patterns.push_back({entry.value("message", ""), entry.value("category", ""),
                            static_cast<Meaning>(std::ranges::find(meaning_names, meaning) - std::begin(meaning_names)),
                            entry.value("compilers", std::set<std::string>()), entry.contains("in")});
    }
    return patterns;
}

const Patterns& patterns() {
    static const Patterns all = [] {
        const Json document = resource_json("diagnostics.json");
        return Patterns{read_patterns(document.at("meanings")), read_patterns(document.at("errors_to_gcc")),
                        read_patterns(document.at("only_clang")), document.at("shared_warnings")};
    }();
    return all;
}

/// Each hole takes the shortest text that lets the next literal part follow.
std::optional<Diagnosis> match(const Pattern& pattern, const Diagnostic& diagnostic) {
    if ((!pattern.category.empty() && pattern.category != diagnostic.category) ||
        (pattern.only_in_sdk && diagnostic.at.owner != Owner::sdk)) {
        return std::nullopt;
    }
    Diagnosis diagnosis{.meaning = pattern.meaning};
    std::string_view rest = pattern.message;
    std::string_view text = diagnostic.message;
    std::optional<std::string_view> hole;
    while (!rest.empty()) {
        const std::string_view literal = rest.substr(0, rest.find('{'));
        const std::size_t at = hole ? text.find(literal) : text.starts_with(literal) ? 0 : std::string_view::npos;
        if (at == std::string_view::npos) {
            return std::nullopt;
        }
        if (hole == "name" || hole == "owner") {
            (hole == "name" ? diagnosis.name : diagnosis.owner) = text.substr(0, at);
        }
        text.remove_prefix(at + literal.size());
        rest.remove_prefix(literal.size());
        if (!rest.empty()) {
            hole = rest.substr(1, rest.find('}') - 1);
            rest.remove_prefix(hole->size() + 2);
        }
    }
    if (constexpr std::string_view aka = " (aka '"; text.starts_with(aka)) {
        diagnosis.owner_behind = text.substr(aka.size(), text.find('\'', aka.size()) - aka.size());
    }
    return diagnosis;
}

} // namespace

Diagnosis diagnose(const Diagnostic& diagnostic) {
    for (const Pattern& pattern : patterns().meanings) {
        if (std::optional<Diagnosis> diagnosis = match(pattern, diagnostic)) {
            return *diagnosis;
        }
    }
    return {};
}

RealSeverity real_severity(const Diagnostic& diagnostic, const Unit& unit) {
    const RealSeverity own = diagnostic.is_error ? RealSeverity::error : RealSeverity::warning;
    if (unit.language == Language::hip ||
        (unit.compiler != Compiler::gcc && unit.compiler != Compiler::nvcc && unit.language != Language::cuda)) {
        return own;
    }
    const std::string compiler = unit.language == Language::cuda ? "nvcc" : "gcc";
    const auto applies = [&](const Pattern& pattern) {
        return (pattern.compilers.empty() || pattern.compilers.contains(compiler)) && match(pattern, diagnostic);
    };
    if (std::ranges::any_of(patterns().only_clang, applies) ||
        (!diagnostic.option.empty() && !patterns().shared_warnings.at(compiler).contains(diagnostic.option))) {
        return RealSeverity::none;
    }
    return unit.language == Language::c && std::ranges::any_of(patterns().errors_to_gcc, applies) ? RealSeverity::error
                                                                                                  : own;
}

} // namespace gpucompat
