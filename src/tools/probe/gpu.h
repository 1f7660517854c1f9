#pragma once

#include "tools/probe/common_api.h"
#include "tools/probe/setup.h"
#include "tools/probe/values.h"

#include <functional>
#include <string>
#include <vector>

namespace gpucompat::probe {

/// An open device, as a probe sees it. It exists only in a worker. Every member throws `Stop` when a call fails, and
/// what the members make is released when the probe ends.
class Gpu {
public:
    Gpu(const Setup& machine, const Device& target, const Images& images);

    /// Runs one probe and releases what it made. After a failure the device may be unusable in this process.
    Outcome run(Outcome (*probe)(Gpu&));

    /// Has `release` run when the probe ends, before those that were given earlier.
    void defer(std::function<void()> release) { releases_.push_back(std::move(release)); }

    /// Defers `release(made)`, and returns `made`.
    Handle own(Handle made, Entry<int(Handle)> release);

    int attribute(int id) const { return driver.get(api.get_attribute, id, handle); }

    /// Ends the probe as `unsupported` unless the attribute claims `feature`. A later failure mentions the claim.
    void require_attribute(int id, const std::string& feature);

    /// The code that `compilation` made. If it made none, ends the probe with its outcome.
    const std::string& image(const Compilation& compilation) const;

    /// A module of PTX, a cubin, a fat binary or an AMD code object, for the caller to unload.
    Handle load_module(const std::string& image) const;

    /// The function `name` in such an image.
    Handle load(const std::string& image, const std::string& name);
    Handle load(const Compilation& compilation) { return load(image(compilation), compilation.kernel); }

    /// The affine kernel, from the toolkit or else from the built-in PTX. Ends the probe as `skipped` if neither loads.
    Handle affine();

    /// A kernel of kernels/, from the toolkit. Ends the probe as `skipped` if the toolkit compiles nothing at all.
    Handle kernel(const std::string& name);

    Handle stream();

    /// Device memory that holds `seeds()`.
    Handle buffer();

    void seed(Handle data) const;
    void synchronize() const;

    /// Waits for the device, then compares.
    void expect(Handle data, const Values& expected) const;

    /// Starts one thread a value in `blocks` blocks, with no wait. A kernel that takes no factor ignores it.
    void launch(Handle function, Handle data, unsigned factor, Handle stream = nullptr, unsigned blocks = 2) const;

    /// Runs an affine kernel on fresh memory and checks its result.
    void prove(Handle affine_kernel);

    const Setup& setup;
    const Device& device;
    const CommonApi api;
    const Library driver;
    int handle = 0;           ///< The device as the driver's calls take it.
    Handle context = nullptr; ///< CUDA only.

private:
    const Images& images_;
    std::vector<std::function<void()>> releases_;
    std::string claim_;
};

/// kernels/affine.ptx.
std::string built_in_ptx();

} // namespace gpucompat::probe
