#pragma once

#include "base/io/json.h"
#include "gpucompat/release.h"

namespace gpucompat {

/// A way to turn on a build's GPU code. Both texts are for a shell.
struct FoundSwitch {
    std::string arguments;
    std::string setting;   ///< Of an environment variable.
    bool is_plain = false; ///< Its name can mean little else, as with USE_CUDA.
};

/// The few likeliest switches that these build files test or declare, and then all of them together. `system` is an
/// entry of rules/stand-in/build-systems.json.
std::vector<FoundSwitch> switches_in(const std::vector<std::filesystem::path>& files, const Json& system,
                                     Family platform);

/// The few CMake presets for Linux in these files that are likeliest to build for the platform.
std::vector<FoundSwitch> presets_in(const std::vector<std::filesystem::path>& files, Family platform);

/// Whether a name such as "with-cuda" or "linux-hip-release" has a word for the platform or for a GPU.
bool names_platform(std::string name, Family platform);

/// The lines that are short enough for a regular expression. None if the file cannot be read.
std::vector<std::string> short_lines_of(const std::filesystem::path& file);

const Json& build_system_facts();

} // namespace gpucompat
