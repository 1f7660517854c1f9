#pragma once

#include "tools/doctor/doctor.h"

namespace gpucompat {

/// The driver's verdict on a CUDA release. It asks nvidia-smi only if no file tells.
Check check_driver(Release release, const Machine& machine);

/// The stub libcuda is not where the loader looks.
Check check_stubs(const Machine& machine);

/// Runs it for its release.
Version version_of_compiler(const std::filesystem::path& compiler);

/// The host compiler and C library suit the toolkit, and a tiny file compiles. `nvcc` is what may be run, and
/// `named_host` the -ccbin of the project's commands, if any.
std::vector<Check> check_cuda_compilers(const Toolkit& toolkit, const std::optional<std::filesystem::path>& nvcc,
                                        const std::string& named_host, const Machine& machine);

/// A tiny file compiles.
Check check_hipcc(const std::filesystem::path& hipcc);

} // namespace gpucompat
