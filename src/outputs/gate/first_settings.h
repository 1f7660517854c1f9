#pragma once

#include "gpucompat/scan.h"

namespace gpucompat {

/// "cuda@all,rocm@all": every release of the families whose toolkits `report` used.
std::string all_targets_like(const Report& report);

struct FirstSettings {
    std::string text;    ///< For .gpucompat.json. Empty if the project builds on no target.
    std::string summary; ///< For the user: what was chosen, and why the rest was left out.
};

/// Settings whose targets are those on which `report` is ok. They keep the flags and exclusions of `options`.
FirstSettings first_settings(const Report& report, const ScanOptions& options = {});

} // namespace gpucompat
