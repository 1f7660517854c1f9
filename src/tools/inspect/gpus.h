#pragma once

#include "knowledge/rules/catalog.h"

namespace gpucompat::inspect {

/// A row of rules/gpus.json, or a GPU that is only known by its target.
struct Gpu {
    Family family = Family::cuda;
    std::string title;                 ///< "H100, H200". It may be empty.
    std::string processor;             ///< "sm_90", "gfx90a".
    int sm = 0;                        ///< 0 for AMD.
    std::vector<std::string> features; ///< Those that were asked for: "xnack+".
    std::string also;                  ///< Another target whose code it runs.
    bool is_shown = false;             ///< In a grid, without being asked for.
    bool is_jetson = false;
    std::optional<Release> takes_other_cubins; ///< For a Jetson: the driver from which it does.
    std::optional<Release> last_driver;

    /// "gfx90a:xnack+"
    std::string target() const;
    /// "H100 (sm_90)", or `code` alone if it has no title.
    std::string titled(const std::string& code) const;
    /// Whether it is set up as code with this feature needs.
    bool has_feature(std::string_view feature) const;
};

const std::vector<Gpu>& known_gpus();

/// Reads "sm_90", "9.0", "gfx90a:xnack+" or a product's name. Throws `Error`.
Gpu parse_gpu(std::string_view text);

/// By a product's name alone: "GeForce RTX 5090".
std::optional<Gpu> gpu_of_product(std::string_view text);

/// An NVIDIA driver goes by the CUDA release that it is for. This reads "580.65" or "13.0". Throws `Error`.
Release parse_driver(std::string_view text);

/// "580 (CUDA 13.0)"
std::string driver_title(Release driver);

/// The first driver that compiles PTX of this version. Nothing if that is newer than all that are known.
std::optional<Release> first_driver_for_ptx(int version);
Release newest_driver_of_known_ptx();
Release first_driver_for_zstd();

/// Whether nvcc added the kernel from its own runtime.
bool is_runtime_kernel(std::string_view symbol);

} // namespace gpucompat::inspect
