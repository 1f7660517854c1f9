#pragma once

#include "tools/probe/report.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace gpucompat::probe {

struct Request {
    std::optional<Platform> platform; ///< Empty for both.
    std::optional<int> device;        ///< Empty for all.
    std::filesystem::path sdk;
    bool is_quick = false;
    bool uses_rtc = true; ///< Whether kernels go through NVRTC or hiprtc where the toolkit has it.
    Words only;           ///< If not empty, replaces the probes that `is_quick` chooses.
    Words required;       ///< Run in any case.
    std::vector<Build> builds;
    std::optional<Words> driver_symbols;
    Words code_files;  ///< Fatbins, cubins, PTX, offload bundles or code objects to load.
    Seconds limit{20}; ///< For each probe. A compiler gets six times as long.
};

/// Runs the probes on every device, in worker processes. Throws `std::runtime_error` for a request that names a probe,
/// device or toolkit that does not exist.
Report run_probes(const Request& request);

} // namespace gpucompat::probe
