#pragma once

#include "commands/compdb/unit.h"
#include "frontend/facts/facts.h"

namespace gpucompat {

enum class Meaning {
    other,
    missing_header,
    missing_name,
    missing_member,
    incomplete_type,
    call,
    redefinition,
    deprecated,
    refusal, ///< #error, #warning or static_assert.
};

/// What one of clang's messages says.
struct Diagnosis {
    Meaning meaning = Meaning::other;
    std::string name;
    std::string owner;        ///< The namespace or record that lacks `name`.
    std::string owner_behind; ///< What `owner` is a typedef of.
};

/// By rules/diagnostics.json.
Diagnosis diagnose(const Diagnostic& diagnostic);

enum class RealSeverity { none, warning, error };

/// What the unit's own compiler makes of what clang reports.
RealSeverity real_severity(const Diagnostic& diagnostic, const Unit& unit);

} // namespace gpucompat
