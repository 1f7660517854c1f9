#pragma once

#include "gpucompat/report.h"
#include "machine/sdk/toolkit.h"
#include "machine/toolchain/machine.h"
#include "machine/toolchain/version.h"
#include <nlohmann/json_fwd.hpp>

namespace gpucompat {

enum class Health { ok, warning, error };

struct Check {
    std::string id; ///< Which kind of check. Several may share one.
    Health health = Health::ok;
    std::string message; ///< What was found, and what is needed.
    std::string advice;  ///< The command or edit that mends it.
    std::optional<Place> place;
};

/// rules/toolchain.json
const nlohmann::json& toolchain_facts();

// None of these starts a process.

/// The headers, the runtime library and the version files are of one release, as is the compiler if `compiler_says`.
Check check_versions(const Toolkit& toolkit, const Version& compiler_says);

/// PATH, CUDA_HOME, CPATH, LD_LIBRARY_PATH and their ROCm fellows point at this release, and the system's include
/// folders hold no other.
std::vector<Check> check_environment(const Toolkit& toolkit, const Machine& machine);

/// ROCm's .info/version can be read, and agrees with the headers.
Check check_rocm_version(const Toolkit& toolkit);

/// The toolkit's own nvcc or hipcc.
std::optional<std::filesystem::path> compiler_of(const Toolkit& toolkit);

} // namespace gpucompat
