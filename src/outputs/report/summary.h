#pragma once

#include "base/syntax/text.h"
#include "outputs/report/outcome.h"

#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

// What the formats have in common. Text is raw unless it is called printable, and pointers lead into the outcome.

struct Cell {
    Target target;
    std::size_t errors = 0;
    std::size_t baselined_errors = 0;

    bool breaks() const { return errors + baselined_errors > 0; }
};

/// The errors on the release just outside a range that works.
struct RangeEnd {
    std::string title; ///< "CUDA 11.8 is the upper end; 12.0 breaks at"
    std::vector<const Finding*> errors;
};

struct FamilySummary {
    Family family = Family::cuda;
    std::vector<Cell> cells;
    std::string verdict; ///< "builds on 11.2-11.8"
    std::vector<RangeEnd> ends;
};

std::vector<const Finding*> errors_on(const std::vector<Finding>& findings, Release release);

std::vector<FamilySummary> summarise(const Outcome& outcome);

/// "ok", the number of errors, that number in brackets if all are in the baseline, or "?" if incomplete.
std::string label_of(const Cell& cell);

/// The same, with a "~" before it if the release is predicted.
inline std::string marked_label(const Cell& cell) {
    return (cell.target.evidence == Evidence::predicted ? "~" : "") + label_of(cell);
}

/// What the marks of `label_of` in this summary mean, and the "~" of a predicted release. It may be empty.
std::string legend_of(const std::vector<FamilySummary>& families);

/// "2 errors, 1 warning; 14 files checked"
std::string totals_of(const Outcome& outcome);

/// "CUDA 11.2-11.8, 12.4 and ROCm 6.0".
std::string describe_targets(const ReleaseSet& releases);

/// The findings in order, those that share a cause together at the place of the first.
std::vector<std::vector<const Finding*>> group_by_cause(const std::vector<Finding>& findings);

struct UncheckedGroup {
    std::string reason;
    ReleaseSet targets;
    std::vector<std::string> files;
};

/// The unchecked files by reason and targets, the largest group first.
std::vector<UncheckedGroup> group_unchecked(const Report& report);

/// The message, the targets, the details and the notes as printable lines, for a format with one field for them all.
std::string full_message(const Finding& finding);
/// The reason and the targets as one printable line.
std::string full_message(const Unchecked& unchecked);

/// What the verdict takes for granted, as a printable line for each kind of thing.
std::vector<std::string> describe_assumptions(const Report& report, std::size_t most_names);

/// "src/a.c:10"
std::string file_and_line(const Place& place);

} // namespace gpucompat
