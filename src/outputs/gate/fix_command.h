#pragma once

#include "gpucompat/fix.h"
#include "outputs/report/outcome.h"

#include <ostream>

namespace gpucompat {

enum class FixOutput { patch, in_place };

/// Scans, fixes what the project has not silenced, and writes a summary to `log`. The verdict is that of a scan of
/// the tree as it then stands on disk. `own_gpus` names this machine's, as "sm_90". Throws `Error`.
Verdict run_fix(const ScanOptions& options, const FixOptions& fix_options, FixOutput output, std::ostream& out,
                std::ostream& log, const std::function<std::set<std::string>()>& own_gpus = {});

} // namespace gpucompat
