// What is wrong with uses that clang accepts: deprecations, and calls on the wrong side.
#include "base/syntax/text.h"
#include "judge/analysis/findings.h"
#include "knowledge/rules/history.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

std::optional<Finding> deprecation(const UnitParse& parsed, const Diagnostic& diagnostic) {
    const Context& context = parsed.context;
    const std::optional<TokenRef> site =
        diagnostic.meaning == Meaning::deprecated ? site_at(context, diagnostic.at) : std::nullopt;
    if (!site || std::ranges::count(diagnostic.notes, Owner::sdk,
                                    [](const DiagnosticNote& note) { return note.at.owner; }) == 0) {
        return std::nullopt;
    }
    const SdkEntity* const entity = noted_entity(diagnostic);
    const std::string& name = diagnostic.name;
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
    if (parsed.evidence == Evidence::predicted && !deprecated.contains(context.release)) {
        return std::nullopt;
    }
    finding.is_on_device = diagnostic.is_on_device;
    finding.severity = diagnostic.is_error ? Severity::error : Severity::warning;
    finding.message = finding.symbol + " is deprecated" +
                      (deprecated.empty() ? "" : " since " + title_of(*deprecated.begin())) +
                      (diagnostic.is_error ? ", and the build makes that an error" : "");
    if (!diagnostic.reason.empty()) {
        finding.details.push_back(diagnostic.reason);
    }
    return finding;
}

/// Other flags than these may mark one of the two functions for both sides.
void judge_own_call(const UnitParse& parsed, const SideFault& call, TokenRef site, Judgement& judgement) {
    const Context& context = parsed.context;
    Finding finding = finding_on(context, {.at = call.use.at}, site, FindingKind::execution_space, call.use.name);
    finding.message = describe_side_fault(call);
    if (judgement.trust == Trust::full ||
        (call.crossing < Crossing::variable && !is_in_skipped_code(context, "__device__"))) {
        judgement.findings.push_back(std::move(finding));
    } else {
        judgement.unchecked.emplace(
            fmt::format("{}:{} does not parse: {}", finding.place.file, finding.place.line, finding.message),
            UncheckedKind::unexplained);
    }
}

} // namespace

std::string describe_side_fault(const SideFault& call) {
    const bool is_device = call.caller == Side::device;
    const std::string_view what = call.crossing == Crossing::variable    ? "uses the host variable"
                                  : call.crossing >= Crossing::construct ? "cannot use"
                                  : is_device                            ? "calls the host function"
                                                                         : "calls the __device__ function";
    return fmt::format("{} code {} {}{}", is_device ? "device" : "host", what, call.use.name,
                       call.crossing == Crossing::constexpr_call ? ", which needs --expt-relaxed-constexpr"
                       : call.crossing == Crossing::launch       ? " without -rdc=true"
                                                                 : "");
}

void judge_deprecations(const UnitParse& parsed, Judgement& judgement) {
    for (const Diagnostic& diagnostic : parsed.context.facts.diagnostics) {
        if (std::optional<Finding> finding = deprecation(parsed, diagnostic)) {
            judgement.findings.push_back(std::move(*finding));
        }
    }
}

void judge_sides(const UnitParse& parsed, Judgement& judgement) {
    const Context& context = parsed.context;
    if (judgement.trust == Trust::partial || parsed.role == Role::lone_header) {
        return;
    }
    for (const SideFault& call : context.facts.side_faults) {
        const std::optional<TokenRef> site = site_at(context, call.use.at);
        const std::vector<const HistoryHeader*> header =
            context.rules.history.find_header(context.release.family, call.use.header);
        // Each side's functions are compiled in its own pass.
        if (!site || (call.caller == Side::host) != parsed.architecture.empty() || !call.is_compiled) {
            continue;
        }
        if (call.use.header.empty()) {
            judge_own_call(parsed, call, *site, judgement);
        }
        // A library of templates picks its side itself.
        if (header.empty() || !header.front()->is_generated) {
            continue;
        }
        Finding finding = finding_on(context, {.at = call.use.at}, *site, FindingKind::execution_space, call.use.name);
        finding.message =
            finding.symbol + (call.caller == Side::host
                                  ? " is only a __device__ function on these releases, and this is host code"
                                  : " is only a __host__ function on these releases, and this is device code");
        if (!is_guess(parsed, finding.symbol)) {
            parsed.guards.blame_guard(finding);
            judgement.findings.push_back(std::move(finding));
        }
    }
}

} // namespace gpucompat
