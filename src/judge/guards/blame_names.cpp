#include "judge/guards/blame.h"

#include "base/syntax/text.h"
#include "judge/guards/declarations.h"

#include <fmt/format.h>

#include <algorithm>

// The part of `Blame` that starts from a declaration in skipped code.
namespace gpucompat {
namespace {

/// The name of the function whose arguments hold the token, or end with it.
std::optional<TokenRef> callee_around(TokenRef site) {
    const SourceFile& file = *site.file;
    for (std::size_t i = site.token; i-- > 1 && file.spelling(i) != ";";) {
        if (file.spelling(i) == "(") {
            return file.tokens()[i - 1].kind == TokenKind::identifier ? std::optional(TokenRef{&file, i - 1})
                                                                      : std::nullopt;
        }
        if (file.spelling(i) == ")") {
            i = std::min(i, file.matching_bracket(i));
        }
    }
    return std::nullopt;
}

/// What a guard leaves out: "X is declared only".
std::string left_out(const Finding& finding, TokenRef declaration) {
    if (declaration.is_in("include")) {
        return fmt::format("{}, which declares {}, is included only", declaration.directive_ref().subject(),
                           finding.symbol);
    }
    const bool is_missing = finding.kind == FindingKind::missing_name || finding.kind == FindingKind::missing_member;
    return (is_missing ? "" : finding.message + "; another form of ") + finding.symbol + " is declared only";
}

Note declaration_note(const UnitText& text, std::string_view symbol, TokenRef declaration) {
    return {text.place_of(declaration), declaration.is_in("include")
                                            ? fmt::format("{} is included here", declaration.directive_ref().subject())
                                            : fmt::format("{} is declared here", unqualified(symbol))};
}

/// The name that `using A = ...;` or `typedef ... A;` declares, if the token is part of such a statement.
std::string_view alias_around(TokenRef site) {
    const SourceFile& file = *site.file;
    const auto is_boundary = [&](std::size_t i) {
        return i >= file.tokens().size() || is_one_of(file.spelling(i), {";", "{", "}"}) ||
               file.tokens()[i].directive != no_index;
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

/// The project's own names that an error at `site` may turn on: the macro that stands there, those that are
/// `involved` in it, and the aliases of those.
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
    if (parsed.macro(site.spelling(), parsed.time_at(site))) {
        names.insert(site.spelling());
    }
    names.erase("");
    return names;
}

} // namespace

std::vector<TokenRef> Blame::declarations_of(std::string_view symbol, TokenRef use) {
    if (skipped_.empty()) {
        std::vector<const Replay*> replays = scenarios_.alternatives();
        for (const Remedy& remedy : remedies_) {
            replays.push_back(remedy.replay.get());
        }
        std::set<CodeRange> seen;
        for (const Replay* const replay : replays) {
            std::vector<CodeRange> ranges = replay->code_beyond(scenarios_.parsed());
            std::erase_if(ranges, [&](const CodeRange& range) { return !seen.insert(range).second; });
            skipped_.push_back({replay, std::move(ranges)});
        }
    }
    std::vector<TokenRef> declarations;
    for (const Skipped& part : skipped_) {
        std::ranges::copy(skipped_declarations(scenarios_, *part.replay, part.ranges, symbol, use),
                          std::back_inserter(declarations));
    }
    return declarations;
}

/// The declaration's own guard is at fault if it is the wrong way round, or withholds an SDK header that would do.
std::optional<Suspect> Blame::misplaced_declaration(const Finding& finding, TokenRef declaration, const Chain& chain,
                                                    const ReleaseSet& declared, const ReleaseSet& used) {
    ReleaseSet bad;
    std::ranges::set_difference(used, declared, std::inserter(bad, bad.end()));
    const Context& context = scenarios_.context();
    std::optional<Suspect> suspect;
    if (!declared.empty() && declared.size() + bad.size() == scenarios_.releases().size() && bad == used) {
        suspect =
            misplaced_threshold(scenarios_, chain.tests, declaration, Activity::skipped, declared, *declared.begin());
        if (suspect) {
            suspect->reason = fmt::format("`{}` is the wrong way round", suspect->rewrite.old.text());
        }
    } else if (declaration.is_in("include") &&
               std::ranges::includes(context.rules.history.releases_with(finding.symbol, context.release.family),
                                     bad)) {
        suspect = misplaced_threshold(scenarios_, chain.tests, declaration, Activity::compiled, bad, context.release);
        if (suspect) {
            suspect->reason = fmt::format("the header is there on {} too", scenarios_.describe(bad));
        }
    }
    return suspect;
}

void Blame::accuse_narrower_declaration(Finding& finding, const std::vector<TokenRef>& declarations, TokenRef use,
                                        const Chain& chain) {
    ReleaseSet declared;
    for (const TokenRef declaration : declarations) {
        declared.merge(scenarios_.releases_where_active(declaration));
    }
    const ReleaseSet used = scenarios_.releases_where_active(use);
    const TokenRef first = declarations.front();
    const std::string subject = left_out(finding, first);
    finding.message = declared.empty() ? fmt::format("{} for other values of {}", subject, chain.macro)
                                       : fmt::format("{} on {}, but used on {}", subject, scenarios_.describe(declared),
                                                     scenarios_.describe(used));
    append_notes(finding, chain);
    if (const std::optional<Suspect> suspect = misplaced_declaration(finding, first, chain, declared, used)) {
        accuse(finding, *suspect);
        return;
    }
    const std::string when = declared_when(scenarios_, declarations, use);
    finding.cause = cause_id(scenarios_.text().place_of(first_token_of(chain.guard)).file, chain.guard.text());
    finding.guard = GuardFault{GuardFaultKind::narrower_declaration, chain.macro,
                               scenarios_.text().place_of(chain.macro_site), std::string(chain.macro_site.spelling())};
    finding.guard->declared_when = when;
    finding.details = {when.empty() ? "guard this use as the declaration is guarded"
                                    : fmt::format("put this use under `#if {}`", when),
                       fmt::format("or move the declaration out from under `{}`", chain.guard.text())};
    if (!declared.empty()) {
        finding.details.push_back(fmt::format("or build only with {}", scenarios_.describe(declared)));
    }
}

bool Blame::trace_name(Finding& finding, TokenRef use) {
    const std::vector<TokenRef> declarations = declarations_of(finding.symbol, use);
    if (declarations.empty()) {
        return false;
    }
    const auto declaration_in = [&](const Replay& replay) {
        return std::ranges::find_if(declarations, [&](TokenRef site) { return replay.is_active(site); });
    };
    const IsBroken is_broken = [&](const Replay& replay) {
        return replay.is_active(use) && declaration_in(replay) == declarations.end();
    };
    ReleaseSet bad = scenarios_.releases();
    std::erase_if(bad, [&](Release release) { return !is_broken(scenarios_.on(release)); });
    if (const Remedy* const remedy = remedy_for(is_broken, bad)) {
        const auto declared = declaration_in(*remedy->replay);
        const TokenRef declaration = declared == declarations.end() ? declarations.front() : *declared;
        const TokenRef turned = declared == declarations.end() ? use : declaration;
        if (const std::optional<Chain> chain = trace_chain(scenarios_, turned, scenarios_.parsed(), *remedy->replay)) {
            finding.message = left_out(finding, declaration) + " in code that is skipped";
            finding.details.clear();
            finding.notes = {declaration_note(scenarios_.text(), finding.symbol, declaration)};
            accuse(finding, *remedy, *chain);
            return true;
        }
    }
    for (const TokenRef declaration : declarations) {
        const std::optional<Chain> chain = chain_by_release(declaration);
        if (chain &&
            (!scenarios_.has_known_values(chain->macro) || !scenarios_.releases_where_active(declaration).empty())) {
            finding.notes = {declaration_note(scenarios_.text(), finding.symbol, declaration)};
            accuse_narrower_declaration(finding, declarations, use, *chain);
            return true;
        }
    }
    return false;
}

bool Blame::trace_missing_name(Finding& finding) {
    const std::optional<TokenRef> use = site_of_finding(finding);
    if (!use || (!finding.symbol.empty() && trace_name(finding, *use))) {
        return use.has_value();
    }
    // "too many arguments" does not name the function, and points at an argument.
    const std::optional<TokenRef> callee = finding.kind == FindingKind::type ? callee_around(*use) : std::nullopt;
    if (!callee) {
        return false;
    }
    Finding call = scenarios_.context().finding_at(callee->file->path(), callee->offset(), finding.kind);
    call.symbol = callee->spelling();
    call.message = finding.message;
    if (!trace_name(call, *callee)) {
        return false;
    }
    finding = std::move(call);
    return true;
}

/// The project supplies a name that older or newer toolkits lack, but not on all of those.
bool Blame::blame_stand_in(Finding& finding, TokenRef use, const ReleaseSet& lacking) {
    for (const TokenRef stand_in : lacking.empty() ? std::vector<TokenRef>() : declarations_of(finding.symbol, use)) {
        const std::optional<Chain> chain = stand_in.is_in("include") ? std::nullopt : chain_by_release(stand_in);
        if (!chain) {
            continue;
        }
        std::optional<Suspect> suspect = misplaced_threshold(scenarios_, chain->tests, stand_in, Activity::compiled,
                                                             lacking, scenarios_.context().release);
        const Remedy* const remedy =
            remedy_for([&](const Replay& replay) { return !replay.is_active(stand_in); }, lacking);
        finding.notes.push_back({scenarios_.text().place_of(stand_in), "the project's own stand-in is here"});
        append_notes(finding, *chain);
        if (remedy != nullptr && remedy->suspect) {
            accuse(finding, *remedy->suspect);
        } else if (suspect) {
            suspect->reason = fmt::format("the stand-in is needed on all of {}", scenarios_.describe(lacking));
            accuse(finding, *suspect);
        }
        return true;
    }
    return false;
}

bool Blame::blame_chosen_definition(Finding& finding, const std::vector<std::string>& involved) {
    const std::optional<TokenRef> site = site_of_finding(finding);
    if (!site) {
        return false;
    }
    for (const std::string_view name : involved_names(scenarios_, *site, involved)) {
        for (const TokenRef other : declarations_of(name, *site)) {
            const Remedy* const remedy = remedy_for([&](const Replay& replay) { return !replay.is_active(other); }, {});
            const std::optional<Chain> chain =
                remedy != nullptr ? trace_chain(scenarios_, other, scenarios_.parsed(), *remedy->replay)
                                  : chain_by_release(other);
            const ReleaseSet releases = scenarios_.releases_where_active(other);
            if (!chain || (remedy == nullptr && releases.empty())) {
                continue;
            }
            finding.notes = {{scenarios_.text().place_of(other), fmt::format("{} has another definition here", name)}};
            if (remedy != nullptr) {
                accuse(finding, *remedy, *chain);
            } else {
                append_notes(finding, *chain);
                finding.message += fmt::format("; {} is defined otherwise on {}", name, scenarios_.describe(releases));
            }
            return true;
        }
    }
    return false;
}

} // namespace gpucompat
