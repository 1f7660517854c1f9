#pragma once

#include "base/syntax/sources.h"
#include "commands/compdb/build_command.h"
#include "knowledge/rules/rules.h"

namespace gpucompat {

/// What does not link on `release` when these sources go into programs: kernels with no C++ library beside them, and
/// functions of the toolkit's that a source declares for itself. The project's `root` is for the findings' places.
std::vector<Finding> judge_links(const std::vector<BuildSource>& linked, Release release, const Rules& rules,
                                 Sources& sources, const std::filesystem::path& root);

} // namespace gpucompat
