#pragma once

#include "gpucompat/error.h"
#include "gpucompat/report.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace gpucompat {

// How reports and settings spell each enumerator, in the order of its enumeration.

inline std::span<const std::string_view> names_of(Severity) {
    static constexpr std::string_view names[] = {"error", "warning", "note"};
    return names;
}

inline std::span<const std::string_view> names_of(Safety) {
    static constexpr std::string_view names[] = {"safe", "unsafe"};
    return names;
}

inline std::span<const std::string_view> names_of(FindingKind) {
    static constexpr std::string_view names[] = {
        "missing-name",    "missing-member", "signature", "type",    "header", "missing-include", "redefinition",
        "execution-space", "deprecated",     "flag",      "refused", "guard",  "behaviour",       "advisory"};
    static_assert(std::size(names) == static_cast<std::size_t>(FindingKind::advisory) + 1);
    return names;
}

inline std::span<const std::string_view> names_of(GuardFaultKind) {
    static constexpr std::string_view names[] = {"undefined-macro",     "conflicting-macro", "wrong-encoding",
                                                 "tested-apart",        "equality",          "threshold",
                                                 "narrower-declaration"};
    static_assert(std::size(names) == static_cast<std::size_t>(GuardFaultKind::narrower_declaration) + 1);
    return names;
}

inline std::span<const std::string_view> names_of(AssumptionKind) {
    static constexpr std::string_view names[] = {"switch", "missing-header", "predicted-header", "library", "build"};
    return names;
}

inline std::span<const std::string_view> names_of(Evidence) {
    static constexpr std::string_view names[] = {"parsed", "predicted"};
    return names;
}

inline std::span<const std::string_view> names_of(Status) {
    static constexpr std::string_view names[] = {"ok", "incomplete", "broken"};
    return names;
}

inline std::span<const std::string_view> names_of(UncheckedKind) {
    static constexpr std::string_view names[] = {"unexplained", "limit",         "input",
                                                 "no-code",     "unknown-build", "failed-build"};
    static_assert(std::size(names) == static_cast<std::size_t>(UncheckedKind::failed_build) + 1);
    return names;
}

template <typename Enum>
std::string name_of(Enum value) {
    return std::string(names_of(value)[static_cast<std::size_t>(value)]);
}

/// The reverse of `name_of`. Throws `Error`.
template <typename Enum>
Enum value_named(const std::string& name) {
    const std::span<const std::string_view> names = names_of(Enum{});
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw Error("found '" + name + "' where a value such as '" + std::string(names.front()) + "' is needed");
    }
    return static_cast<Enum>(found - names.begin());
}

} // namespace gpucompat
