#include "io/file.h"
#include "io/process.h"
#include "sdk/folders.h"
#include "sdk/toolkit.h"

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;

std::vector<Toolkit> installed_toolkits() {
    std::vector<Toolkit> toolkits;
    std::set<fs::path> tried;
    const auto look_in = [&](const fs::path& root, const std::string& origin) {
        if (!tried.insert(resolved(root)).second) {
            return;
        }
        for (Toolkit& toolkit : toolkits_under(root, origin)) {
            if (std::ranges::none_of(toolkits, [&](const Toolkit& known) {
                    return known.release == toolkit.release && known.include_directories == toolkit.include_directories;
                })) {
                toolkits.push_back(std::move(toolkit));
            }
        }
    };
    const auto look_in_variables = [&](std::initializer_list<const char*> variables) {
        for (const char* const variable : variables) {
            for (const fs::path& root : folders_in(variable)) {
                look_in(root, variable);
            }
        }
    };
    look_in_variables({"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "CUDA_ROOT", "ROCM_PATH", "ROCM_HOME", "HIP_PATH",
                       "CUDNN_ROOT", "CUDNN_PATH", "NCCL_ROOT", "NCCL_HOME"});
    for (const char* const compiler : {"nvcc", "hipcc"}) {
        if (const std::optional<fs::path> program = find_program(compiler)) {
            look_in(resolved(*program).parent_path().parent_path(), "PATH");
            look_in(resolved(program->parent_path()).parent_path(), "PATH");
        }
    }
    look_in_variables({"CONDA_PREFIX"});
    for (const char* const pattern : {"{usr/local/cuda,opt/cuda,opt/rocm}", "usr", "{usr/local,opt}/{cuda,rocm}-*",
                                      "opt/nvidia/hpc_sdk/*/*/cuda/[0-9]*"}) {
        for (const fs::path& root : matches_under("/", pattern)) {
            look_in(root, root == "/usr" ? "distribution" : "usual prefix");
        }
    }
    // Wheels come last: PyTorch brings them along, and few builds compile against them.
    look_in_variables({"VIRTUAL_ENV"});
    look_in("/usr/local", "usual prefix");
    for (const fs::path& home : folders_in("HOME")) {
        look_in(home / ".local", "pip");
    }
    return toolkits;
}

fs::path store_directory() {
    return data_directory() / "sdks";
}

std::string folder_name(Release release) {
    return id_of(release.family) + '-' + version_of(release);
}

std::vector<Toolkit> stored_toolkits() {
    std::vector<Toolkit> toolkits;
    for (const fs::path& entry : matches_under(store_directory(), "*-[0-9]*")) {
        for (Toolkit& toolkit : toolkits_under(entry, fs::is_symlink(entry) ? "sdk add" : "sdk install")) {
            if (entry.filename().native().starts_with(id_of(toolkit.release.family) + '-')) {
                toolkits.push_back(std::move(toolkit));
            }
        }
    }
    std::ranges::stable_sort(toolkits, {}, &Toolkit::release);
    return toolkits;
}

} // namespace gpucompat
