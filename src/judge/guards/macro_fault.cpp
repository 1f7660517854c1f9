#include "judge/guards/macro_fault.h"

#include "judge/guards/version_test.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// Whether the number is some other release in the macro's encoding, rather than one in an encoding of the project's.
bool conflicts(const VersionMacro& macro, long long value, const Context& context) {
    return macro.family == context.release.family && macro.per_major > 0 && !agrees(macro, value, context.release) &&
           std::ranges::any_of(context.rules.catalog.releases(macro.family),
                               [&](Release release) { return agrees(macro, value, release); });
}

std::optional<MacroFault> fault_in(Scenarios& scenarios, const Decision& decision, const MacroUse& use) {
    const Context& context = scenarios.context();
    const std::string_view name = use.name.text;
    const auto [family, header] = scenarios.home_of(name);
    const VersionMacro* const known = context.rules.catalog.version_macro(name);
    if (platform_of(family) != platform_of(context.release.family)) {
        return std::nullopt;
    }
    MacroFault fault = {.macro = name, .decision = &decision};
    fault.site = use.name.file != nullptr ? TokenRef{use.name.file, use.name.index} : first_token_of(decision.line);
    fault.source = known != nullptr ? known->source : MacroSource::header;
    if (use.macro == nullptr) {
        fault.header = fault.source == MacroSource::header ? header : "";
        // A macro that this release's headers lack is rightly undefined.
        const bool is_due = known != nullptr
                                ? known->source != MacroSource::compiler || reads_as_zero(decision, name)
                                : context.rules.history.presence(name, context.release) == Presence::present;
        return is_due ? std::optional(fault) : std::nullopt;
    }
    fault.kind = GuardFaultKind::conflicting_macro;
    fault.value = scenarios.parsed().value_of(name, decision.time);
    const bool is_from_header = scenarios.parsed().binding(name, decision.time)->origin == MacroOrigin::header;
    return known != nullptr && fault.value && !is_from_header && conflicts(*known, *fault.value, context)
               ? std::optional(fault)
               : std::nullopt;
}

} // namespace

std::vector<MacroFault> macro_faults(Scenarios& scenarios) {
    std::vector<MacroFault> faults;
    for (const Decision& decision : scenarios.parsed().decisions()) {
        std::set<std::string_view> seen;
        for (const MacroUse& use : decision.expansion.uses) {
            if (scenarios.is_version_macro(use.name.text) && seen.insert(use.name.text).second) {
                if (std::optional<MacroFault> fault = fault_in(scenarios, decision, use)) {
                    faults.push_back(std::move(*fault));
                }
            }
        }
    }
    return faults;
}

std::string reason_for(const MacroFault& fault) {
    const std::string test = fault.decision->line.text();
    if (fault.kind == GuardFaultKind::conflicting_macro) {
        return fmt::format("{} is defined as {}, which is not the headers' version, and `{}` goes by that", fault.macro,
                           *fault.value, test);
    }
    return fmt::format("{} is not defined, so `{}` {}", fault.macro, test,
                       reads_as_zero(*fault.decision, fault.macro) ? "reads it as 0" : "ignores the release");
}

std::string advice_for(const MacroFault& fault) {
    if (fault.kind == GuardFaultKind::conflicting_macro) {
        return fault.source == MacroSource::build
                   ? fmt::format("have the build take {} from the toolkit that it compiles with; `gpucompat doctor` "
                                 "compares the two",
                                 fault.macro)
                   : fmt::format("leave {} to the toolkit, which defines it", fault.macro);
    }
    if (fault.source == MacroSource::build) {
        return fmt::format("no header that this file includes defines {}, so the build must; `gpucompat doctor` "
                           "checks that it can",
                           fault.macro);
    }
    if (fault.source == MacroSource::compiler) {
        return fmt::format("only the GPU compiler defines {}; in host code, test a version macro from a header",
                           fault.macro);
    }
    return fault.header.empty()
               ? fmt::format("include the header that defines {} before the test", fault.macro)
               : fmt::format("include <{}>, which defines {}, before the test", fault.header, fault.macro);
}

GuardFault fault_of(const MacroFault& fault, const UnitText& text) {
    return {fault.kind, std::string(fault.macro), text.place_of(fault.site), std::string(fault.site.spelling())};
}

} // namespace gpucompat
