#include "base/io/digest.h"
#include "base/syntax/lexer.h"
#include "frontend/parse/precompile/include_order.h"

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

/// A macro from outside the project, and the project's inclusion that brought it; `no_index` if it came before all.
struct OutsideMacro {
    CXCursor cursor;
    std::size_t inclusion = no_index;
};

bool is_undefined_by_command(const std::string& name, const std::vector<std::string>& arguments) {
    for (const std::string_view argument : std::views::reverse(arguments)) {
        if ((argument.starts_with("-U") || argument.starts_with("-D")) &&
            argument.substr(2, argument.find('=') - 2) == name) {
            return argument.starts_with("-U");
        }
    }
    return false;
}

void add_outside_macros(const TranslationUnit& unit, Locator& locator, const ParseRequest& request,
                        const std::unordered_multimap<std::string, OutsideMacro>& macros,
                        const IncludeOrder* include_order, Facts& facts) {
    std::set<std::string> done;
    std::vector<std::string> wanted = names_in_directives(locator);
    if (const ProjectPart* const part =
            include_order != nullptr ? include_order->precompiled.project_part() : nullptr) {
        std::ranges::copy(part->names_in_directives, std::back_inserter(wanted));
    }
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
        if (include_order != nullptr) {
            for (const Precompiled::Macro& macro : std::views::reverse(include_order->precompiled.macros_named(name))) {
                if (const std::size_t time = include_order->of(macro.file); time != IncludeOrder::never) {
                    found.emplace_back(include_order->inclusion_at(time), macro.definition);
                }
            }
        }
        // libclang does not record #undef, and the command's -U is the one that projects can see.
        if (is_undefined_by_command(name, request.arguments)) {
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

void add_precompiled_macros(const Precompiled& precompiled, const ParseRequest& request, Facts& facts) {
    std::vector<bool> is_system;
    for (const Precompiled::File& file : precompiled.files()) {
        is_system.push_back(file.origin == Precompiled::Origin::standard ||
                            request.identify(std::string(file.path)).owner == Owner::system);
    }
    for (const Precompiled::Macro& macro : precompiled.macros()) {
        if (macro.file == Precompiled::no_file) {
            facts.command_macros[std::string(macro.name)] = macro.definition;
        } else if (is_system[macro.file]) {
            facts.system_macros.push_back(hash_of(macro.name));
        }
    }
}

} // namespace

std::vector<std::string> names_in_directives(Locator& locator) {
    std::set<std::string_view> names;
    for (const auto& [handle, file] : locator.files()) {
        if (file.owner != Owner::project || !file.is_read) {
            continue;
        }
        for (const Token& token : locator.lexed(handle).tokens) {
            if (token.directive != no_index && token.kind == TokenKind::identifier) {
                names.insert(token.text);
            }
        }
    }
    return {names.begin(), names.end()};
}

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
                        const ParseRequest& request, const IncludeOrder* include_order, Facts& facts) {
    if (include_order != nullptr) {
        add_precompiled_macros(include_order->precompiled, request, facts);
    }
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
                if (include_order != nullptr && include_order->opening() == facts.inclusions.size() - 1) {
                    std::ranges::copy(include_order->precompiled.project_part()->facts.inclusions,
                                      std::back_inserter(facts.inclusions));
                }
            } else if (const Locator::File& forced = locator.file(clang_getIncludedFile(cursor));
                       at.file == nullptr && forced.owner == Owner::project) {
                facts.forced_headers.push_back(forced.path);
            }
        } else if (cursor.kind == CXCursor_MacroDefinition && in_project) {
            facts.declared_names.insert(name_of(cursor));
        } else if (cursor.kind == CXCursor_MacroDefinition) {
            outside.emplace(name_of(cursor), OutsideMacro{cursor, facts.inclusions.size() - 1});
            if (at.file == nullptr) {
                facts.command_macros[name_of(cursor)] = definition_of(unit, cursor);
            } else if (locator.file(at.file).owner == Owner::system) {
                facts.system_macros.push_back(hash_of(name_of(cursor)));
            }
        } else if (in_project) {
            facts.macro_expansions.push_back(locator.spot(at));
        }
    }
    add_outside_macros(unit, locator, request, outside, include_order, facts);
    for (const auto& [name, definition] : facts.command_macros) {
        facts.declared_names.insert(name);
    }
    for (const std::string& argument : request.arguments) {
        if (argument.starts_with("-U") && is_undefined_by_command(argument.substr(2), request.arguments)) {
            facts.command_macros.erase(argument.substr(2));
        }
    }
    std::ranges::sort(facts.system_macros);
}

} // namespace gpucompat
