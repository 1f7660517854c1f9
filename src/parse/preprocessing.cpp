#include "parse/locator.h"
#include "parse/precompiled.h"
#include "syntax/lexer.h"

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

/// A macro from outside the project, and the project's inclusion that brought it; `no_index` if it came before all.
struct OutsideMacro {
    CXCursor cursor;
    std::size_t inclusion = no_index;
};

std::vector<std::string> names_in_directives(const TranslationUnit& unit, const Locator& locator) {
    std::set<std::string_view> names;
    for (const auto& [handle, file] : locator.files()) {
        std::size_t size = 0;
        const char* const text =
            file.owner == Owner::project ? clang_getFileContents(unit.get(), handle, &size) : nullptr;
        const std::string_view content(text, text == nullptr ? 0 : size);
        for (const Token& token : lex(content, content.starts_with("\xEF\xBB\xBF") ? 3 : 0).tokens) {
            if (token.directive != no_index && token.kind == TokenKind::identifier) {
                names.insert(token.text);
            }
        }
    }
    return {names.begin(), names.end()};
}

void add_outside_macros(const TranslationUnit& unit, const Locator& locator, const ParseRequest& request,
                        const std::unordered_multimap<std::string, OutsideMacro>& macros,
                        const Precompiled* precompiled, Facts& facts) {
    const std::vector<std::size_t> arrivals =
        precompiled != nullptr ? precompiled->arrivals(facts.inclusions) : std::vector<std::size_t>();
    std::set<std::string> done;
    std::vector<std::string> wanted = names_in_directives(unit, locator);
    while (!wanted.empty()) {
        const std::string name = std::move(wanted.back());
        wanted.pop_back();
        if (!done.insert(name).second) {
            continue;
        }
        // The latest definition comes first, as the container gives them, and it is the one that lasts.
        std::vector<std::pair<std::size_t, std::string>> found;
        for (auto [entry, end] = macros.equal_range(name); entry != end; ++entry) {
            found.emplace_back(entry->second.inclusion, definition_of(unit, entry->second.cursor));
        }
        if (precompiled != nullptr) {
            for (const Precompiled::Macro& macro : std::views::reverse(precompiled->macros_named(name))) {
                if (arrivals[macro.file] != no_index) {
                    found.emplace_back(arrivals[macro.file] - 1, macro.definition);
                }
            }
        }
        // libclang does not record #undef, and the command's -U is the one that projects can see.
        if (std::ranges::count(request.arguments, "-U" + name) > 0) {
            std::erase_if(found,
                          [](const std::pair<std::size_t, std::string>& macro) { return macro.first == no_index; });
        }
        for (const auto& [inclusion, definition] : found) {
            for (const Token& token : lex(definition).tokens) {
                wanted.emplace_back(token.text);
            }
            (inclusion == no_index ? facts.predefined : facts.inclusions[inclusion].defines).emplace(name, definition);
        }
    }
}

} // namespace

std::string definition_of(const TranslationUnit& unit, CXCursor macro) {
    CXToken* tokens = nullptr;
    unsigned count = 0;
    clang_tokenize(unit.get(), clang_getCursorExtent(macro), &tokens, &count);
    std::string text;
    for (unsigned i = 1; i < count; ++i) {
        if (clang_getTokenKind(tokens[i]) != CXToken_Comment) {
            text += i == 1 && clang_Cursor_isMacroFunctionLike(macro) != 0 ? "" : " ";
            text += take(clang_getTokenSpelling(unit.get(), tokens[i]));
        }
    }
    clang_disposeTokens(unit.get(), tokens, count);
    return text;
}

void read_preprocessing(const std::vector<CXCursor>& top_level, Locator& locator, const TranslationUnit& unit,
                        const ParseRequest& request, const Precompiled* precompiled, Facts& facts) {
    std::unordered_multimap<std::string, OutsideMacro> outside;
    for (const CXCursor cursor : top_level) {
        if (clang_isPreprocessing(cursor.kind) == 0) {
            continue;
        }
        const FileOffset at = expansion_of(clang_getCursorLocation(cursor));
        const bool in_project = locator.file(at.file).owner == Owner::project;
        if (cursor.kind == CXCursor_InclusionDirective) {
            facts.spelled_includes.insert(name_of(cursor));
            if (in_project) {
                const Locator::File& included = locator.file(clang_getIncludedFile(cursor));
                facts.inclusions.push_back({locator.spot(at), name_of(cursor), included.path, included.owner, {}});
            }
        } else if (cursor.kind == CXCursor_MacroDefinition && in_project) {
            facts.declared_names.insert(name_of(cursor));
        } else if (cursor.kind == CXCursor_MacroDefinition) {
            outside.emplace(name_of(cursor), OutsideMacro{cursor, facts.inclusions.size() - 1});
            if (at.file == nullptr) {
                facts.declared_names.insert(name_of(cursor));
            }
        } else if (in_project) {
            facts.macro_expansions.push_back(locator.spot(at));
        }
    }
    add_outside_macros(unit, locator, request, outside, precompiled, facts);
}

} // namespace gpucompat
