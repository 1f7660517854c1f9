#pragma once

#include "base/syntax/sources.h"
#include "frontend/facts/facts.h"
#include "gpucompat/report.h"
#include "knowledge/rules/rules.h"

namespace gpucompat {

/// One parse of one unit, with all that is needed to judge it.
struct Context {
    const Facts& facts;
    Release release; ///< The release whose headers, real or generated, were parsed.
    const Rules& rules;
    Sources& sources;
    std::filesystem::path root;

    /// Whether the byte is in a file of the project's that was read, and the preprocessor did not skip it.
    bool is_active(const std::string& file, std::size_t offset) const;

    Place place_of(const std::string& file, std::size_t offset) const;

    /// An error on `release` at the token there, with its place, length and source line, and the rule of its kind.
    Finding finding_at(const std::string& file, std::size_t offset, FindingKind kind) const;
};

} // namespace gpucompat
