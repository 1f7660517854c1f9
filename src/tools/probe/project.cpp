#include "tools/probe/project.h"
#include "base/io/file.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/database.h"
#include "gpucompat/error.h"
#include "machine/sdk/folders.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace gpucompat::probe {
namespace {

struct Flag {
    std::string name;
    std::string value;
};

/// One compile command, with its options files read in and each value joined to its flag.
struct Command {
    fs::path directory;
    std::string file;
    std::string compiler = {};
    std::vector<Flag> flags = {};
    std::string unread = {}; ///< Why its options files could not be read.

    bool has(const Words& names) const {
        return std::ranges::any_of(flags, [&](const Flag& flag) { return among(flag.name, names); });
    }

    std::string language() const {
        std::string language = fs::path(file).extension().string().erase(0, 1);
        for (const Flag& flag : flags) {
            language = among(flag.name, {"-x", "--x"}) ? flag.value : language;
        }
        return language;
    }
};

const Words nvcc_architecture_flags = {"-gencode",           "--generate-code", "-arch",
                                       "--gpu-architecture", "-code",           "--gpu-code"};
const Words nvcc_toolchain_flags = {"-ccbin", "--compiler-bindir", "-allow-unsupported-compiler",
                                    "--allow-unsupported-compiler"};
const Words clang_architecture_flags = {"--offload-arch",        "--cuda-gpu-arch",    "--amdgpu-target",
                                        "--no-offload-arch",     "--cuda-include-ptx", "--no-cuda-include-ptx",
                                        "-mcode-object-version", "-mwavefrontsize64",  "-mno-wavefrontsize64",
                                        "--offload-compress"};
const Words clang_toolchain_flags = {"--cuda-path", "--rocm-path",     "--hip-path",        "--rocm-device-lib-path",
                                     "-nogpulib",   "--gcc-toolchain", "--gcc-install-dir", "--hip-device-lib-path"};

Command command_of(const CompileCommand& entry) {
    Command command = {entry.directory, display_path(entry.file, gpucompat::resolved(entry.directory)), entry.program};
    Words words = entry.words;
    try {
        words = expand_response_files(words, entry.directory);
    } catch (const Error& error) {
        command.unread = error.what();
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        const std::size_t equals = word.find('=');
        Flag flag = {word.substr(0, equals), equals == std::string::npos ? "" : word.substr(equals + 1)};
        const bool takes_next =
            among(word, nvcc_architecture_flags) ||
            among(word, {"-x", "--x", "-ccbin", "--compiler-bindir", "-Xcompiler", "-Xptxas", "-Xlinker", "-Xclang"});
        if (takes_next && i + 1 < words.size()) {
            flag.value = words[++i];
        } else if (among(word, {"-xhip", "-xcuda", "-xcu"})) {
            flag = {"-x", word.substr(2)};
        }
        command.flags.push_back(flag);
    }
    return command;
}

std::string resolved(const Command& command, const std::string& path) {
    return path.find('/') == std::string::npos ? path : fs::absolute(command.directory / path).string();
}

std::optional<Build> build_of(const Command& command) {
    const std::string name = fs::path(command.compiler).filename();
    const std::string language = command.language();
    Build build = {.compiler = resolved(command, command.compiler), .file = command.file};
    if (name.starts_with("nvcc") || command.has({"-gencode", "--generate-code", "--gpu-architecture"})) {
        if (language != "cu" && name != "nvcc_wrapper") {
            return std::nullopt;
        }
        // A wrapper takes other flags than the nvcc behind it.
        build.compiler = name == "nvcc" ? build.compiler : "";
        build.output = command.has({"-ptx", "--ptx"})       ? Output::ptx
                       : command.has({"-cubin", "--cubin"}) ? Output::cubin
                                                            : Output::bundle;
    } else if (language == "hip" || (name.starts_with("hipcc") && !among(language, {"c", "c++"}))) {
        build.platform = Platform::rocm;
        build.dialect = Dialect::clang;
    } else if (contains(name, "clang") && among(language, {"cu", "cuda"})) {
        build.dialect = Dialect::clang;
    } else {
        return std::nullopt;
    }

    const bool nvcc = build.dialect == Dialect::nvcc;
    for (const auto& [flag, value] : command.flags) {
        if (among(flag, nvcc ? nvcc_architecture_flags : clang_architecture_flags)) {
            // Link-time code becomes native code at the link, which a lone kernel does not go through.
            build.architecture_flags.push_back(value.empty() ? flag : flag + "=" + replaced(value, "lto_", "sm_"));
        } else if (among(flag, nvcc ? nvcc_toolchain_flags : clang_toolchain_flags)) {
            build.toolchain_flags.push_back(value.empty() ? flag : flag + "=" + resolved(command, value));
        }
        if (flag == (build.platform == Platform::cuda ? "--cuda-path" : "--rocm-path")) {
            build.toolkit_root = resolved(command, value);
        }
    }
    // CMake keeps only include paths in options files, so one that is gone matters only if it may hold these flags.
    if (build.architecture_flags.empty() && !command.unread.empty()) {
        throw Error(command.unread + ". It may name the architectures of " + command.file +
                    ". Configure the project again, or use --arch without -p.");
    }
    return build;
}

void add_distinct(std::vector<Build>& builds, const Build& build) {
    const bool known = std::ranges::any_of(builds, [&](const Build& other) {
        return other.platform == build.platform && other.compiler == build.compiler && other.output == build.output &&
               other.architecture_flags == build.architecture_flags && other.toolchain_flags == build.toolchain_flags;
    });
    if (!known) {
        builds.push_back(build);
    }
}

} // namespace

std::vector<Build> read_builds(const fs::path& path) {
    const fs::path file = fs::is_directory(path) ? path / "compile_commands.json" : path;
    if (!is_present(file)) {
        throw Error("cannot read " + file.string() +
                    ": there is no such file. CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON; or use --arch "
                    "instead.");
    }
    std::vector<Build> builds;
    for (const CompileCommand& entry : read_database(file)) {
        if (const std::optional<Build> build = build_of(command_of(entry))) {
            add_distinct(builds, *build);
        }
    }
    if (builds.empty()) {
        throw std::runtime_error(file.string() + " compiles no CUDA or HIP source. Configure the project with its GPU "
                                                 "code switched on, or use --arch instead.");
    }
    return builds;
}

std::vector<Build> with_architectures(std::vector<Build> builds, const std::vector<Build>& replacements) {
    std::vector<Build> result;
    for (const Build& replacement : replacements) {
        const auto same_compiler_kind = [&](const Build& build) {
            return build.platform == replacement.platform && build.dialect == replacement.dialect;
        };
        if (std::ranges::none_of(builds, same_compiler_kind)) {
            result.push_back(replacement);
        }
        for (Build& build : builds) {
            if (same_compiler_kind(build)) {
                build.architecture_flags = replacement.architecture_flags;
                build.output = replacement.output;
                add_distinct(result, build);
            }
        }
    }
    return result;
}

Words read_driver_symbols(const fs::path& report) {
    const Json content = read_json(report);
    try {
        if (content.at("schema") != 1) {
            throw std::runtime_error(report.string() + " has schema " + content.at("schema").dump() +
                                     ", and this program reads schema 1. Use the same release of gpucompat for both.");
        }
        return content.at("driver_symbols").get<Words>();
    } catch (const Json::exception&) {
        throw std::runtime_error(report.string() +
                                 " is not a scan report: it needs \"schema\" and a list of names in " +
                                 "\"driver_symbols\". Write one with `gpucompat scan --format json`.");
    }
}

} // namespace gpucompat::probe
