#include "machine/toolchain/checks.h"

#include "base/io/process.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

struct EnvironmentCheck {
    const Toolkit& toolkit;
    const Machine& machine;
    bool is_cuda = toolkit.release.family == Family::cuda;
    /// One who names a toolkit may well have another as the default.
    Health mismatch =
        toolkit.origin == "--sdk" || toolkit.origin == "compile commands" ? Health::warning : Health::error;
    std::vector<Check> checks;

    std::vector<Check> run() {
        check_path();
        for (const char* const name : is_cuda ? std::vector{"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}
                                              : std::vector{"ROCM_PATH", "ROCM_HOME"}) {
            check_root(name);
        }
        for (const char* const name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
            check_include_path(name);
        }
        check_library_path();
        if (checks.empty()) {
            checks.push_back({"environment", Health::ok,
                              fmt::format("no environment variable points at a {} other than {}",
                                          title_of(toolkit.release.family), version_of(toolkit.release))});
        }
        checks.push_back(check_system_headers());
        return std::move(checks);
    }

    std::optional<Release> release_under(const fs::path& root) const {
        for (const Toolkit& found : toolkits_under(root, "")) {
            if (found.release.family == toolkit.release.family) {
                return found.release;
            }
        }
        return std::nullopt;
    }

    std::optional<Release> release_in(const fs::path& include_folder) const {
        return resolved(include_folder).filename() == "include" ? release_under(resolved(include_folder).parent_path())
                                                                : std::nullopt;
    }

    void report(Health health, const std::string& found, const std::string& advice) {
        checks.push_back({"environment", health,
                          fmt::format("{}, and the toolkit in use is {} in {}", found, title_of(toolkit.release),
                                      toolkit.root.string()),
                          advice});
    }

    void check_path() {
        const std::string name = is_cuda ? "nvcc" : "hipcc";
        const std::optional<fs::path> program = machine.program(name);
        const std::optional<Release> release =
            program ? release_under(resolved(*program).parent_path().parent_path()) : std::nullopt;
        if (release && release != toolkit.release) {
            report(mismatch, fmt::format("the {} on PATH is {}, of {}", name, program->string(), title_of(*release)),
                   fmt::format("export PATH={}:\"$PATH\"", shell_word(toolkit.root / "bin")));
        }
    }

    void check_root(const std::string& name) {
        const std::string value = machine.variable(name);
        const std::optional<Release> release = value.empty() ? toolkit.release : release_under(value);
        if (release != toolkit.release) {
            report(mismatch,
                   fmt::format("{} is {}, which holds {}", name, value, release ? title_of(*release) : "no toolkit"),
                   fmt::format("export {}={}", name, shell_word(toolkit.root)));
        }
    }

    void check_include_path(const std::string& name) {
        for (const fs::path& folder : machine.folders(name)) {
            if (const std::optional<Release> release = release_in(folder)) {
                if (release != toolkit.release) {
                    report(Health::error,
                           fmt::format("{} gives every compiler the headers of {} in {}", name, title_of(*release),
                                       folder.string()),
                           fmt::format("Take {} out of {}.", folder.string(), name));
                }
                return;
            }
        }
    }

    void check_library_path() {
        const std::string name = is_cuda ? "libcudart.so" : "libamdhip64.so";
        for (const fs::path& folder : machine.folders("LD_LIBRARY_PATH")) {
            const std::vector<fs::path> files = matches_under(folder, name + ".*.*.*");
            const auto is_ours = [this](const fs::path& file) {
                return is_of(version_after(file.filename().native(), ".so."), toolkit.release);
            };
            if (!files.empty() && std::ranges::none_of(files, is_ours)) {
                report(Health::warning, fmt::format("LD_LIBRARY_PATH leads first to {}", files[0].string()),
                       fmt::format("Take {} out of LD_LIBRARY_PATH, or put this toolkit's libraries before it.",
                                   folder.string()));
            }
            if (!files.empty()) {
                return;
            }
        }
    }

    Check check_system_headers() const {
        for (const char* const name : {"usr/local/include", "usr/include"}) {
            const fs::path folder = machine.system_root / name;
            if (const std::optional<Release> release = release_in(folder); release && release != toolkit.release) {
                return {
                    "system-headers", Health::warning,
                    fmt::format("{} holds the headers of {}, which a compiler takes wherever a command does not name "
                                "those of {}, or that release lacks one",
                                folder.string(), title_of(*release), title_of(toolkit.release)),
                    fmt::format(
                        "Remove the distribution's package ({} on Debian and Ubuntu), or pass -I{} for every file.",
                        is_cuda ? "nvidia-cuda-dev" : "libamdhip64-dev", shell_word(toolkit.include_directories[0]))};
            }
        }
        return {"system-headers", Health::ok,
                fmt::format("the system's include folders hold no other {}", title_of(toolkit.release.family))};
    }
};

} // namespace

std::vector<Check> check_environment(const Toolkit& toolkit, const Machine& machine) {
    return EnvironmentCheck{toolkit, machine}.run();
}

} // namespace gpucompat
