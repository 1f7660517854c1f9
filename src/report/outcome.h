#pragma once

#include "gpucompat/report.h"

#include <cstddef>
#include <vector>

namespace gpucompat {

/// What the formats show: a settled report, and what the project's policy took out of it.
struct Outcome {
    Report report;
    std::vector<Finding> baselined;     ///< Accepted by the baseline. They do not fail the scan, and still break.
    std::size_t silenced = 0;           ///< How many findings ignore comments and settings took out.
    Severity fail_on = Severity::error; ///< The mildest finding that fails the scan.
};

} // namespace gpucompat
