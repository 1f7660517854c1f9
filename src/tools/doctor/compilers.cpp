#include "tools/doctor/host_compiler.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

using Words = std::vector<std::string>;

constexpr int max_trials_of_others = 3;

// These two headers are where the known faults of host compilers and C libraries show.
constexpr std::string_view tiny_source = R"(#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <cmath>
#include <functional>
__global__ void kernel(float* out) { *out = sqrtf(*out); }
void launch(float* out) { kernel<<<1, 1>>>(out); }
)";

std::string advice_for(const std::string& output) {
    for (const Json& fault : toolchain_facts()["faults"]) {
        for (const Words& parts : fault["signs"].get<std::vector<Words>>()) {
            for (const std::string_view line : split(output, '\n')) {
                if (std::ranges::all_of(parts, [line](const std::string& part) { return contains(line, part); })) {
                    return fmt::format("The cause: {}. {}", fault["message"].get<std::string>(),
                                       fault["advice"].get<std::string>());
                }
            }
        }
    }
    return "Compile any small file with it to see the whole message. If parts are missing, install the toolkit again.";
}

Check try_compiling(Words command, const fs::path& scratch) {
    const std::string shown = fmt::format("{}", fmt::join(command, " "));
    write_file(scratch / "tiny.cu", tiny_source);
    fs::remove(scratch / "tiny.o");
    command.insert(command.end(), {"-c", "tiny.cu", "-o", "tiny.o"});
    const ProcessResult result = run_process(command, scratch, std::chrono::minutes(3));
    if (result.status == 0 && is_present(scratch / "tiny.o")) {
        return {"compile", Health::ok, shown + " compiles a tiny file"};
    }
    if (result.timed_out) {
        return {"compile", Health::warning, shown + " did not finish a tiny file in three minutes",
                "Try again when the machine is less busy."};
    }
    const std::string output = result.err + result.out;
    return {"compile", result.status == 0 ? Health::warning : Health::error,
            fmt::format("{} cannot compile a tiny file: {}", shown, first_error(output)), advice_for(output)};
}

Words with_host(const fs::path& nvcc, const fs::path& host) {
    return host.empty() ? Words{nvcc} : Words{nvcc, "-ccbin", host};
}

/// Advice that names an installed compiler against which nothing speaks, if there is one.
std::optional<std::string> suggest_another(const Toolkit& toolkit, const std::optional<fs::path>& nvcc,
                                           const std::vector<fs::path>& installed, const fs::path& scratch) {
    int trials = 0;
    for (const fs::path& program : installed) {
        const std::optional<HostCompiler> host = identify_host_compiler({program}, scratch);
        if (!host || !objections_to(*host, toolkit).empty()) {
            continue;
        }
        if (!nvcc || try_compiling(with_host(*nvcc, program), scratch).health == Health::ok) {
            return fmt::format(
                "{0} is installed and {1}: give nvcc -ccbin {2}, or CMake -DCMAKE_CUDA_HOST_COMPILER={2}",
                host->title(), nvcc ? "works" : "is within the limits", shell_word(program));
        }
        if (++trials == max_trials_of_others) {
            break;
        }
    }
    return std::nullopt;
}

/// The machine's own copy of the compiler that a project names.
std::optional<fs::path> among_installed(const std::string& named, const std::vector<fs::path>& installed,
                                        const Machine& machine) {
    // -ccbin also takes the C compiler, or the folder that holds them.
    const fs::path given = contains(named, "/") ? fs::path(named) : machine.program(named).value_or("/");
    const std::string name = replaced(resolved(given).filename(), "gcc", "g++");
    for (const fs::path& candidate : {given, given / "g++", resolved(given).replace_filename(name)}) {
        for (const fs::path& program : installed) {
            if (resolved(program) == resolved(candidate)) {
                return program;
            }
        }
    }
    return std::nullopt;
}

} // namespace

Version version_of_compiler(const fs::path& compiler) {
    const std::string output = run_process({compiler, "--version"}, {}, std::chrono::minutes(1)).out;
    return version_after(output, compiler.filename() == "nvcc" ? ", release " : "HIP version: ");
}

std::vector<Check> check_cuda_compilers(const Toolkit& toolkit, const std::optional<fs::path>& nvcc,
                                        const std::string& named_host, const Machine& machine) {
    const TemporaryDirectory scratch;
    const std::vector<fs::path> installed = installed_host_compilers(toolkit, machine);
    fs::path chosen = machine.variable("CUDAHOSTCXX");
    if (!named_host.empty()) {
        chosen = among_installed(named_host, installed, machine).value_or("");
        if (chosen.empty()) {
            return {{"host-compiler", Health::warning,
                     fmt::format(
                         "the compile commands give nvcc -ccbin {}, which is not a compiler on PATH, so it was not run",
                         named_host),
                     "If you trust it, put its folder on PATH and run doctor again."}};
        }
    }
    // nvcc is asked first, since wrappers, NVCC_CCBIN and its profile all have a say in what it runs.
    std::optional<HostCompiler> host =
        nvcc ? identify_host_compiler(with_host(*nvcc, chosen), scratch.path()) : std::nullopt;
    if (const std::optional<fs::path> usual = chosen.empty() ? machine.program("gcc") : chosen; usual && !host) {
        host = identify_host_compiler({*usual}, scratch.path());
    }
    std::vector<Check> checks =
        host ? objections_to(*host, toolkit)
             : std::vector<Check>{{"host-compiler", Health::error,
                                   fmt::format("nvcc needs a host C++ compiler, and {} does not work as one",
                                               chosen.empty() ? "the gcc on PATH" : chosen.string()),
                                   "Install g++, or name one with -ccbin."}};
    std::optional<Check> parsed =
        nvcc ? std::optional(try_compiling(with_host(*nvcc, chosen), scratch.path())) : std::nullopt;
    const bool compiles = parsed && parsed->health == Health::ok;
    const std::optional<std::string> another =
        checks.empty() || compiles ? std::nullopt : suggest_another(toolkit, nvcc, installed, scratch.path());
    for (Check& check : checks) {
        if (check.health == Health::error && (compiles || (!nvcc && toolkit.origin == "sdk install"))) {
            check.health = Health::warning;
            check.message += compiles ? "; a tiny file compiles all the same" : "; scanning does not mind";
        }
        check.advice = check.health == Health::error ? another.value_or(check.advice) : check.advice;
    }
    if (checks.empty()) {
        checks.push_back({"host-compiler", Health::ok,
                          fmt::format("{} accepts {}{}", title_of(toolkit.release), host->title(),
                                      host->glibc.empty() ? "" : " with glibc " + dotted(host->glibc))});
    }
    if (parsed) {
        parsed->advice = another.value_or(parsed->advice);
        checks.push_back(*parsed);
    }
    return checks;
}

Check check_hipcc(const fs::path& hipcc) {
    // With no architecture named, hipcc asks the GPU, and there may be none.
    return try_compiling({hipcc, "-x", "hip", "--offload-arch=gfx90a"}, TemporaryDirectory().path());
}

} // namespace gpucompat
