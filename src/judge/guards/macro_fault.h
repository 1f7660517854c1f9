#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// A version macro of the parse's platform that a condition finds undefined, or defined against the headers.
struct MacroFault {
    GuardFaultKind kind = GuardFaultKind::undefined_macro;
    std::string_view macro;
    const Decision* decision = nullptr;
    TokenRef site;                  ///< Where the project spells it, or else the condition.
    std::optional<long long> value; ///< For a conflict.
    MacroSource source = MacroSource::header;
    std::string header; ///< The header that defines it, where including that is the remedy.
};

/// One for each such macro and decision. A compiler's macro counts only where it is read as 0, since host code is
/// right to find it undefined.
std::vector<MacroFault> macro_faults(Scenarios& scenarios);

/// "ROCM_VERSION is not defined, so `#if ROCM_VERSION < 50500` reads it as 0"
std::string reason_for(const MacroFault& fault);

std::string advice_for(const MacroFault& fault);

GuardFault fault_of(const MacroFault& fault, const UnitText& text);

} // namespace gpucompat
