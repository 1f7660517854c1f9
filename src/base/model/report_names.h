#pragma once

#include "gpucompat/error.h"
#include "gpucompat/report.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace gpucompat {

// How reports and settings spell each enumerator, in the order of its enumeration.
std::span<const std::string_view> names_of(Severity);
std::span<const std::string_view> names_of(Safety);
std::span<const std::string_view> names_of(FindingKind);
std::span<const std::string_view> names_of(GuardFaultKind);
std::span<const std::string_view> names_of(AssumptionKind);
std::span<const std::string_view> names_of(Evidence);
std::span<const std::string_view> names_of(Status);
std::span<const std::string_view> names_of(UncheckedKind);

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
