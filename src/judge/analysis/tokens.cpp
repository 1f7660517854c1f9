#include "judge/analysis/tokens.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool stands_for(const Context& context, std::string_view token, std::string_view name) {
    if (token == name) {
        return true;
    }
    // An alias shares the start of the name: cuCtxCreate and cuCtxCreate_v2, or cuGraphInstantiate and ...WithFlags.
    constexpr std::size_t shortest_alias = 5;
    if (token.size() < shortest_alias || !(name.starts_with(token) || token.starts_with(name))) {
        return false;
    }
    const auto links = [&](std::string_view from, std::string_view to) {
        return std::ranges::any_of(
            context.rules.history.with_name(context.release.family, from), [&](const HistoryEntry* entry) {
                return entry->link == to || (entry->kind == EntryKind::macro &&
                                             contains(std::string_view(entry->text).substr(from.size()), to));
            });
    };
    return links(token, name) || links(name, token) || context.rules.history.plain_name(name) == token;
}

std::size_t distance(std::size_t a, std::size_t b) {
    return std::max(a, b) - std::min(a, b);
}

} // namespace

std::optional<TokenRef> site_at(const Context& context, const SourceOffset& spot) {
    const SourceFile* const file = spot.owner == Owner::project ? context.sources.find(spot.file) : nullptr;
    return file == nullptr ? std::nullopt : std::optional(TokenRef{file, file->token_at(spot.offset)});
}

std::optional<TokenRef> site_of(const Context& context, const Diagnostic& diagnostic) {
    return site_at(context, diagnostic.reached_from.value_or(diagnostic.at));
}

std::optional<TokenRef> find_spelling(const Context& context, const Diagnostic& diagnostic, const std::string& name) {
    std::vector<TokenRef> sites;
    if (const std::optional<TokenRef> own = site_of(context, diagnostic)) {
        sites.push_back(*own);
    }
    for (const SourceOffset& body : diagnostic.macro_bodies) {
        if (const std::optional<TokenRef> site = site_at(context, body)) {
            sites.push_back(*site);
        }
    }
    const std::string_view last = unqualified(name);
    const auto spells = [&](const SourceFile* file, std::size_t token) {
        return stands_for(context, file->spelling(token), last);
    };
    for (const TokenRef& site : sites) {
        if (spells(site.file, site.token)) {
            return site;
        }
    }
    for (const TokenRef& site : sites) {
        for (const std::size_t callee : enclosing_callees(*site.file, site.token)) {
            if (spells(site.file, callee)) {
                return TokenRef{site.file, callee};
            }
        }
    }
    for (const TokenRef& site : sites) {
        std::optional<TokenRef> nearest;
        const TokenRange statement = site.statement();
        for (std::size_t token = statement.first; token < statement.end; ++token) {
            if ((!nearest || distance(token, site.token) < distance(nearest->token, site.token)) &&
                spells(site.file, token)) {
                nearest = TokenRef{site.file, token};
            }
        }
        if (nearest) {
            return nearest;
        }
    }
    // An argument's error inside a call that a macro of the project's names, as `#define gpuFree cudaFree` does.
    const std::vector<std::size_t> callees =
        sites.empty() ? std::vector<std::size_t>() : enclosing_callees(*sites[0].file, sites[0].token);
    if (callees.empty()) {
        return std::nullopt;
    }
    for (const DirectiveRef line : directives_of(context.sources.find_all(context.facts.project_files))) {
        const Directive& define = line.directive();
        if (define.name == "define" && define.end_token == define.first_token + 2 &&
            context.is_active(line.file->path(), define.begin) &&
            line.subject() == sites[0].file->spelling(callees[0]) && spells(line.file, define.first_token + 1)) {
            return TokenRef{line.file, define.first_token + 1};
        }
    }
    return std::nullopt;
}

std::vector<const Use*> uses_near(const Context& context, TokenRef site) {
    std::vector<const Use*> near;
    const TokenRange statement = site.statement();
    for (const Use& use : context.facts.uses) {
        if (use.at.file == site.file->path() && statement.contains(site.file->token_at(use.at.offset))) {
            near.push_back(&use);
        }
    }
    std::ranges::stable_sort(near, {}, [&](const Use* use) { return distance(use->at.offset, site.offset()); });
    return near;
}

bool is_in_reach(const Context& context, const std::string& symbol) {
    const History& history = context.rules.history;
    return std::ranges::any_of(
        history.declarations(symbol, context.release.family), [&](const Declaration& declaration) {
            return declaration.header.empty() || context.facts.sdk_headers.contains(declaration.header) ||
                   (history.presence_of_header(declaration.header, context.release) == Presence::absent &&
                    !context.facts.spelled_includes.contains(declaration.header));
        });
}

bool is_in_skipped_code(const Context& context, std::string_view word) {
    return std::ranges::any_of(context.facts.project_files, [&](const auto& entry) {
        const SourceFile* const file = context.sources.find(entry.first);
        return file != nullptr && std::ranges::any_of(entry.second, [&](const ByteRange& range) {
                   return contains(file->text().substr(range.begin, range.end - range.begin), word);
               });
    });
}

bool opens_namespace(const Context& context, std::string_view name) {
    for (const SourceFile* const file : context.sources.find_all(context.facts.project_files)) {
        for (std::size_t i = 0; i < file->tokens().size(); ++i) {
            if (file->spelling(i) != "namespace") {
                continue;
            }
            // An alias may be what is used.
            i = file->find({i + 1, file->tokens().size()}, {";", "{"}) - 1;
            if (file->spelling(i) == name) {
                return true;
            }
        }
    }
    return false;
}

} // namespace gpucompat
