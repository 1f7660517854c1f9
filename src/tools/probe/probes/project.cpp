// Whether the user's own project would run here.
#include "base/io/file.h"
#include "base/syntax/text.h"
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

namespace gpucompat::probe {
namespace {

std::string describe(const Build& build) {
    const std::string flags =
        build.architecture_flags.empty() ? "the default architecture" : join(build.architecture_flags, " ");
    return build.file.empty() ? flags : flags + " (as for " + build.file + ")";
}

Outcome missing_compiler(const Setup& setup, const Build& build) {
    const std::string usual = setup.platform == Platform::cuda ? "nvcc" : "hipcc";
    return {Status::skipped, (build.compiler.empty() ? usual : build.compiler.string()) + " was not found", "",
            "Run this where the project's compiler is installed, or name a toolkit that has " + usual + " with --sdk."};
}

Outcome project_code(Gpu& gpu) {
    const std::vector<Build>& builds = gpu.setup.builds;
    if (builds.empty()) {
        return {Status::unsupported, "the project has no " + name_of(gpu.setup.platform) + " code"};
    }
    std::optional<Outcome> skipped;
    for (const Build& build : builds) {
        const Compilation compilation = gpu.setup.compilation(build);
        if (compilation.compiler.empty()) {
            skipped = missing_compiler(gpu.setup, build);
            continue;
        }
        try {
            gpu.prove(gpu.load(compilation));
        } catch (Stop& stop) {
            stop.outcome.message = "with " + describe(build) + ", " + stop.outcome.message;
            throw;
        }
    }
    const std::string ran = builds.size() == 1
                                ? describe(builds.front())
                                : "each of the project's " + std::to_string(builds.size()) + " sets of flags";
    return skipped.value_or(Outcome{Status::pass, "a kernel ran, built with " + ran});
}

Outcome project_symbols(Gpu& gpu) {
    const Words& symbols = gpu.setup.driver_symbols;
    // The driver keeps every plain name, so what can be missing is the version that the toolkit's header asks for.
    const std::map<std::string, std::string> renamed = renamed_driver_functions(gpu.setup.toolkit);
    Words missing;
    for (const std::string& symbol : symbols) {
        const std::string exported = renamed.contains(symbol) ? renamed.at(symbol) : symbol;
        if (gpu.driver.find(exported.c_str()) == nullptr) {
            missing.push_back(exported == symbol ? symbol : symbol + " (as " + exported + ")");
        }
    }
    if (!missing.empty()) {
        return {Status::fail,
                "the driver for CUDA " + gpu.setup.driver.version.text() + " lacks " + join(missing, ", "), "",
                "Update the driver, or look each one up with cuGetProcAddress and do without it where it is null. "
                "`gpucompat explain NAME` tells which release brought it."};
    }
    if (symbols.empty()) {
        return {Status::pass, "the project uses no driver entry point"};
    }
    return {Status::pass,
            "the driver has each entry point that the project uses (" + std::to_string(symbols.size()) + ")"};
}

Outcome loaded_code(Gpu& gpu) {
    constexpr std::size_t max_code_bytes = std::size_t{2} << 30U;
    for (const std::string& file : gpu.setup.code_files) {
        try {
            gpu.driver.call(gpu.api.unload_module, gpu.load_module(read_file(file, max_code_bytes)));
        } catch (Stop& stop) {
            stop.outcome.message = "with " + file + ", " + stop.outcome.message;
            throw;
        }
    }
    return {Status::pass, "the driver loaded " + counted(gpu.setup.code_files.size(), "container")};
}

} // namespace

std::vector<Probe> project_probes() {
    return {
        {"project-code", std::nullopt, "A kernel built as the project builds its own runs (-p, --arch)", project_code,
         Code::project, Needs(), When::with_builds},
        {"project-symbols", Platform::cuda, "The driver has the entry points that the project uses (--scan-report)",
         project_symbols, Code::none, Needs(), When::with_scan_report},
        {"loaded-code", std::nullopt, "The driver loads code that is already built (--load)", loaded_code, Code::none,
         Needs(), When::with_code},
    };
}

} // namespace gpucompat::probe
