#include "judge/guards/blame.h"

#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

std::vector<std::string> forms_on(const std::vector<Declaration>& declarations, Release release) {
    std::vector<std::string> forms;
    for (const Declaration& declaration : declarations) {
        if (declaration.releases.contains(release)) {
            forms.push_back(declaration.type);
            for (const Parameter& parameter : declaration.parameters) {
                forms.push_back(parameter.type);
            }
        }
    }
    return forms;
}

/// The releases that have the finding's symbol as its own release has it, so that the code would fail there too.
/// Empty if the history cannot tell.
ReleaseSet releases_alike(Scenarios& scenarios, const Finding& finding) {
    const History& history = scenarios.context().rules.history;
    const Release own = scenarios.context().release;
    const Presence presence = history.presence(finding.symbol, own);
    ReleaseSet alike = scenarios.releases();
    if (finding.kind == FindingKind::header) {
        const ReleaseSet having = history.releases_with_header(finding.symbol);
        std::erase_if(alike, [&](Release release) { return having.empty() || having.contains(release); });
    } else if (presence == Presence::absent || finding.kind == FindingKind::redefinition) {
        const Presence other = presence == Presence::absent ? Presence::present : Presence::absent;
        std::erase_if(alike, [&](Release release) { return history.presence(finding.symbol, release) == other; });
    } else {
        const std::vector<Declaration> declarations = history.declarations(finding.symbol);
        const std::vector<std::string> forms = forms_on(declarations, own);
        std::erase_if(alike, [&](Release release) {
            return history.presence(finding.symbol, release) != Presence::unknown &&
                   forms_on(declarations, release) != forms;
        });
    }
    return alike.contains(own) && alike.size() < scenarios.releases().size() ? alike : ReleaseSet();
}

} // namespace

std::string cause_id(std::string_view file, std::string_view text) {
    return "guard-" + digest_of(fmt::format("{}\n{}", file, text)).substr(0, 12);
}

Blame::Blame(Scenarios& scenarios) : scenarios_(scenarios), macro_faults_(macro_faults(scenarios)) {
    std::set<std::string_view> names;
    for (const MacroFault& fault : macro_faults_) {
        names.insert(fault.macro);
    }
    if (!names.empty()) {
        remedies_.push_back({scenarios.replay(scenarios.supposing_right(names)), std::nullopt});
    }
    for (Suspect& suspect : suspect_tests(scenarios)) {
        std::unique_ptr<Replay> replay = scenarios.replay(scenarios.context().release, suspect.rewrite);
        if (!same_branches(*replay, scenarios.parsed())) {
            remedies_.push_back({std::move(replay), std::move(suspect)});
        }
    }
}

std::optional<TokenRef> Blame::site_of_finding(const Finding& finding) const {
    for (const SourceFile* const file : scenarios_.parsed().files()) {
        if (display_path(file->path(), scenarios_.context().root) == finding.place.file) {
            const TokenRef site = {file, file->token_at(finding.place.line, finding.place.column)};
            if (site.token < file->tokens().size() && scenarios_.parsed().is_active(site)) {
                return site;
            }
        }
    }
    return std::nullopt;
}

const Blame::Remedy* Blame::remedy_for(const IsBroken& is_broken, const ReleaseSet& bad) {
    for (const Remedy& remedy : remedies_) {
        const std::optional<Suspect>& suspect = remedy.suspect;
        if (is_broken(*remedy.replay)) {
            continue;
        }
        // A test that may be meant is at fault only if its rewrite leaves every working release as it is.
        if (!suspect || suspect->suspicion == Suspicion::evident ||
            std::ranges::includes(bad, releases_changed_by(suspect->rewrite, scenarios_))) {
            return &remedy;
        }
    }
    return nullptr;
}

std::optional<Chain> Blame::chain_by_release(TokenRef site) {
    for (const Replay* const replay : scenarios_.alternatives()) {
        if (std::optional<Chain> chain = trace_chain(scenarios_, site, scenarios_.parsed(), *replay)) {
            return chain;
        }
    }
    return std::nullopt;
}

