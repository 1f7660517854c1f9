#include "tools/doctor/doctor.h"

#include "base/io/process.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/flags.h"
#include "machine/sdk/folders.h"
#include "machine/store/listing.h"
#include "tools/doctor/build_files.h"
#include "tools/doctor/checks.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// What the project's compile commands say about the tools.
struct ProjectTools {
    std::vector<CompileCommand> commands; ///< With their response files read.
    std::set<fs::path> toolkits;
    std::string host_compiler;
};

ProjectTools read_project_tools(const ScanOptions& options, const fs::path& root, const fs::path& first) {
    ProjectTools tools;
    const std::optional<fs::path> database = find_database(options.build_directory, root, first);
    tools.commands = database ? read_database(*database) : std::vector<CompileCommand>();
    FlagTranslator translator(root);
    for (CompileCommand& command : tools.commands) {
        try {
            command.words = expand_response_files(command.words, command.directory);
        } catch (const Error&) {
            continue; // `scan` lists such a file as unchecked.
        }
        const Flags flags = translator.translate(command.words, command.compiler, command.directory);
        const std::vector<fs::path> named = toolkits_named_by(command, flags);
        tools.toolkits.insert(named.begin(), named.end());
        tools.host_compiler = tools.host_compiler.empty() ? flags.host_compiler : tools.host_compiler;
    }
    return tools;
}

/// The first toolkit of each family, among those that come first in the order of the contract.
std::vector<Toolkit> choose_toolkits(const ScanOptions& options, const ProjectTools& tools,
                                     const std::vector<Toolkit>& on_machine) {
    std::vector<Toolkit> chosen;
    for (const fs::path& root : options.sdks) {
        std::ranges::move(identify_toolkits(root), std::back_inserter(chosen));
    }
    if (!chosen.empty()) {
        return chosen;
    }
    std::vector<Toolkit> candidates;
    for (const fs::path& root : tools.toolkits) {
        std::ranges::move(toolkits_under(root, "compile commands"), std::back_inserter(candidates));
    }
    candidates.insert(candidates.end(), on_machine.begin(), on_machine.end());
    std::set<Family> families;
    std::ranges::copy_if(candidates, std::back_inserter(chosen), [&families](const Toolkit& toolkit) {
        return families.insert(toolkit.release.family).second;
    });
    return chosen;
}

void add(std::vector<Check>& checks, std::vector<Check> more) {
    std::ranges::move(more, std::back_inserter(checks));
}

std::vector<Check> check_installation(const Toolkit& toolkit, const std::vector<Toolkit>& on_machine,
                                      const ProjectTools& tools) {
    const Machine machine = Machine::current();
    const bool is_cuda = toolkit.release.family == Family::cuda;
    const std::string name = is_cuda ? "nvcc" : "hipcc";
    std::optional<fs::path> compiler = compiler_of(toolkit);
    std::vector<Check> checks;
    if (!compiler) {
        checks.push_back(
            {"compile", Health::warning,
             fmt::format("{} has headers and no bin/{}, which is enough to scan and not to build",
                         toolkit.root.string(), name),
             is_cuda ? "`gpucompat advise` gives the commands for a whole toolkit." : "Install the package hipcc."});
    } else if (toolkit.origin == "compile commands" &&
               std::ranges::count(on_machine, toolkit.root, &Toolkit::root) == 0) {
        checks.push_back(
            {"compile", Health::warning,
             fmt::format("{} was not run, since only the project's compile commands name it", compiler->string()),
             fmt::format("If you trust it, pass --sdk {}", shell_word(toolkit.root))});
        compiler.reset();
    }
    checks.push_back(check_versions(toolkit, compiler ? version_of_compiler(*compiler) : Version()));
    add(checks, check_environment(toolkit, machine));
    if (is_cuda) {
        add(checks, check_cuda_compilers(toolkit, compiler, tools.host_compiler, machine));
        add(checks, {check_stubs(machine), check_driver(toolkit.release, machine)});
    } else {
        checks.push_back(check_rocm_version(toolkit));
        if (compiler) {
            checks.push_back(check_hipcc(*compiler));
        }
    }
    if (const std::optional<ActiveTorch> torch = active_torch(machine);
        compiler && torch && torch->built_for.value_or(toolkit.release).family == toolkit.release.family) {
        checks.push_back(check_torch(*torch, toolkit.release));
    }
    return checks;
}

} // namespace

std::vector<Check> examine(const ScanOptions& options) {
    const bool has_project = !options.paths.empty() || options.build_directory;
    const fs::path root = project_root(options.paths);
    std::vector<fs::path> paths;
    for (const fs::path& path : options.paths.empty() ? std::vector<fs::path>{"."} : options.paths) {
        if (!is_present(path)) {
            throw Error(fmt::format("{} does not exist; name the project's folder, or none to check only the machine",
                                    path.string()));
        }
        paths.push_back(resolved(path));
    }
    const ProjectTools tools = has_project ? read_project_tools(options, root, paths[0]) : ProjectTools();
    std::vector<Toolkit> on_machine = installed_toolkits();
    const std::vector<Toolkit> stored = stored_toolkits();
    on_machine.insert(on_machine.end(), stored.rbegin(), stored.rend());

    std::vector<Check> checks;
    for (const fs::path& named : tools.toolkits) {
        if (options.sdks.empty() && !is_present(named)) {
            checks.push_back({"toolkit", Health::error,
                              fmt::format("the compile commands use {}, which does not exist", named.string()),
                              "Delete the build folder, and configure again with a toolkit that is installed."});
        }
    }
    const std::vector<Toolkit> toolkits = choose_toolkits(options, tools, on_machine);
    for (const Toolkit& toolkit : toolkits) {
        checks.push_back({"toolkit", Health::ok,
                          fmt::format("{} in {} ({}): {}", title_of(toolkit.release), toolkit.root.string(),
                                      toolkit.origin, describe_components(toolkit))});
        if (platform_of(toolkit.release.family) != toolkit.release.family) {
            continue;
        }
        add(checks, check_installation(toolkit, on_machine, tools));
        if (has_project) {
            BuildFileChecks build = check_build_files(root, paths, tools.commands, toolkit);
            add(checks, std::move(build.checks));
            if (build.minimum && build.minimum->release < toolkit.release) {
                checks.push_back(check_declared_minimum(*build.minimum, toolkit, options));
            }
        }
    }
    if (std::ranges::none_of(
            toolkits, [](const Toolkit& each) { return platform_of(each.release.family) == each.release.family; })) {
        const Machine machine = Machine::current();
        std::string found = "no CUDA or ROCm toolkit was found through the environment, on PATH or in the usual places";
        for (const char* const name : {"CUDA_HOME", "CUDA_PATH", "ROCM_PATH"}) {
            found += machine.variable(name).empty()
                         ? ""
                         : fmt::format("; {} is {}, which holds none", name, machine.variable(name));
        }
        checks.push_back(
            {"toolkit", Health::error, found, "Name one with --sdk DIR, or ask `gpucompat advise` which to install."});
    }
    return checks;
}

} // namespace gpucompat
