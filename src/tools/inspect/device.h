#pragma once

#include "tools/inspect/judge.h"

// All that touches a driver is left to gpucompat-probe.
namespace gpucompat::inspect {

struct LocalDevice {
    Device device;
    int index = 0;
};

/// This machine's GPUs; none if it has no driver.
std::vector<LocalDevice> local_devices();

/// This machine's NVIDIA driver, by the name of its library where that tells.
std::optional<Release> local_driver(const Machine& machine);

/// What a real device made of the code.
struct Trial {
    std::string target;
    std::optional<bool> is_loaded; ///< Nothing if it could not be tried.
    std::string message;
};

/// Has the device load the containers that count, and launches nothing.
Trial try_on_device(const Judgement& judgement, int index);

} // namespace gpucompat::inspect
