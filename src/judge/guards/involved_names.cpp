#include "judge/guards/involved_names.h"

namespace gpucompat {
namespace {

/// The name that `using A = ...;` or `typedef ... A;` declares, if the token is part of such a statement.
std::string_view alias_around(TokenRef site) {
    const SourceFile& file = *site.file;
    const auto is_boundary = [&](std::size_t i) {
        return i >= file.tokens().size() || file.spelling(i) == ";" || file.spelling(i) == "{" ||
               file.spelling(i) == "}" || file.tokens()[i].directive != no_index;
    };
    std::size_t first = site.token;
    std::size_t last = site.token;
    while (!is_boundary(first - 1)) {
        --first;
    }
    while (!is_boundary(last + 1)) {
        ++last;
    }
    return file.spelling(first) == "using"     ? file.spelling(first + 1)
           : file.spelling(first) == "typedef" ? file.spelling(last)
                                               : "";
}

} // namespace

std::set<std::string_view> involved_names(Scenarios& scenarios, TokenRef site, std::string_view message) {
    const Replay& parsed = scenarios.parsed();
    const std::set<std::string, std::less<>>& declared = scenarios.context().facts.declared_names;
    std::set<std::string_view> quoted;
    for (std::size_t open = message.find('\''); open != std::string_view::npos;) {
        const std::size_t close = std::min(message.find('\'', open + 1), message.size());
        for (const MacroToken& token : macro_tokens(message.substr(open + 1, close - open - 1))) {
            if (const auto name = declared.find(token.text); name != declared.end()) {
                quoted.insert(*name);
            }
        }
        open = message.find('\'', close + 1);
    }
    std::set<std::string_view> names = quoted;
    for (const SourceFile* const file : parsed.files()) {
        for (std::size_t i = 0; i < file->tokens().size() && !quoted.empty(); ++i) {
            if (quoted.contains(file->spelling(i)) && parsed.is_active({file, i})) {
                names.insert(alias_around({file, i}));
            }
        }
    }
    if (const std::string_view own = site.file->spelling(site.token); parsed.macro(own, parsed.time_at(site))) {
        names.insert(own);
    }
    names.erase("");
    return names;
}

} // namespace gpucompat
