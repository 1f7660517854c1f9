#pragma once

#include "doctor/doctor.h"
#include "doctor/machine.h"
#include "doctor/version.h"
#include "sdk/toolkit.h"

#include <nlohmann/json_fwd.hpp>

namespace gpucompat {

/// rules/toolchain.json
const nlohmann::json& toolchain_facts();

// The first four start no process.

/// The headers, the runtime library and the version files are of one release, as is the compiler if `compiler_says`.
Check check_versions(const Toolkit& toolkit, const Version& compiler_says);

/// PATH, CUDA_HOME, CPATH, LD_LIBRARY_PATH and their ROCm fellows point at this release, and the system's include
/// folders hold no other.
std::vector<Check> check_environment(const Toolkit& toolkit, const Machine& machine);

/// The stub libcuda is not where the loader looks.
Check check_stubs(const Machine& machine);

/// ROCm's .info/version can be read, and agrees with the headers.
Check check_rocm_version(const Toolkit& toolkit);

/// The driver's verdict on a CUDA release. It asks nvidia-smi only if no file tells.
Check check_driver(Release release, const Machine& machine);

/// The toolkit's own nvcc or hipcc.
std::optional<std::filesystem::path> compiler_of(const Toolkit& toolkit);

/// Runs it for its release.
Version version_of_compiler(const std::filesystem::path& compiler);

/// The host compiler and C library suit the toolkit, and a tiny file compiles. `nvcc` is what may be run, and
/// `named_host` the -ccbin of the project's commands, if any.
std::vector<Check> check_cuda_compilers(const Toolkit& toolkit, const std::optional<std::filesystem::path>& nvcc,
                                        const std::string& named_host, const Machine& machine);

/// A tiny file compiles.
Check check_hipcc(const std::filesystem::path& hipcc);

} // namespace gpucompat
