#include "guards/blame.h"

#include "guards/declarations.h"
#include "guards/declared_when.h"
#include "guards/involved_names.h"
#include "guards/threshold.h"
#include "io/digest.h"
#include "io/file.h"
#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// It leaves the line number out, so that it survives edits elsewhere in the file.
std::string cause_id(std::string_view file, std::string_view text) {
    return "guard-" + digest_of(fmt::format("{}\n{}", file, text)).substr(0, 12);
}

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

void append_notes(Finding& finding, const Chain& chain) {
    finding.notes.insert(finding.notes.end(), chain.notes.begin(), chain.notes.end());
}

} // namespace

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

std::optional<Site> Blame::site_of_finding(const Finding& finding) const {
    for (const SourceFile* const file : scenarios_.parsed().files()) {
        if (display_path(file->path(), scenarios_.context().root) == finding.place.file) {
            const Site site = {file, file->token_at(file->offset_of(finding.place.line, finding.place.column))};
            if (site.token < file->tokens().size() && scenarios_.parsed().is_active(site)) {
                return site;
            }
        }
    }
    return std::nullopt;
}

const std::vector<Blame::Skipped>& Blame::skipped() {
    if (!skipped_) {
        std::vector<const Replay*> replays = scenarios_.alternatives();
        for (const Remedy& remedy : remedies_) {
            replays.push_back(remedy.replay.get());
        }
        skipped_.emplace();
        std::set<Stretch> seen;
        for (const Replay* const replay : replays) {
            std::vector<Stretch> stretches = replay->stretches_beyond(scenarios_.parsed());
            std::erase_if(stretches, [&](const Stretch& stretch) { return !seen.insert(stretch).second; });
            skipped_->push_back({replay, std::move(stretches)});
        }
    }
    return *skipped_;
}

std::vector<Site> Blame::declarations_of(std::string_view symbol, Site use) {
    std::vector<Site> declarations;
    for (const Skipped& part : skipped()) {
        std::ranges::copy(skipped_declarations(scenarios_, *part.replay, part.stretches, symbol, use),
                          std::back_inserter(declarations));
    }
    return declarations;
}

const Blame::Remedy* Blame::remedy_for(const IsBroken& is_broken, const ReleaseSet& bad) {
    for (const Remedy& remedy : remedies_) {
        const std::optional<Suspect>& suspect = remedy.suspect;
        if (is_broken(*remedy.replay)) {
            continue;
        }
        // A test that may be meant is at fault only if its rewrite leaves every working release as it is.
        if (!suspect || suspect->doubt == Doubt::evident ||
            std::ranges::includes(bad, releases_changed_by(suspect->rewrite, scenarios_))) {
            return &remedy;
        }
    }
    return nullptr;
}

