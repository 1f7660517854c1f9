#include "base/syntax/text.h"
#include "judge/scan/check.h"
#include "knowledge/rules/components.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// A condition counts as read even where it skips its own branch.
bool was_read(const Context& context, const SourceFile& file, const Token& token) {
    return (token.directive != no_index && is_one_of(file.directives()[token.directive].name, {"if", "elif"})) ||
           context.is_active(file.path(), token.offset);
}

/// The names, numbers and headers of the project's code in which the two versions differ.
std::set<std::string> differing_words(const Substitute& substitute, const Context& context) {
    std::set<std::string> words;
    for (const SourceFile* const file : context.sources.find_all(context.facts.project_files)) {
        for (const Token& token : file->tokens()) {
            const bool may_differ = token.kind == TokenKind::identifier
                                        ? !context.facts.declared_names.contains(token.text)
                                        : token.kind == TokenKind::number && token.directive != no_index;
            if (may_differ && matches_any(token.text, substitute.differing) && was_read(context, *file, token)) {
                words.emplace(token.text);
            }
        }
    }
    std::ranges::copy_if(context.facts.spelled_includes, std::inserter(words, words.end()),
                         [&](const std::string& header) { return matches_any(header, substitute.differing); });
    return words;
}

} // namespace

std::optional<Assumption> allow_for_substitute(const Substitute& substitute, const Context& context,
                                               Judgement& judgement) {
    if (std::ranges::none_of(context.facts.spelled_includes,
                             [&](const std::string& header) { return matches_any(header, substitute.headers); })) {
        return std::nullopt;
    }
    std::set<std::string> words = differing_words(substitute, context);
    std::erase_if(judgement.findings, [&](const Finding& finding) {
        if (substitute.includes_less && matches_any(finding.needed_header, substitute.headers)) {
            words.insert("the need to include " + finding.needed_header);
            return true;
        }
        return words.contains(std::string(unqualified(finding.symbol)));
    });
    if (!words.empty()) {
        judgement.unchecked.emplace(fmt::format("the fetched {} {} may differ from this release's {} in {}; name the "
                                                "release's own headers with --sdk",
                                                substitute.title, substitute.version, substitute.own_version,
                                                *words.begin()),
                                    UncheckedKind::limit);
    }
    return Assumption{
        AssumptionKind::library,
        substitute.title + ' ' + substitute.version,
        fmt::format("Debian's packages for {}, whose own is {}", title_of(context.release), substitute.own_version),
        {context.release}};
}

} // namespace gpucompat
