#include "base/model/report_names.h"

namespace gpucompat {

std::span<const std::string_view> names_of(Severity) {
    static constexpr std::string_view names[] = {"error", "warning", "note"};
    return names;
}

std::span<const std::string_view> names_of(Safety) {
    static constexpr std::string_view names[] = {"safe", "unsafe"};
    return names;
}

std::span<const std::string_view> names_of(FindingKind) {
    static constexpr std::string_view names[] = {
        "missing-name",    "missing-member", "signature", "type",    "header", "missing-include", "redefinition",
        "execution-space", "deprecated",     "flag",      "refused", "guard",  "behaviour",       "advisory"};
    static_assert(std::size(names) == static_cast<std::size_t>(FindingKind::advisory) + 1);
    return names;
}

std::span<const std::string_view> names_of(GuardFaultKind) {
    static constexpr std::string_view names[] = {"undefined-macro",     "conflicting-macro", "wrong-encoding",
                                                 "tested-apart",        "equality",          "threshold",
                                                 "narrower-declaration"};
    static_assert(std::size(names) == static_cast<std::size_t>(GuardFaultKind::narrower_declaration) + 1);
    return names;
}

std::span<const std::string_view> names_of(AssumptionKind /*unused*/) {
    static constexpr std::string_view names[] = {"switch", "missing-header", "predicted-header", "library", "build"};
    return names;
}

std::span<const std::string_view> names_of(Evidence) {
    static constexpr std::string_view names[] = {"parsed", "predicted"};
    return names;
}

std::span<const std::string_view> names_of(Status) {
    static constexpr std::string_view names[] = {"ok", "incomplete", "broken"};
    return names;
}

std::span<const std::string_view> names_of(UncheckedKind) {
    static constexpr std::string_view names[] = {"unexplained", "limit",         "input",
                                                 "no-code",     "unknown-build", "failed-build"};
    static_assert(std::size(names) == static_cast<std::size_t>(UncheckedKind::failed_build) + 1);
    return names;
}

} // namespace gpucompat
