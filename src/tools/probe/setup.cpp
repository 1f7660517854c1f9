#include "tools/probe/setup.h"
#include "base/io/process.h"
#include "knowledge/rules/catalog.h"

#include <algorithm>

namespace gpucompat::probe {

std::string name_of(Compatibility verdict) {
    constexpr const char* names[] = {"full", "minor-compatible", "unsupported"};
    return names[static_cast<int>(verdict)];
}

Version Setup::needed_version() const {
    const Release own = runtime_number_of(
        {platform == Platform::cuda ? Family::cuda : Family::rocm, toolkit.version.major, toolkit.version.minor});
    return std::max(Version{own.major, own.minor}, toolkit.runtime_version);
}

std::optional<Compatibility> Setup::verdict() const {
    const Version needed = needed_version();
    if (!needed.known()) {
        return std::nullopt;
    }
    const bool same_major = driver.version.major == needed.major;
    // Each major release of HIP has a library name of its own, so a newer one does not serve.
    if (platform == Platform::rocm && !same_major) {
        return Compatibility::unsupported;
    }
    if (driver.version >= needed) {
        return Compatibility::full;
    }
    const bool before_cuda_11 = platform == Platform::cuda && needed.major < 11;
    return same_major && !before_cuda_11 ? Compatibility::minor_compatible : Compatibility::unsupported;
}

int Setup::best_sm(const Device& device) const {
    if (toolkit.architectures.empty()) {
        return device.sm;
    }
    int best = 0;
    for (const int sm : toolkit.architectures) {
        // Native code is not portable between the Tegra parts and other GPUs.
        const bool tegra = sm == 32 || sm == 53 || sm == 62 || sm == 72 || sm == 87 || sm == 88 || sm == 101;
        if (sm == device.sm || (sm < device.sm && !tegra)) {
            best = std::max(best, sm);
        }
    }
    return best;
}

Compilation Setup::compilation(const Device& device, const std::string& kernel) const {
    if (platform == Platform::rocm) {
        return compilation(device.architecture, kernel, Output::bundle);
    }
    const int sm = best_sm(device);
    if (sm / 10 == device.sm / 10) {
        return compilation("sm_" + std::to_string(sm), kernel, Output::cubin);
    }
    return compilation("compute_" + std::to_string(sm), kernel, Output::ptx);
}

Compilation Setup::compilation(const std::string& architecture, const std::string& kernel, Output output) const {
    const Dialect dialect = platform == Platform::cuda ? Dialect::nvcc : Dialect::clang;
    Compilation result = {platform, kernel, toolkit.rtc, toolkit.compiler, dialect, output};
    const bool hipcc = platform == Platform::rocm && toolkit.rtc.empty();
    result.flags = {(hipcc ? "--offload-arch=" : "--gpu-architecture=") + architecture};
    if (toolkit.rtc.empty()) {
        // The project has already found a host compiler that this toolkit accepts.
        const auto build = std::ranges::find(builds, dialect, &Build::dialect);
        if (build != builds.end()) {
            result.flags.insert(result.flags.end(), build->toolchain_flags.begin(), build->toolchain_flags.end());
        }
    } else if (platform == Platform::cuda && !toolkit.headers.empty()) {
        result.flags.push_back("-I" + toolkit.headers.string());
        result.flags.push_back("-I" + (toolkit.headers / "cccl").string());
    }
    return result;
}

Compilation Setup::compilation(const Build& build) const {
    const std::filesystem::path compiler =
        build.compiler.empty() ? toolkit.compiler : find_program(build.compiler).value_or("");
    Compilation result = {platform, "affine", "", compiler, build.dialect, build.output, build.architecture_flags};
    result.flags.insert(result.flags.end(), build.toolchain_flags.begin(), build.toolchain_flags.end());
    return result;
}

} // namespace gpucompat::probe
