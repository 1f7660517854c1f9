// What is wrong with uses that clang accepts: deprecations, and calls on the wrong side.
#include "analysis/findings.h"
#include "rules/diagnostic_rules.h"
#include "rules/history_store.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

std::optional<Finding> deprecation(const Trial& trial, const Diagnostic& diagnostic, const Reading& reading,
                                   Weight weight) {
    const Context& context = trial.context;
    const std::optional<TokenSite> site = site_at(context, diagnostic.at);
    if (!site || std::ranges::count(diagnostic.notes, Owner::sdk,
                                    [](const DiagnosticNote& note) { return note.at.owner; }) == 0) {
        return std::nullopt;
    }
    const SdkEntity* const entity = noted_entity(diagnostic);
    const std::string name = bare_type_name(reading.name);
    const bool is_qualified = entity != nullptr && unqualified(entity->name) == name;
    Finding finding =
        finding_on(context, diagnostic, *site, FindingKind::deprecated, is_qualified ? entity->name : name);
    ReleaseSet deprecated;
    for (const Declaration& form : context.rules.history.declarations(finding.symbol, context.release.family)) {
        if (form.deprecated) {
            deprecated.insert(form.releases.begin(), form.releases.end());
        }
    }
    // Borrowed headers deprecate what their own release does.
    if (trial.evidence == Evidence::predicted && !deprecated.contains(context.release)) {
        return std::nullopt;
    }
    finding.severity = weight == Weight::error ? Severity::error : Severity::warning;
    finding.message = finding.symbol + " is deprecated" +
                      (deprecated.empty() ? "" : " since " + title_of(*deprecated.begin())) +
                      (weight == Weight::error ? ", and the build makes that an error" : "");
    if (const std::size_t colon = diagnostic.message.find("deprecated: "); colon != std::string::npos) {
        finding.details.push_back(diagnostic.message.substr(diagnostic.message.find(' ', colon) + 1));
    }
    return finding;
}

} // namespace

void judge_deprecations(const Trial& trial, Judgement& verdict) {
    for (const Diagnostic& diagnostic : trial.context.facts.diagnostics) {
        const Weight weight = diagnostic.at.owner == Owner::project ? weight_for(diagnostic, trial.unit) : Weight::none;
        const Reading reading = weight == Weight::none ? Reading() : read_diagnostic(diagnostic);
        if (reading.meaning != Meaning::deprecated) {
            continue;
        }
        if (std::optional<Finding> finding = deprecation(trial, diagnostic, reading, weight)) {
            verdict.findings.push_back(std::move(*finding));
        }
    }
}

void judge_sides(const Trial& trial, Judgement& verdict) {
    const Context& context = trial.context;
    if (verdict.trust == Trust::partial || trial.role == Role::lone_header) {
        return;
    }
    for (const WrongSideCall& call : context.facts.wrong_side_calls) {
        const std::optional<TokenSite> site = site_at(context, call.use.at);
        const std::vector<const StoredHeader*> header =
            context.rules.history.store().find_header(context.release.family, call.use.header);
        // On the host pass a device function's body is not compiled, and a library of templates picks its side itself.
        if (!site || header.empty() || !header.front()->is_generated ||
            (call.caller == Side::device && trial.architecture.empty())) {
            continue;
        }
        Finding finding = finding_on(context, {.at = call.use.at}, *site, FindingKind::execution_space, call.use.name);
        finding.message =
            finding.symbol + (call.caller == Side::host
                                  ? " is only a __device__ function on these releases, and this is host code"
                                  : " is only a __host__ function on these releases, and this is device code");
        if (!is_guess(trial, finding.symbol)) {
            trial.guards.blame_guard(finding);
            verdict.findings.push_back(std::move(finding));
        }
    }
}

} // namespace gpucompat