std::optional<Chain> Blame::chain_by_release(Site site) {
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

void Blame::accuse_narrower_declaration(Finding& finding, const std::vector<Site>& declarations, Site use,
                                        const Chain& chain) {
    ReleaseSet declared;
    for (const Site declaration : declarations) {
        declared.merge(scenarios_.releases_where_active(declaration));
    }
    const ReleaseSet used = scenarios_.releases_where_active(use);
    const Place guard = scenarios_.text().place_of(site_of(chain.guard));
    append_notes(finding, chain);
    finding.message = declared.empty()
                          ? fmt::format("{} is declared only for other values of {}", finding.symbol, chain.macro)
                          : fmt::format("{} is declared only on {}, but used on {}", finding.symbol,
                                        scenarios_.describe(declared), scenarios_.describe(used));
    const bool are_disjoint = std::ranges::none_of(declared, [&](Release release) { return used.contains(release); });
    if (are_disjoint && declared.size() + used.size() == scenarios_.releases().size() && !declared.empty()) {
        if (std::optional<Suspect> suspect =
                misplaced_threshold(scenarios_, chain.tests, declarations.front(), declared, *declared.begin())) {
            suspect->reason = fmt::format("`{}` is the wrong way round", suspect->rewrite.old.text());
            accuse(finding, *suspect);
            return;
        }
    }
    const std::string when = declared_when(scenarios_, declarations, use);
    finding.cause = cause_id(guard.file, chain.guard.text());
    finding.guard = GuardFault{GuardFaultKind::narrower_declaration,
                               chain.macro,
                               scenarios_.text().place_of(chain.macro_site),
                               std::string(chain.macro_site.file->spelling(chain.macro_site.token)),
                               "",
                               when};
    finding.details = {when.empty() ? "guard this use as the declaration is guarded"
                                    : fmt::format("put this use under `#if {}`", when),
                       fmt::format("or move the declaration out from under `{}`", chain.guard.text())};
    if (!declared.empty()) {
        finding.details.push_back(fmt::format("or build only with {}", scenarios_.describe(declared)));
    }
}

bool Blame::trace_missing_name(Finding& finding) {
    const std::optional<Site> use = site_of_finding(finding);
    if (!use || finding.symbol.empty()) {
        return false;
    }
    const std::vector<Site> declarations = declarations_of(finding.symbol, *use);
    const auto declaration_in = [&](const Replay& replay) {
        return std::ranges::find_if(declarations, [&](Site site) { return replay.is_active(site); });
    };
    const IsBroken is_broken = [&](const Replay& replay) {
        return replay.is_active(*use) && declaration_in(replay) == declarations.end();
    };
    const auto note_declaration = [&](Site site) {
        const bool is_include = site.line() && site.line().directive().name == "include";
        finding.notes = {
            {scenarios_.text().place_of(site),
             fmt::format("{} is declared {}", unqualified(finding.symbol),
                         is_include ? fmt::format("in {}, included here", site.line().subject()) : "here")}};
    };
    if (declarations.empty()) {
        return false;
    }
    ReleaseSet bad = scenarios_.releases();
    std::erase_if(bad, [&](Release release) { return !is_broken(scenarios_.on(release)); });
    if (const Remedy* const remedy = remedy_for(is_broken, bad)) {
        const auto declared = declaration_in(*remedy->replay);
        const Site turned = declared == declarations.end() ? *use : *declared;
        if (const std::optional<Chain> chain = trace_chain(scenarios_, turned, scenarios_.parsed(), *remedy->replay)) {
            finding.message = fmt::format("the declaration of {} is skipped", finding.symbol);
            finding.details.clear();
            note_declaration(turned == *use ? declarations.front() : turned);
            accuse(finding, *remedy, *chain);
            return true;
        }
    }
    for (const Site declaration : declarations) {
        const std::optional<Chain> chain = chain_by_release(declaration);
        if (chain &&
            (!scenarios_.has_known_values(chain->macro) || !scenarios_.releases_where_active(declaration).empty())) {
            note_declaration(declaration);
            accuse_narrower_declaration(finding, declarations, *use, *chain);
            return true;
        }
    }
    return false;
}

bool Blame::blame_chosen_definition(Finding& finding) {
    const std::optional<Site> site = site_of_finding(finding);
    if (!site) {
        return false;
    }
    for (const std::string_view name : involved_names(scenarios_, *site, finding.message)) {
        for (const Site other : declarations_of(name, *site)) {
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

/// A static_assert may test the version itself, in no branch at all.
bool Blame::blame_assertion(Finding& finding, Site site) {
    const SourceFile& file = *site.file;
    std::size_t first = site.token;
    std::size_t end = site.token;
    while (first > 0 && file.spelling(first) != "static_assert" && file.spelling(first) != "_Static_assert" &&
           file.spelling(first) != ";") {
        --first;
    }
    while (end < file.tokens().size() && file.spelling(end) != ";") {
        ++end;
    }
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
    const std::optional<Site> site = site_of_finding(finding);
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
    const std::optional<Chain> chain = chain_by_release(*site);
    const ReleaseSet active = chain ? scenarios_.releases_where_active(*site) : ReleaseSet();
    // A test that every known release passes, such as one for CUDA 4, has no part in an error, unless that is a
    // refusal.
    if (!chain || (!is_refusal && active == scenarios_.releases() && scenarios_.has_known_values(chain->macro))) {
        return is_refusal && !site->line() && blame_assertion(finding, *site);
    }
    append_notes(finding, *chain);
    std::optional<Suspect> suspect =
        bad.empty() ? std::nullopt
                    : misplaced_threshold(scenarios_, chain->tests, *site, bad, scenarios_.context().release);
    if (suspect) {
        ReleaseSet wrongly = active;
        std::erase_if(wrongly, [&](Release release) { return !bad.contains(release); });
        suspect->reason = fmt::format("it lets this code be compiled on {}", scenarios_.describe(wrongly));
        accuse(finding, *suspect);
    }
    return true;
}

} // namespace gpucompat
