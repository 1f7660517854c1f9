#include "tools/probe/toolkit.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/syntax/source_file.h"
#include "commands/compdb/command_line.h"
#include "machine/sdk/folders.h"
#include "machine/sdk/toolkit.h"
#include "tools/probe/cuda_api.h"
#include "tools/probe/hip_api.h"

#include <dlfcn.h>
#include <sys/utsname.h>

#include <algorithm>
#include <sstream>

namespace gpucompat::probe {
namespace {

struct Layout {
    Family family;
    std::string compiler;
    std::string rtc;
    std::string runtime;
    std::string usual_root;
    Words loader_suffixes;
};

Layout layout_of(Platform platform) {
    if (platform == Platform::cuda) {
        return {Family::cuda,      "nvcc",
                "libnvrtc",        "libcudart",
                "/usr/local/cuda", {".so", ".so.13", ".so.12", ".so.11.2", ".so.11.0"}};
    }
    return {Family::rocm, "hipcc", "libhiprtc", "libamdhip64", "/opt/rocm", {".so", ".so.7", ".so.6", ".so.5"}};
}

fs::path library_under(const fs::path& root, const std::string& stem) {
    utsname system = {};
    uname(&system);
    const std::string machine = system.machine;
    // NVIDIA's and conda's packages keep `include` and `lib` under `targets`.
    for (const fs::path& prefix : {root, root / "targets" / (machine + "-linux"), root / "targets/sbsa-linux"}) {
        for (const fs::path& folder : {prefix / "lib64", prefix / "lib", prefix / "lib" / (machine + "-linux-gnu")}) {
            if (fs::path file = library_in(folder, stem); !file.empty()) {
                return file;
            }
        }
    }
    return {};
}

/// A library that is there but does not load is as good as absent. Without a root, `file` is only its stem.
std::string loadable(const Toolkit& toolkit, const std::string& file) {
    const Words suffixes = toolkit.root.empty() ? layout_of(toolkit.platform).loader_suffixes : Words{""};
    for (const std::string& suffix : suffixes) {
        if (!file.empty() && dlopen((file + suffix).c_str(), RTLD_NOW) != nullptr) {
            return Library(file + suffix).path();
        }
    }
    return {};
}

void ask_nvrtc(Toolkit& toolkit) {
    const Library nvrtc(toolkit.rtc);
    // Before 11.2 it cannot name its architectures, and before 11.1 it makes no native code.
    if (nvrtc.find(cu::nvrtcGetSupportedArchs.name) == nullptr) {
        toolkit.rtc.clear();
        return;
    }
    nvrtc.call(cu::nvrtcVersion, &toolkit.version.major, &toolkit.version.minor);
    toolkit.architectures.resize(static_cast<std::size_t>(nvrtc.get(cu::nvrtcGetNumSupportedArchs)));
    nvrtc.call(cu::nvrtcGetSupportedArchs, toolkit.architectures.data());
}

void ask_nvcc(Toolkit& toolkit) {
    const std::string banner = run_process({toolkit.compiler, "--version"}).out;
    if (const std::size_t at = banner.find("release "); at != std::string::npos) {
        std::string word;
        char dot = 0;
        std::istringstream(banner.substr(at)) >> word >> toolkit.version.major >> dot >> toolkit.version.minor;
    }
    for (const std::string& word : split_command(run_process({toolkit.compiler, "--list-gpu-code"}).out)) {
        if (word.starts_with("sm_")) {
            std::istringstream(word.substr(3)) >> toolkit.architectures.emplace_back();
        }
    }
}

void survey_cuda(Toolkit& toolkit) {
    if (!toolkit.runtime.empty()) {
        int code = 0;
        Library(toolkit.runtime).invoke(cu::cudaRuntimeGetVersion, &code);
        toolkit.runtime_version = Version::from_cuda(code);
    }
    if (!toolkit.rtc.empty()) {
        ask_nvrtc(toolkit);
    }
    if (toolkit.rtc.empty() && !toolkit.compiler.empty()) {
        ask_nvcc(toolkit);
    }
}

} // namespace

fs::path library_in(const fs::path& folder, const std::string& stem) {
    std::vector<fs::path> files = matches_under(folder, stem + ".so.*");
    files.insert(files.begin(), folder / (stem + ".so"));
    const auto found = std::ranges::find_if(files, is_present);
    return found != files.end() ? *found : fs::path();
}

Toolkit toolkit_at(const fs::path& root, Platform platform) {
    const Layout layout = layout_of(platform);
    Toolkit toolkit = {.platform = platform, .root = fs::absolute(root)};
    for (const gpucompat::Toolkit& found : toolkits_under(root, "")) {
        if (found.release.family == layout.family) {
            toolkit.headers = found.include_directories.front();
            toolkit.version = {found.release.major, found.release.minor};
        }
    }
    toolkit.compiler = find_program(toolkit.root / "bin" / layout.compiler).value_or("");
    toolkit.runtime = library_under(toolkit.root, layout.runtime);
    toolkit.rtc = library_under(toolkit.root, layout.rtc);
    if (platform == Platform::rocm && toolkit.rtc.empty()) {
        toolkit.rtc = toolkit.runtime; // Early in ROCm 5, hiprtc was part of the runtime.
    }
    return toolkit;
}

Toolkit find_toolkit(Platform platform, const fs::path& compiler) {
    const Layout layout = layout_of(platform);
    std::vector<fs::path> roots;
    if (const std::optional<fs::path> program = find_program(compiler)) {
        // ROCm keeps its clang as deep as ROOT/lib/llvm/bin.
        for (fs::path folder = gpucompat::resolved(*program).parent_path();
             roots.size() < 3 && folder.parent_path() != folder.root_path();) {
            folder = roots.emplace_back(folder.parent_path());
        }
    }
    std::ranges::transform(named_roots({layout.family}), std::back_inserter(roots), &NamedRoot::path);
    roots.emplace_back(layout.usual_root);

    for (const fs::path& root : roots) {
        if (Toolkit toolkit = toolkit_at(root, platform); toolkit.exists()) {
            return toolkit;
        }
    }
    return {.platform = platform, .rtc = layout.rtc, .runtime = layout.runtime};
}

Message survey_toolkit(const Toolkit& toolkit) {
    Toolkit found = toolkit;
    found.runtime = loadable(toolkit, toolkit.runtime);
    found.rtc = loadable(toolkit, toolkit.rtc);
    if (toolkit.platform == Platform::cuda) {
        survey_cuda(found);
    } else if (!toolkit.rtc.empty() && !found.runtime.empty()) {
        found.rtc = found.rtc.empty() ? found.runtime : found.rtc;
        if (Library(found.rtc).find(hip::hiprtcCreateProgram.name) == nullptr) {
            found.rtc.clear();
        }
    }
    return {{Status::pass, ""}, found};
}

std::map<std::string, std::string> renamed_driver_functions(const Toolkit& toolkit) {
    std::map<std::string, std::string> names;
    if (toolkit.headers.empty()) {
        return names;
    }
    const SourceFile header("cuda.h", read_file(toolkit.headers / "cuda.h"));
    for (const Directive& line : header.directives()) {
        if (line.name != "define" || line.first_token + 2 > line.end_token) {
            continue;
        }
        // The value may be wrapped: __CUDA_API_PTDS(cuMemcpyHtoD_v2).
        const std::string name(header.spelling(line.first_token));
        const std::string_view target =
            header.spelling(line.first_token + (line.first_token + 5 == line.end_token ? 3 : 1));
        // A bare _ptsz name is the header's own inline function, for builds with per-thread default streams.
        if (name.starts_with("cu") && target.starts_with("cu") && !target.ends_with("_ptsz")) {
            names.emplace(name, target);
        }
    }
    return names;
}

} // namespace gpucompat::probe
