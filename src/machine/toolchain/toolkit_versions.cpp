#include "machine/toolchain/checks.h"

#include "base/io/json.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

using StatedVersion = std::pair<std::string, Version>;

/// HIP's compiler, headers and library state HIP's number, which need not be ROCm's.
bool is_of_runtime(const Version& version, const Toolkit& toolkit) {
    const Version own = leading_version(toolkit.component("HIP"));
    return is_of(version, own.size() < 2 ? toolkit.release : Release{Family::rocm, own[0], own[1]});
}

/// The file's whole name tells the release. Its soname does not: that is 11.0 throughout CUDA 11.
std::optional<StatedVersion> runtime_library(const Toolkit& toolkit) {
    const std::string name = toolkit.release.family == Family::cuda ? "libcudart.so" : "libamdhip64.so";
    const std::string places = "{lib64,lib,lib/*-linux-gnu,targets/*-linux/lib}/";
    for (const std::string& pattern : {places + name, places + name + ".*.*.*"}) {
        std::optional<StatedVersion> reading;
        for (const fs::path& file : matches_under(toolkit.root, pattern)) {
            const std::string real_name = resolved(file).filename();
            const Version version = version_after(real_name, ".so.");
            if (version.size() >= 3 && (!reading || is_of_runtime(version, toolkit))) {
                reading = {real_name, version};
            }
        }
        if (reading) {
            return reading;
        }
    }
    return std::nullopt;
}

std::vector<StatedVersion> readings_of(const Toolkit& toolkit, const Version& compiler_says) {
    const bool is_cuda = toolkit.release.family == Family::cuda;
    std::vector<StatedVersion> stated = {{is_cuda ? "nvcc" : "hipcc", compiler_says},
                                         {"cuda.h", leading_version(toolkit.component("driver API"))},
                                         {"cuda_runtime_api.h", leading_version(toolkit.component("runtime"))},
                                         {"hip_version.h", leading_version(toolkit.component("HIP"))},
                                         runtime_library(toolkit).value_or(StatedVersion())};
    if (is_cuda) {
        const Json manifest = Json::parse(text_of(toolkit.root / "version.json").value_or(""), nullptr, false);
        const Json::json_pointer version("/cuda/version");
        if (manifest.contains(version) && manifest[version].is_string()) {
            stated.emplace_back("version.json", leading_version(manifest[version].get<std::string>()));
        }
        stated.emplace_back("version.txt",
                            version_after(text_of(toolkit.root / "version.txt").value_or(""), "CUDA Version "));
    }
    std::erase_if(stated, [](const StatedVersion& reading) { return reading.second.size() < 2; });
    return stated;
}

} // namespace

const Json& toolchain_facts() {
    static const Json facts = resource_json("toolchain.json");
    return facts;
}

std::optional<fs::path> compiler_of(const Toolkit& toolkit) {
    const std::vector<fs::path> found = matches_under(
        toolkit.root, toolkit.release.family == Family::cuda ? "{bin,cu[0-9]*/bin}/nvcc" : "{bin,hip/bin}/hipcc");
    return found.empty() ? std::nullopt : std::optional(found.back());
}

Check check_versions(const Toolkit& toolkit, const Version& compiler_says) {
    std::vector<std::string> agreeing;
    std::vector<std::string> others;
    for (const auto& [name, version] : readings_of(toolkit, compiler_says)) {
        if (is_of_runtime(version, toolkit)) {
            agreeing.push_back(name);
        } else {
            others.push_back(fmt::format("{} is of {}.{}", name, version[0], version[1]));
        }
    }
    if (others.empty()) {
        return {"toolkit-version", Health::ok,
                fmt::format("{} according to {}", title_of(toolkit.release), fmt::join(agreeing, ", "))};
    }
    return {"toolkit-version", Health::error,
            fmt::format("{} mixes releases: it is {} according to {}, but {}; all must be of one",
                        toolkit.root.string(), title_of(toolkit.release), fmt::join(agreeing, ", "),
                        fmt::join(others, ", and ")),
            is_present(toolkit.root / "conda-meta") && toolkit.release.family == Family::cuda
                ? fmt::format("Pin the environment to one release: conda install cuda-version={}",
                              version_of(toolkit.release))
                : "Install one release again, into an empty folder or with all of its packages at one version."};
}

} // namespace gpucompat
