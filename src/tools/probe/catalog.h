#pragma once

#include "tools/probe/setup.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpucompat::probe {

class Gpu;

/// Where a probe's device code comes from.
enum class Code {
    none,    ///< It runs none, or only the built-in PTX.
    any,     ///< The affine kernel, from the toolkit if there is one.
    toolkit, ///< Its `kernel`, from the toolkit.
    ptx,     ///< The affine kernel as the toolkit's PTX.
    plain,   ///< The affine kernel for an AMD processor, without the features of the device's target id.
    project, ///< The affine kernel, as each of the project's builds compiles it.
};

/// When a probe runs, unless it is asked for by name.
enum class When { always, unless_quick, with_builds, with_scan_report, with_code };

/// What must be there for a feature to exist.
struct Needs {
    int sm = 0;
    Version driver = {};
    Version toolkit = {};
};

struct Probe {
    std::string id;
    std::optional<Platform> platform; ///< Empty for both.
    std::string summary;
    Outcome (*run)(Gpu&) = nullptr;
    Code code = Code::any;
    Needs needs = {};
    When when = When::unless_quick;
    std::string kernel = "affine";
    Outcome (*judge)(const Setup&) = nullptr; ///< Instead of `run`, for one that needs no open device.
};

/// Every probe, in the order in which they run. An id may have one entry for each platform.
const std::vector<Probe>& catalog();

/// The outcome of a probe that is settled without opening the device.
std::optional<Outcome> settled(const Probe& probe, const Setup& setup, const Device& device);

/// What must be compiled before a probe runs.
std::set<Compilation> compilations_for(const Probe& probe, const Setup& setup, const Device& device);

/// The compilations of `Code::ptx` and `Code::plain`.
Compilation ptx_compilation(const Setup& setup, const Device& device);
Compilation plain_compilation(const Setup& setup, const Device& device);

// The parts of the catalog, one for each file in probes/.
std::vector<Probe> launch_probes();
std::vector<Probe> entry_point_probes();
std::vector<Probe> graph_probes();
std::vector<Probe> memory_probes();
std::vector<Probe> feature_probes();
std::vector<Probe> project_probes();

} // namespace gpucompat::probe
