#pragma once

#include "outputs/gate/settings.h"

namespace gpucompat {

inline constexpr std::string_view unused_ignore_rule = "gpucompat/unused-ignore";

/// One rule of a `gpucompat: ignore[rule, ...]` comment.
struct Ignore {
    Place place;            ///< Of the word "gpucompat".
    unsigned code_line = 0; ///< The line that it covers: its own if there is code on that, else the next with code.
    std::string rule;       ///< A pattern; empty if the comment names none.
    std::string source_line;

    friend std::strong_ordering operator<=>(const Ignore&, const Ignore&) = default;
};

/// The ignore comments in the files that `report` covers.
std::set<Ignore> read_ignores(const Report& report);

/// Takes out the findings that `ignores` cover, and returns the ignores that covered none.
std::vector<Ignore> apply_ignores(Report& report, const std::set<Ignore>& ignores);

/// The warning about an ignore that covers no finding on the report's targets.
Finding unused_ignore_finding(const Ignore& ignore, const Report& report);

/// Gives each finding the severity of the longest pattern that matches its rule, and takes out those that are off.
void apply_severities(Report& report, const Severities& severities);

/// Takes out what the project's comments and settings silence, and settles the report. Throws `Error`.
void drop_silenced(Report& report);

} // namespace gpucompat
