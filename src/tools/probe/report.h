#pragma once

#include "tools/probe/setup.h"

#include <iosfwd>
#include <string>
#include <vector>

namespace gpucompat::probe {

struct ProbeResult {
    std::string id;
    Outcome outcome;
};

struct DeviceResult {
    Platform platform = Platform::cuda;
    Device device;
    std::vector<ProbeResult> probes;
};

/// Why a platform gave no device.
struct Problem {
    Platform platform = Platform::cuda;
    Outcome outcome;
};

struct Report {
    std::vector<Setup> setups; ///< The platforms that have devices.
    std::vector<DeviceResult> devices;
    std::vector<Problem> problems;
    Words unmet;     ///< A sentence for each required probe that did not pass on a device.
    Words unchecked; ///< A sentence for each of the user's questions that went unanswered.
};

/// 1 for a failure or an unmet requirement; else 3 if there is no device or something went unchecked; else 0.
int exit_status(const Report& report);

void write_text(std::ostream& out, const Report& report);
void write_json(std::ostream& out, const Report& report);

/// The ids of the catalog, each with its platforms and summary.
void write_catalog_text(std::ostream& out);
void write_catalog_json(std::ostream& out);

} // namespace gpucompat::probe
