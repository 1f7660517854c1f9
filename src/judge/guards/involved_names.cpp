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

std::set<std::string_view> involved_names(Scenarios& scenarios, TokenRef site,
                                          const std::vector<std::string>& involved) {
    const Replay& parsed = scenarios.parsed();
    const std::set<std::string, std::less<>>& declared = scenarios.context().facts.declared_names;
    std::set<std::string_view> own;
    for (const std::string& qualified : involved) {
        for (const MacroToken& token : macro_tokens(qualified)) {
            if (const auto name = declared.find(token.text); name != declared.end()) {
                own.insert(*name);
            }
        }
    }
    std::set<std::string_view> names = own;
    for (const SourceFile* const file : parsed.files()) {
        for (std::size_t i = 0; i < file->tokens().size() && !own.empty(); ++i) {
            if (own.contains(file->spelling(i)) && parsed.is_active({file, i})) {
                names.insert(alias_around({file, i}));
            }
        }
    }
    if (const std::string_view word = site.file->spelling(site.token); parsed.macro(word, parsed.time_at(site))) {
        names.insert(word);
    }
    names.erase("");
    return names;
}

} // namespace gpucompat
