#pragma once

#include "tools/binary/binary.h"
#include "tools/inspect/gpus.h"

namespace gpucompat::inspect {

/// A GPU with its NVIDIA driver. With none given, the driver is taken to be as new as is needed.
struct Device {
    Gpu gpu;
    std::optional<Release> driver;
};

/// A driver that something takes, and what that is: "PTX 9.2".
struct Need {
    Release driver;
    std::string reason;
};

/// Keeps the need of the newer driver.
void raise(std::optional<Need>& need, const std::optional<Need>& other);

/// Who turns a container into a module.
enum class Loader {
    any,         ///< The driver, or a linker or library that takes link-time code too.
    driver_link, ///< The driver's own linker, which joins relocatable code where no linked image fits.
};

enum class Way { native, compiled, no_image, refused, unknown };

/// What a device makes of one container.
struct Selection {
    Way way = Way::no_image;
    std::optional<Need> need;
    bool is_ptx = false;

    bool runs() const { return way == Way::native || way == Way::compiled; }
};

/// Chooses as the driver does: machine code before PTX, the nearest architecture, and no second try.
Selection select_image(const binary::Container& container, const binary::Binary& binary, const Device& device,
                       Loader loader);

/// Whether all its images are for newer GPUs, or have a suffix. A program asks the GPU before it launches such code.
bool is_for_other_gpus(const binary::Container& container, const Gpu& gpu);

} // namespace gpucompat::inspect
