#pragma once

#include "tools/probe/compile.h"
#include "tools/probe/driver.h"
#include "tools/probe/project.h"
#include "tools/probe/toolkit.h"

#include <optional>
#include <string>
#include <vector>

namespace gpucompat::probe {

/// How well a driver serves programs built with a toolkit.
enum class Compatibility {
    full,
    minor_compatible, ///< Native code runs, but newer PTX and newer entry points do not.
    unsupported,
};

std::string name_of(Compatibility verdict);

/// One platform on this machine, and what the user's project asks of it.
struct Setup {
    Platform platform = Platform::cuda;
    Toolkit toolkit;
    Driver driver;
    std::vector<Build> builds;
    Words driver_symbols;
    Words code_files;

    /// The release that programs built here need of the driver. Not known without a toolkit.
    Version needed_version() const;

    /// Empty without a toolkit.
    std::optional<Compatibility> verdict() const;

    /// The newest architecture of the toolkit whose code can run on `device`; 0 if it has none.
    int best_sm(const Device& device) const;

    /// Compiles `kernel` to native code for `device`, or to PTX if the toolkit is older than the device.
    Compilation compilation(const Device& device, const std::string& kernel) const;

    /// Compiles `kernel` to `output` for one architecture, in the toolkit's spelling.
    Compilation compilation(const std::string& architecture, const std::string& kernel, Output output) const;

    /// Compiles the affine kernel as `build` would. Its compiler is empty if it is not on this machine.
    Compilation compilation(const Build& build) const;
};

} // namespace gpucompat::probe
