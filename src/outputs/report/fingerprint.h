#pragma once

#include "gpucompat/report.h"

namespace gpucompat {

/// The finding's line without blanks and without what is not ASCII, so that neither a new indent nor another
/// encoding changes it. Empty for a finding that is about the file and not a line of it.
std::string code_of(const Finding& finding);

/// One for each finding, no two alike. They stay the same when lines move.
std::vector<std::string> fingerprints_of(const std::vector<Finding>& findings);

} // namespace gpucompat
