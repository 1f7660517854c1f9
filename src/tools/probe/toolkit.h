#pragma once

#include "tools/probe/platform.h"
#include "tools/probe/worker.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gpucompat::probe {

/// The user's CUDA or ROCm installation. Any part may be absent, and is then empty.
struct Toolkit {
    Platform platform = Platform::cuda;
    std::filesystem::path root = {};
    std::filesystem::path headers = {};
    std::filesystem::path compiler = {}; ///< nvcc or hipcc.
    std::string rtc = {};                ///< NVRTC or hiprtc, which is preferred for its speed.
    std::string runtime = {};            ///< libcudart or libamdhip64.
    Version version = {};
    Version runtime_version = {};        ///< Of libcudart.
    std::vector<int> architectures = {}; ///< The sm numbers that it compiles for, if it tells them.

    bool compiles() const { return !rtc.empty() || !compiler.empty(); }
    bool exists() const { return !headers.empty() || compiles() || !runtime.empty(); }
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Version, major, minor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Toolkit, platform, root, headers, compiler, rtc, runtime, version, runtime_version,
                                   architectures)

/// The toolkit at `root`. Looks at files only.
Toolkit toolkit_at(const std::filesystem::path& root, Platform platform);

/// The toolkit that holds `compiler`, if given; else the one that the environment or PATH names; else the one in the
/// usual place; else whatever libraries the dynamic loader finds.
Toolkit find_toolkit(Platform platform, const std::filesystem::path& compiler);

/// Asks the toolkit's own programs and libraries what they are. The data is the completed toolkit. Call it in a worker.
Message survey_toolkit(const Toolkit& toolkit);

/// The names that the toolkit's cuda.h gives to driver functions: `cuCtxCreate` to `cuCtxCreate_v4`.
std::map<std::string, std::string> renamed_driver_functions(const Toolkit& toolkit);

/// The file of the library `stem` ("libnvrtc") in `folder`, with or without a version in its name. Empty if none.
std::filesystem::path library_in(const std::filesystem::path& folder, const std::string& stem);

} // namespace gpucompat::probe
