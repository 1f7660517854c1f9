#include "tools/extract/deprecation.h"

#include "base/syntax/lexer.h"
#include "base/syntax/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace gpucompat {
namespace {

struct MacroDefinition {
    std::string_view header;
    std::string_view text;
    std::set<std::string> switches; ///< Those that the conditions over it test.
};

using DefinitionsByName = std::multimap<std::string_view, MacroDefinition>;

DefinitionsByName definitions_in(const Outlines& outlines, const std::vector<std::string>& switches) {
    DefinitionsByName definitions;
    for (const auto& [path, entries] : outlines) {
        std::vector<std::set<std::string>> tested = {{}};
        for (const Entry& entry : entries) {
            if (entry.kind == EntryKind::if_) {
                tested.push_back(tested.back());
                for (const Token& token : lex(entry.text).tokens) {
                    if (matches_any(token.text, switches)) {
                        tested.back().emplace(token.text);
                    }
                }
            } else if (entry.kind == EntryKind::endif) {
                tested.pop_back();
            } else if (entry.kind == EntryKind::macro) {
                definitions.emplace(entry.name, MacroDefinition{path, entry.text, tested.back()});
            }
        }
    }
    return definitions;
}

/// Many headers define one macro each for itself, so the header's own definition comes first.
std::set<std::string> switches_behind(std::string_view macros, std::string_view header,
                                      const DefinitionsByName& definitions) {
    std::set<std::string> found;
    std::set<std::string_view> seen;
    for (std::vector<std::string_view> pending = split(macros, ' '); !pending.empty();) {
        const std::string_view name = pending.back();
        pending.pop_back();
        if (!seen.insert(name).second) {
            continue;
        }
        const auto [first, end] = definitions.equal_range(name);
        const bool has_own = std::any_of(first, end, [&](const auto& each) { return each.second.header == header; });
        for (const auto& [defined, definition] : std::ranges::subrange(first, end)) {
            if (!has_own || definition.header == header) {
                found.insert(definition.switches.begin(), definition.switches.end());
                std::ranges::transform(lex(definition.text).tokens, std::back_inserter(pending), &Token::text);
            }
        }
    }
    return found;
}

} // namespace

void resolve_deprecation_switches(Outlines& outlines, const std::vector<std::string>& switches) {
    const DefinitionsByName definitions = definitions_in(outlines, switches);
    for (auto& [path, entries] : outlines) {
        for (Entry& entry : entries) {
            if (!entry.silenced_by.empty()) {
                entry.silenced_by =
                    fmt::to_string(fmt::join(switches_behind(entry.silenced_by, path, definitions), " "));
            }
        }
    }
}

} // namespace gpucompat
