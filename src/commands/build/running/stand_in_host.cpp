#include "commands/build/running/stand_in_host.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

/// As gcc, g++-12 and x86_64-linux-gnu-gcc are.
bool is_host_compiler(std::string_view name) {
    std::vector<std::string_view> parts = split(name, '-');
    if (parts.size() > 1 && parts.back().find_first_not_of("0123456789.") == std::string_view::npos) {
        parts.pop_back();
    }
    return !parts.empty() && is_one_of(parts.back(), {"cc", "c++", "gcc", "g++", "clang", "clang++"}) &&
           (parts.size() == 1 || contains(name, "-linux-"));
}

void write_script(const fs::path& path, std::string_view content) {
    fs::create_directories(path.parent_path());
    write_file(path, content);
    fs::permissions(path, fs::perms::owner_all);
}

fs::path first_program(std::initializer_list<const char*> names) {
    for (const char* const name : names) {
        if (const std::optional<fs::path> found = find_program(name)) {
            return fs::absolute(*found);
        }
    }
    throw Error(fmt::format("--build needs a host compiler, and there is no {} on PATH; install g++", *names.begin()));
}

void put_first(Environment& environment, const std::string& variable, const std::string& folders) {
    std::string& value = environment[variable];
    value = value.empty() ? folders : folders + ":" + value;
}

} // namespace

HostTools::HostTools(ScratchPaths& paths, Confinement confinement)
    : paths_(paths), sandbox_(confinement, {paths.writable, paths.channel, paths.real}),
      folder_(paths.scratch / "host"), real_c_(first_program({"gcc", "cc", "clang"})),
      real_cxx_(first_program({"g++", "c++", "clang++"})) {
    write_script(builder_script(), script_for({"builder"}));
    std::vector<fs::path> compilers;
    for (const fs::path& folder : folders_in("PATH")) {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (folder.is_absolute() && is_host_compiler(entry.path().filename().native()) && is_present(entry)) {
                compilers.push_back(entry);
                add_compiler(entry, folder_ / "bin" / entry.path().filename());
            }
        }
    }
    for (const char* const variable : {"CC", "CXX", "CUDAHOSTCXX"}) {
        for (const fs::path word : split_command(current_environment()[variable])) {
            if (word.is_absolute() && is_host_compiler(word.filename().native()) && is_present(word)) {
                compilers.push_back(word);
            }
        }
    }
    for (const fs::path& compiler : compilers) {
        // ROCm's own clang is part of the toolkit.
        if (paths_.inward(compiler) == compiler) {
            const fs::path script = folder_ / "at" / compiler.relative_path();
            add_compiler(compiler, script);
            paths_.redirect(compiler, script);
        }
    }
    // They would run the compiler in a server, or on another machine.
    for (const char* const launcher : {"sccache", "distcc", "icecc"}) {
        if (find_program(launcher)) {
            write_script(folder_ / "bin" / launcher, "#!/bin/sh\ncase $1 in -*) ;; *) exec \"$@\" ;; esac\n");
        }
    }
    write_script(folder_ / "python/sitecustomize.py", resource("stand-in/sitecustomize.py"));
}

void HostTools::add_compiler(const fs::path& real, const fs::path& script) {
    if (!is_present(script)) {
        const std::string name = real.filename();
        write_script(script, script_for({name, contains(name, "clang") ? Compiler::clang : Compiler::gcc, real}));
    }
}

std::string HostTools::script_for(const CompilerTool& tool) {
    tools_.push_back(tool);
    return calling_script(paths_.channel, tools_.size() - 1);
}

Environment HostTools::environment(const StandIn& stand_in) const {
    Environment environment = current_environment();
    for (auto& [name, value] : environment) {
        value = paths_.inward(std::move(value));
    }
    for (const Family platform : {Family::cuda, Family::rocm}) {
        for (const auto& [name, value] : toolkit_variables(platform, {})) {
            environment.erase(name);
        }
    }
    // Those of a Make that runs gpucompat, and of a git hook.
    for (const char* const name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}) {
        environment.erase(name);
    }
    // Programs that the build runs need the real libraries.
    if (const char* const libraries = std::getenv("LD_LIBRARY_PATH")) {
        environment["LD_LIBRARY_PATH"] = replaced(libraries, paths_.root.native(), paths_.copy.native());
    }
    environment.merge(toolkit_variables(stand_in.order.release.family, stand_in.root));
    put_first(environment, "PATH", fmt::format("{}/bin:{}/bin", stand_in.root.native(), folder_.native()));
    put_first(environment, "PYTHONPATH", folder_ / "python");
    environment.emplace("CMAKE_POLICY_VERSION_MINIMUM", "3.5"); // CMake 4 would refuse older projects.
    environment["GIT_OPTIONAL_LOCKS"] = "0";
    environment["TORCH_DONT_CHECK_COMPILER_ABI"] = "1";
    return confined_environment(std::move(environment));
}

Environment HostTools::confined_environment(Environment environment) const {
    environment["TMPDIR"] = paths_.temporary;
    environment["XDG_CACHE_HOME"] = paths_.temporary / "cache";
    environment["CCACHE_DISABLE"] = "1";
    // Open MPI's wrappers would complain that they get no socket, and CMake would take that for their flags.
    environment["OMPI_MCA_if"] = "^posix_ipv4";
    environment["TAR_OPTIONS"] += " --no-same-owner"; // Root can give no file away there.
    return environment;
}

} // namespace gpucompat
