#include "frontend/parse/invocation.h"

#include "knowledge/rules/compilers.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/host_macros.h"
#include "machine/sdk/folders.h"
#include "machine/toolchain/host_gcc.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

using Words = std::vector<std::string>;

void add(Words& words, std::initializer_list<std::string> more) {
    words.insert(words.end(), more);
}

/// Clang's own CUDA mode replaces much of the toolkit with its own declarations, includes cuda.h unasked and
/// overloads on __device__. So this takes only the launch syntax from it, and the rest as nvcc does: see the prelude.
void add_cuda_dialect(Words& words, const Unit& unit) {
    add(words, {"-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "-Xclang", "-target-sdk-version=12.4"});
    // The one switch that lets a __global__ function call what clang takes for a host function.
    add(words, {"-Xclang", "--hipstdpar", "-Xclang", "-fno-cuda-host-device-constexpr"});
    // No NVPTX builtins, which clash with the toolkit's declarations, and none of clang's wrappers of standard headers.
    add(words, {"-Xclang", "-aux-triple", "-Xclang", "x86_64-pc-linux-gnu", "-nobuiltininc",
                fmt::format("-isystem{}/include", clang_resource_directory())});
    add(words, {"-U__CUDA__", "-U__HIPSTDPAR__", "-U__CUDA_ARCH_LIST__", "-D__NV_NO_HOST_COMPILER_CHECK",
                fmt::format("-include{}", nvcc_prelude_path)});
    if (unit.flag_source == FlagSource::inferred) {
        add(words, {"-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RDC__"});
    }
}

void add_hip_dialect(Words& words, std::string_view architecture) {
    add(words,
        {"-xhip", "-nogpulib", "-nogpuinc", fmt::format("-isystem{}/include/cuda_wrappers", clang_resource_directory()),
         "-include__clang_hip_runtime_wrapper.h"});
    if (architecture.empty()) {
        add(words, {"--cuda-host-only"});
    } else {
        const std::string parsed = parsed_architecture(architecture);
        add(words, {"--cuda-device-only", "--offload-arch=" + parsed});
        if (parsed != architecture) {
            add(words, {fmt::format("-U__{}__", parsed), fmt::format("-D__{}__", architecture)});
        }
    }
}

/// Left to itself, clang takes the newest GCC under /usr, even one without C++ headers.
void add_host_directories(Words& words) {
    const HostGcc& gcc = host_gcc();
    if (!gcc.directory.empty()) {
        // Its own folder has omp.h and quadmath.h.
        add(words,
            {"--gcc-install-dir=" + gcc.directory.string(), "-idirafter" + (gcc.directory / "include").string()});
    }
    if (!gcc.c_headers.empty()) {
        words.push_back("-idirafter" + gcc.c_headers.string());
    }
}

/// See `project_alias_of`.
void add_identity_macros(Words& words, const Unit& unit) {
    const bool is_gcc =
        (unit.compiler == Compiler::gcc || unit.compiler == Compiler::nvcc) && unit.language != Language::hip;
    const int major = host_gcc().major;
    for (const auto& [name, value] : gcc_identity(major)) {
        if (name == "__GNUG__" && unit.language == Language::c) {
            continue;
        }
        if (!is_gcc || major == 0 || value) {
            words.push_back(fmt::format("-D{}={}", project_alias_of(name), is_gcc && major != 0 ? *value : name));
        }
    }
}

void add_sdk_directories(Words& words, const Unit& unit, const HeaderSet& headers) {
    for (const fs::path& directory : headers.include_directories) {
        // Named again, it would come before the C++ library and break its #include_next.
        if (directory != "/usr/include") {
            words.push_back("-isystem" + directory.string());
        }
        if (unit.compiler == Compiler::nvcc || unit.language == Language::cuda ||
            unit.flag_source == FlagSource::inferred) {
            words.push_back("-isystem" + (directory / cccl_folder).string());
        }
        for (const std::string& folder : unit.toolkit_subdirectories) {
            words.push_back("-isystem" + (directory / folder).string());
        }
        // Where the build's own search path is not known, the old name of a moved header leads on, so that the code
        // behind it is judged too.
        for (const std::string& spelled : unit.sdk_includes) {
            const fs::path moved = layout_of(headers.release.family).moved_to(spelled);
            if (!moved.empty() &&
                (unit.flag_source != FlagSource::database || headers.evidence == Evidence::predicted)) {
                words.push_back("-isystem" + (directory / moved.parent_path()).string());
            }
        }
    }
}

} // namespace

RealCompiler real_compiler_of(const Unit& unit) {
    if (unit.language == Language::cuda) {
        return RealCompiler::nvcc;
    }
    if (unit.language == Language::hip || (unit.compiler != Compiler::gcc && unit.compiler != Compiler::nvcc)) {
        return RealCompiler::clang;
    }
    return unit.language == Language::c ? RealCompiler::gcc_c : RealCompiler::gcc_cxx;
}

std::string directory_searched_by(std::string_view argument) {
    for (const std::string_view flag : {"-I/", "-isystem/", "-iquote/", "-idirafter/"}) {
        if (argument.starts_with(flag)) {
            return std::string(argument.substr(flag.size() - 1));
        }
    }
    return {};
}

std::vector<std::string> environment_directories() {
    std::vector<std::string> directories;
    for (const char* const variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
        std::ranges::transform(folders_in(variable), std::back_inserter(directories), resolved);
        directories.emplace_back();
    }
    return directories;
}

std::set<std::string> searched_directories(const Words& arguments) {
    std::set<std::string> directories = {"/usr/local/include", "/usr/include"};
    std::ranges::move(environment_directories(), std::inserter(directories, directories.end()));
    std::ranges::transform(arguments, std::inserter(directories, directories.end()), directory_searched_by);
    directories.erase("");
    return directories;
}

Words clang_arguments(const Unit& unit, const HeaderSet& headers, std::string_view architecture) {
    // A wrong "did you mean" would breed false errors.
    Words words = {fmt::format("-resource-dir={}", clang_resource_directory()), "-ferror-limit=0",
                   "-fno-spell-checking"};
    add_sdk_directories(words, unit, headers);
    switch (unit.language) {
    case Language::c:
        add(words, {"-xc", "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types",
                    "-Werror=int-conversion", "-Wno-error=incompatible-pointer-types-discards-qualifiers"});
        break;
    case Language::cxx:
        add(words, {"-xc++"});
        break;
    case Language::cuda:
        add_cuda_dialect(words, unit);
        break;
    case Language::hip:
        add_hip_dialect(words, architecture);
        break;
    }
    const bool is_gpu_source = unit.language == Language::cuda || unit.language == Language::hip;
    if (is_gpu_source || (unit.compiler == Compiler::nvcc && headers.platform.family == Family::cuda)) {
        const Family platform = unit.language == Language::hip ? Family::rocm : Family::cuda;
        const Release release = {platform, headers.platform.major, headers.platform.minor};
        for (const std::string& macro : compiler_macros({release, is_gpu_source, architecture, unit.architectures})) {
            words.push_back("-D" + macro);
        }
    }
    if (unit.language != Language::c && unit.language != Language::hip && unit.compiler != Compiler::clang) {
        // Errors to clang and warnings to GCC and nvcc.
        add(words, {"-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
                    "-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr"});
    }
    add_identity_macros(words, unit);
    const bool standard_fits =
        !unit.standard.empty() && (unit.language == Language::c) != (unit.standard.find("++") < 4);
    words.push_back("-std=" + (standard_fits ? unit.standard : unit.language == Language::c ? "gnu17" : "gnu++17"));
    for (const std::string& argument : unit.arguments) {
        // Through the driver, x.h.gch beside x.h would be read in its place.
        if (argument.starts_with("-include")) {
            add(words, {"-Xclang", "-include", "-Xclang", argument.substr(std::string_view("-include").size())});
        } else {
            words.push_back(argument);
        }
    }
    add(words, {"-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-Wno-fatal-errors"});
    add_host_directories(words);
    return words;
}

} // namespace gpucompat