void Blame::accuse(Finding& finding, const Suspect& suspect) {
    finding.guard = fault_of(suspect, scenarios_.text());
    finding.cause = cause_id(finding.guard->place.file, finding.guard->text);
    finding.message += fmt::format("; the guard is at fault: {}", suspect.reason);
    std::ranges::move(advice_for(suspect), std::back_inserter(finding.details));
}

void Blame::accuse(Finding& finding, const Remedy& remedy, const Chain& chain) {
    append_notes(finding, chain);
    if (remedy.suspect) {
        accuse(finding, *remedy.suspect);
        return;
    }
    const auto fault = std::ranges::find_if(macro_faults_, [&](const MacroFault& one) {
        return one.macro == chain.macro && one.decision->line == chain.test_line;
    });
    if (fault == macro_faults_.end()) {
        return;
    }
    finding.guard = fault_of(*fault, scenarios_.text());
    finding.cause = cause_id(fault->source == MacroSource::build ? "" : finding.guard->place.file, fault->macro);
    finding.message += fmt::format("; {}", reason_for(*fault));
    finding.notes.back().message += fault->value ? fmt::format(", which is defined as {}", *fault->value)
                                                 : std::string(", which is not defined here");
    finding.details.push_back(advice_for(*fault));
    finding.needed_header = fault->header.empty() ? finding.needed_header : fault->header;
}

/// A static_assert may test the version itself, in no branch at all.
bool Blame::blame_assertion(Finding& finding, TokenRef site) {
    const SourceFile& file = *site.file;
    std::size_t first = site.token;
    while (first > 0 && !is_one_of(file.spelling(first), {"static_assert", "_Static_assert", ";"})) {
        --first;
    }
    const std::size_t end = file.find({site.token, file.tokens().size()}, {";"});
    const Replay& parsed = scenarios_.parsed();
    const Expansion expansion = expand_macros(macro_tokens(file, first, end), parsed.macros_at(parsed.time_at(site)));
    for (const MacroUse& use : expansion.uses) {
        if (use.name.file != nullptr && scenarios_.is_version_macro(use.name.text)) {
            finding.notes.push_back({scenarios_.text().place_of({use.name.file, use.name.index}),
                                     fmt::format("the assertion tests {}", use.name.text)});
            return true;
        }
    }
    return false;
}

bool Blame::blame_guard(Finding& finding) {
    const std::optional<TokenRef> site = site_of_finding(finding);
    if (!site) {
        return false;
    }
    const bool is_refusal = finding.kind == FindingKind::refused;
    const ReleaseSet bad = is_refusal ? ReleaseSet() : releases_alike(scenarios_, finding);
    if (const Remedy* const remedy = remedy_for([&](const Replay& replay) { return replay.is_active(*site); }, bad)) {
        if (const std::optional<Chain> chain = trace_chain(scenarios_, *site, scenarios_.parsed(), *remedy->replay)) {
            accuse(finding, *remedy, *chain);
            return true;
        }
    }
    if (finding.kind == FindingKind::missing_name && blame_stand_in(finding, *site, bad)) {
        return true;
    }
    const std::optional<Chain> chain = chain_by_release(*site);
    const ReleaseSet active = chain ? scenarios_.releases_where_active(*site) : ReleaseSet();
    // A test that every known release passes, such as one for CUDA 4, has no part in an error, unless that is a
    // refusal.
    if (!chain || (!is_refusal && active == scenarios_.releases() && scenarios_.has_known_values(chain->macro))) {
        return is_refusal && !site->directive_ref() && blame_assertion(finding, *site);
    }
    append_notes(finding, *chain);
    std::optional<Suspect> suspect = bad.empty()
                                         ? std::nullopt
                                         : misplaced_threshold(scenarios_, chain->tests, *site, Activity::skipped, bad,
                                                               scenarios_.context().release);
    if (suspect) {
        ReleaseSet wrongly = active;
        std::erase_if(wrongly, [&](Release release) { return !bad.contains(release); });
        suspect->reason = fmt::format("it lets this code be compiled on {}", scenarios_.describe(wrongly));
        accuse(finding, *suspect);
    }
    return true;
}

} // namespace gpucompat
