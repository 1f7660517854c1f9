#pragma once

#include "commands/project/project.h"
#include "tools/doctor/checks.h"

namespace gpucompat {

struct HostCompiler {
    Compiler kind = Compiler::gcc;
    Version version;
    Version glibc; ///< That of its own headers, which under conda is not the system's.

    std::string title() const; ///< "GCC 12.2.0"
};

/// Has `command`, which is a compiler or an nvcc with its flags, preprocess a few lines in `scratch`.
std::optional<HostCompiler> identify_host_compiler(std::vector<std::string> command,
                                                   const std::filesystem::path& scratch);

/// The C++ compilers on PATH and in the usual side places, GCC first and newer first.
std::vector<std::filesystem::path> installed_host_compilers(const Toolkit& toolkit, const Machine& machine);

/// The newest major version that the toolkit takes, from its crt/host_config.h, or else from rules/.
std::optional<int> newest_accepted(const Toolkit& toolkit, Compiler kind);

/// What speaks against the pair: the toolkit's limit, and the faults in rules/toolchain.json.
std::vector<Check> objections_to(const HostCompiler& host, const Toolkit& toolkit);

} // namespace gpucompat
