#pragma once

#include "tools/inspect/inputs.h"

namespace gpucompat::inspect {

enum class Support { native, compiled, partly, none, unknown };

/// Code that does not run on a device, or that could not be judged.
struct LeftBehind {
    const Input* input = nullptr;
    const binary::Container* container = nullptr; ///< Null if it is all of the file.
    Selection selection;
    std::string fault; ///< What is wrong with all of the file, where no driver would mend it.
};

struct Judgement {
    Device device;
    Support support = Support::unknown;
    std::optional<Release> oldest; ///< The oldest driver with which it all runs; for AMD, the oldest ROCm.
    std::string driver_fault;      ///< Why the GPU and the driver do not go together, if they do not.
    std::vector<LeftBehind> left;
    std::map<const Input*, std::size_t> unlisted; ///< How many more containers of a file have nothing that it runs.
    std::vector<LeftBehind> optional;             ///< The containers that are for other GPUs, and do not count.
    /// The containers that the device would load by themselves, or fail to.
    std::vector<std::pair<const Input*, const binary::Container*>> loaded;
};

/// Judges each container. `left` gets at most `listed` of each file, since it takes unpacking one to know that it has
/// kernels. Throws `Error` on a damaged one.
Judgement judge(const Inputs& inputs, const Device& device, const Catalog& catalog, std::size_t listed);

} // namespace gpucompat::inspect
