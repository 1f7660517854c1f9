#pragma once

#include "tools/binary/collect.h"
#include "tools/inspect/libraries.h"

namespace gpucompat::inspect {

/// A binary with GPU code or GPU libraries; or the files of a folder that each hold code for one architecture.
struct Input {
    binary::Binary binary;
    std::vector<NeededLibrary> libraries;
    bool chooses = false; ///< It picks its containers by the GPU, so that some are meant to be left.

    /// The symbols of a container's kernels; nothing if they cannot be read. It unpacks an image the first time, and
    /// throws `Error` if that is damaged.
    const std::optional<std::vector<std::string>>& kernels(const binary::Container& container) const;
    /// Whether it may have any of its own.
    bool has_kernels(const binary::Container& container) const;
    /// Its place in the file, from 1.
    std::ptrdiff_t number_of(const binary::Container& container) const {
        return &container - binary.containers.data() + 1;
    }

    mutable std::map<const binary::Container*, std::optional<std::vector<std::string>>> opened;
};

struct Inputs {
    std::vector<Input> files;
    std::vector<binary::Unreadable> unreadable;
};

/// Throws `Error` if one of the paths itself cannot be read.
Inputs read_inputs(const std::vector<std::filesystem::path>& paths, const History& history, const Machine& machine);

} // namespace gpucompat::inspect
