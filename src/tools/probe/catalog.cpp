#include "tools/probe/catalog.h"

namespace gpucompat::probe {
namespace {

bool needs_compiler(const Probe& probe, Platform platform) {
    return probe.code == Code::toolkit || probe.code == Code::ptx || probe.code == Code::plain ||
           (probe.code == Code::any && platform == Platform::rocm);
}

bool can_compile_for(const Setup& setup, const Device& device) {
    return setup.toolkit.compiles() && (setup.platform == Platform::rocm || setup.best_sm(device) != 0);
}

std::optional<Outcome> toolkit_obstacle(const Probe& probe, const Setup& setup, const Device& device) {
    const Toolkit& toolkit = setup.toolkit;
    const std::string release = name_of(setup.platform) + " " + toolkit.version.text();
    if (!toolkit.compiles()) {
        return Outcome{Status::skipped,
                       setup.platform == Platform::cuda ? "neither NVRTC nor nvcc was found"
                                                        : "neither hiprtc nor hipcc was found",
                       "", "Install a toolkit, or name its folder with --sdk."};
    }
    if (!can_compile_for(setup, device)) {
        return Outcome{probe.id == "native-code" ? Status::fail : Status::skipped,
                       release + " no longer compiles for " + device.architecture, "", "Use an older toolkit."};
    }
    if ((toolkit.version.known() && toolkit.version < probe.needs.toolkit) || setup.best_sm(device) < probe.needs.sm) {
        return Outcome{Status::unsupported,
                       "it needs a toolkit from CUDA " + probe.needs.toolkit.text() + " on; this is " + release, "",
                       "Use a newer toolkit."};
    }
    // The launch probes show such a pair failing. Each feature would only say it again.
    if (probe.kernel != "affine" && setup.platform == Platform::cuda && setup.verdict() == Compatibility::unsupported) {
        return Outcome{Status::skipped, "the driver is too old for code from " + release};
    }
    return std::nullopt;
}

} // namespace

const std::vector<Probe>& catalog() {
    static const std::vector<Probe> probes = [] {
        std::vector<Probe> all;
        for (const std::vector<Probe>& part : {launch_probes(), entry_point_probes(), graph_probes(), memory_probes(),
                                               feature_probes(), project_probes()}) {
            all.insert(all.end(), part.begin(), part.end());
        }
        return all;
    }();
    return probes;
}

std::optional<Outcome> settled(const Probe& probe, const Setup& setup, const Device& device) {
    if (probe.judge != nullptr) {
        return probe.judge(setup);
    }
    if (setup.platform == Platform::cuda && device.sm < probe.needs.sm) {
        return Outcome{Status::unsupported,
                       "it needs sm_" + std::to_string(probe.needs.sm) + "; this GPU is " + device.architecture};
    }
    if (setup.driver.version < probe.needs.driver) {
        return Outcome{Status::unsupported,
                       "it needs a driver for " + name_of(setup.platform) + " " + probe.needs.driver.text() +
                           "; this one is for " + setup.driver.version.text(),
                       "", "Update the driver to use it."};
    }
    return needs_compiler(probe, setup.platform) ? toolkit_obstacle(probe, setup, device) : std::nullopt;
}

Compilation ptx_compilation(const Setup& setup, const Device& device) {
    return setup.compilation("compute_" + std::to_string(setup.best_sm(device)), "affine", Output::ptx);
}

Compilation plain_compilation(const Setup& setup, const Device& device) {
    return setup.compilation(device.processor(), "affine", Output::bundle);
}

std::set<Compilation> compilations_for(const Probe& probe, const Setup& setup, const Device& device) {
    std::set<Compilation> compilations;
    if (probe.code == Code::project) {
        for (const Build& build : setup.builds) {
            compilations.insert(setup.compilation(build));
        }
        std::erase_if(compilations, [](const Compilation& compilation) { return compilation.compiler.empty(); });
    } else if (probe.code == Code::ptx) {
        compilations = {ptx_compilation(setup, device)};
    } else if (probe.code == Code::plain) {
        compilations = {plain_compilation(setup, device)};
    } else if (probe.code != Code::none && can_compile_for(setup, device)) {
        compilations = {setup.compilation(device, "affine"), setup.compilation(device, probe.kernel)};
    }
    return compilations;
}

} // namespace gpucompat::probe
