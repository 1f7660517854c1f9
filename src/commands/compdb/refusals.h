#pragma once

#include "commands/compdb/unit.h"
#include "knowledge/rules/catalog.h"

#include <span>

namespace gpucompat {

// What a release refuses in a command is decided here alone, whether the command was run, listed or read.

/// A value that a release does not take.
struct Refusal {
    ValueKind kind = ValueKind::architecture;
    std::string value; ///< "compute_61", "c++20", "nvToolsExt".

    friend std::strong_ordering operator<=>(const Refusal&, const Refusal&) = default;
};

/// Nothing if the rules do not know the value.
std::optional<ReleaseSet> releases_taking(ValueKind kind, const std::string& name, const Catalog& catalog);

/// Whether a command of `compiler` that has the value fails with that release installed.
bool refuses(Release release, Compiler compiler, const FlagValue& value, const Catalog& catalog);

std::vector<Refusal> refusals_in(Compiler compiler, std::span<const FlagValue> values, Release release,
                                 const Catalog& catalog);

/// `sm_`, from a variable that the user is meant to set. No release is to blame for that.
inline bool is_left_blank(const FlagValue& value) {
    return value.kind == ValueKind::architecture && value.name.ends_with('_');
}

} // namespace gpucompat
