#pragma once

#include "gpucompat/scan.h"
#include "tools/doctor/doctor.h"
#include "tools/doctor/host_compiler.h"
#include "tools/inspect/gpus.h"

namespace gpucompat::advise {

/// What the command line says. An empty word stands for this machine's.
struct Request {
    ScanOptions options;
    std::string gpu;
    std::string driver;
    std::string host;
};

/// All that a choice of release rests on.
struct Situation {
    Family platform = Family::cuda;
    std::optional<Report> report; ///< On every release, with fixes marked. Nothing if there is no GPU code.
    std::string project_text;     ///< Its GPU sources, their headers and its top build files, in lower case.
    bool uses_torch = false;
    std::optional<inspect::Gpu> gpu;
    std::optional<Release> driver;
    std::string host_title;
    std::optional<HostCompiler> host; ///< Nothing if there is no C++ compiler.
    std::optional<ActiveTorch> torch;
    std::vector<Toolkit> installed; ///< Those with a compiler, the one in use first.
};

/// Scans the project and looks at the machine. It runs the host's g++, and no Python. Throws `Error`.
Situation situation_of(Request request);

/// That of "ubuntu@24.04". Throws `Error`.
HostCompiler named_host(const std::string& name);

/// That, or for an empty name this machine's g++.
std::optional<HostCompiler> host_compiler(const std::string& name);

/// rules/installs.json
const nlohmann::json& install_facts();

} // namespace gpucompat::advise
