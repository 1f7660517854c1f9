#include "base/syntax/if_tree.h"
#include "base/syntax/lexer.h"
#include "base/syntax/text.h"
#include "tools/extract/extract.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// Past this many tokens, a macro with a statement in it is a body, which the history does not keep.
constexpr std::size_t longest_statement_macro = 16;

bool was_read(const HeaderDeclarations& header, std::size_t offset) {
    return std::ranges::any_of(header.skipped, [offset](const std::vector<ByteRange>& ranges) {
        return std::ranges::none_of(ranges,
                                    [offset](ByteRange range) { return range.begin <= offset && offset < range.end; });
    });
}

Entry read_macro(const SourceFile& file, const Directive& directive, const FamilyLayout& layout) {
    Entry entry{.kind = EntryKind::macro,
                .name = std::string(file.spelling(directive.first_token)),
                .text = file.joined(directive.first_token, directive.end_token)};
    if (const auto stand_in = layout.stand_ins.find(entry.name); stand_in != layout.stand_ins.end()) {
        entry.text = entry.name + stand_in->second;
    } else if (directive.end_token - directive.first_token > longest_statement_macro && contains(entry.text, ";")) {
        entry.text = entry.name + (entry.text[entry.name.size()] == '(' ? "(...)" : "");
        entry.omitted = true;
    }
    return entry;
}

/// #elif becomes an #else with an #if in it, which needs an #endif of its own.
void add_directive(std::vector<Entry>& entries, const IfTree& tree, const ParsedHeader& header, std::size_t index,
                   const FamilyLayout& layout) {
    const std::vector<Directive>& directives = header.source->directives();
    const Directive& directive = directives[index];
    const std::string text = header.source->joined(directive.first_token, directive.end_token);
    const std::string_view name = directive.name;
    if (tree.opens_branch(index)) {
        if (tree.group_of(index) != index) {
            entries.push_back({.kind = EntryKind::else_});
        }
        if (name != "else") {
            entries.push_back({.kind = EntryKind::if_, .text = condition_text(*header.source, directive)});
        }
    } else if (tree.ended_by(index) != no_index) {
        for (const std::size_t branch : tree.branches_up_to(tree.ended_by(index))) {
            if (directives[branch].name != "else") {
                entries.push_back({.kind = EntryKind::endif});
            }
        }
    } else if (name == "define") {
        entries.push_back(read_macro(*header.source, directive, layout));
    } else if (name == "undef" &&
               (header.declarations.skipped.empty() || was_read(header.declarations, directive.begin))) {
        entries.push_back({.kind = EntryKind::undef, .name = text});
    } else if (name == "include") {
        entries.push_back({.kind = EntryKind::include, .text = text});
    } else if (name == "pragma" && (text == "once" || text.starts_with("push_macro") || text.starts_with("pop_macro") ||
                                    text.starts_with("pack"))) {
        entries.push_back({.kind = EntryKind::pragma, .text = text});
    } else if (name == "error" || name == "warning") {
        entries.push_back({.kind = name == "error" ? EntryKind::error : EntryKind::warning});
    }
}

std::vector<Entry> interleave(const ParsedHeader& header, const FamilyLayout& layout) {
    std::vector<Entry> entries;
    const IfTree tree(*header.source);
    auto next = header.declarations.entries.begin();
    const auto add_declarations_before = [&](std::size_t offset) {
        for (; next != header.declarations.entries.end() && next->first < offset; ++next) {
            entries.insert(entries.end(), next->second.begin(), next->second.end());
        }
    };
    for (std::size_t i = 0; i < header.source->directives().size(); ++i) {
        add_declarations_before(header.source->directives()[i].begin);
        add_directive(entries, tree, header, i, layout);
    }
    add_declarations_before(no_index);
    return entries;
}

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

/// A parse leaves in `Entry::silenced_by` the macros that spell a deprecated declaration's attributes. This puts in
/// their place the `switches`, given as patterns, that their definitions depend on.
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

/// The reserved macros that a header, or its .hpp twin, defines for its own use and takes back.
std::set<std::string> private_macros(const Outlines& outlines) {
    std::set<std::string> names;
    std::set<std::string> left_defined;
    for (const auto& [path, entries] : outlines) {
        std::map<std::string, bool> here;
        for (const Entry& entry : entries) {
            if (entry.kind == EntryKind::macro || entry.kind == EntryKind::undef) {
                here[entry.name] = entry.kind == EntryKind::undef;
            } else if (entry.kind == EntryKind::pragma && entry.text.starts_with("pop_macro")) {
                here[std::string(split(entry.text, '"').at(1))] = true;
            }
        }
        for (const auto& [name, is_undone] : here) {
            if (is_undone) {
                names.insert(name);
            } else if (!outlines.contains(path + "pp")) {
                left_defined.insert(name);
            }
        }
    }
    std::erase_if(names, [&](const std::string& name) { return left_defined.contains(name); });
    // Those that a condition or a lasting macro needs stay.
    for (std::size_t before = 0; before != names.size();) {
        before = names.size();
        for (const auto& [path, entries] : outlines) {
            for (const Entry& entry : entries) {
                const bool is_unexpanded = entry.kind == EntryKind::if_ || entry.kind == EntryKind::include ||
                                           (entry.kind == EntryKind::macro && !names.contains(entry.name));
                if (is_unexpanded || !entry.assertion.empty()) {
                    for (const Token& token : lex(is_unexpanded ? entry.text : entry.assertion).tokens) {
                        names.erase(std::string(token.text));
                    }
                }
            }
        }
    }
    return names;
}

std::vector<Entry> without_empty_conditionals(std::vector<Entry> entries) {
    std::vector<Entry> kept;
    for (Entry& entry : entries) {
        if (entry.kind == EntryKind::endif && kept.back().kind == EntryKind::else_) {
            kept.pop_back();
        }
        if (entry.kind == EntryKind::endif && kept.back().kind == EntryKind::if_) {
            kept.pop_back();
        } else {
            kept.push_back(std::move(entry));
        }
    }
    return kept;
}

} // namespace

Outlines make_outlines(const std::map<std::string, ParsedHeader>& headers, const FamilyLayout& layout) {
    Outlines outlines;
    for (const auto& [path, header] : headers) {
        outlines[path] = interleave(header, layout);
    }
    resolve_deprecation_switches(outlines, layout.deprecation_switches);
    const std::set<std::string> unneeded = private_macros(outlines);
    for (auto& [path, entries] : outlines) {
        const bool checks_compiler = matches_any(path, layout.compiler_checks);
        std::erase_if(entries, [&](const Entry& entry) {
            if (entry.kind == EntryKind::pragma && contains(entry.text, "_macro")) {
                return unneeded.contains(std::string(split(entry.text, '"').at(1)));
            }
            return entry.kind == EntryKind::macro || entry.kind == EntryKind::undef
                       ? unneeded.contains(entry.name)
                       : checks_compiler && entry.kind == EntryKind::error;
        });
        entries = without_empty_conditionals(std::move(entries));
    }
    return outlines;
}

} // namespace gpucompat
