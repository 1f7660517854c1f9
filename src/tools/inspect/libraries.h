#pragma once

#include "knowledge/rules/history.h"
#include "machine/toolchain/machine.h"
#include "tools/binary/binary.h"
#include "tools/inspect/selection.h"

namespace gpucompat::inspect {

enum class Whereabouts {
    found,
    inspected, ///< It is among the files that were given, so the program that loads them is taken to find it.
    missing,
    not_sought, ///< The file is for another system or processor.
};

/// A library of CUDA, ROCm or PyTorch that a binary is linked with.
struct NeededLibrary {
    std::string name;
    std::optional<Release> oldest; ///< The first release that has this name, and all that is imported from it.
    std::string oldest_for;        ///< The symbol that decides that, if one does.
    std::optional<Need> driver;
    Whereabouts whereabouts = Whereabouts::missing;
    std::filesystem::path path;
    std::vector<std::string> missing_symbols; ///< Those that nothing exports that the loader would load.

    bool fails_here() const { return whereabouts == Whereabouts::missing || !missing_symbols.empty(); }
};

/// Whether rules/gpu-libraries.json knows a library of this file name.
bool is_gpu_library(std::string_view name);

/// Whether it is one that holds kernels for single GPUs, and picks among them as it runs.
bool chooses_its_kernels(std::string_view name);

/// Reads, and never loads, the libraries that it finds. `inspected` are the names of the other files that were given.
std::vector<NeededLibrary> needed_libraries(const binary::Binary& binary, const std::set<std::string>& inspected,
                                            const History& history, const Machine& machine);

} // namespace gpucompat::inspect
