#include "base/io/file.h"
#include "base/io/process.h"
#include "machine/sdk/folders.h"
#include "machine/sdk/toolkit.h"

#include <algorithm>

namespace gpucompat {

std::vector<NamedRoot> named_roots(const std::set<Family>& families) {
    constexpr std::pair<Family, const char*> variables[] = {
        {Family::cuda, "CUDA_HOME"}, {Family::cuda, "CUDA_PATH"},   {Family::cuda, "CUDAToolkit_ROOT"},
        {Family::cuda, "CUDA_ROOT"}, {Family::rocm, "ROCM_PATH"},   {Family::rocm, "ROCM_HOME"},
        {Family::rocm, "HIP_PATH"},  {Family::cudnn, "CUDNN_ROOT"}, {Family::cudnn, "CUDNN_PATH"},
        {Family::nccl, "NCCL_ROOT"}, {Family::nccl, "NCCL_HOME"}};
    std::vector<NamedRoot> roots;
    for (const auto& [family, variable] : variables) {
        for (const fs::path& root : families.contains(family) ? folders_in(variable) : std::vector<fs::path>()) {
            roots.push_back({root, variable});
        }
    }
    for (const auto& [family, compiler] : {std::pair(Family::cuda, "nvcc"), std::pair(Family::rocm, "hipcc")}) {
        if (const std::optional<fs::path> program = families.contains(family) ? find_program(compiler) : std::nullopt) {
            roots.push_back({resolved(*program).parent_path().parent_path(), "PATH"});
            roots.push_back({resolved(program->parent_path()).parent_path(), "PATH"});
        }
    }
    return roots;
}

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
    const auto look_in_variable = [&](const char* variable) {
        for (const fs::path& root : folders_in(variable)) {
            look_in(root, variable);
        }
    };

    for (const NamedRoot& root : named_roots({std::begin(all_families), std::end(all_families)})) {
        look_in(root.path, root.origin);
    }
    look_in_variable("CONDA_PREFIX");
    for (const char* const pattern : {"{usr/local/cuda,opt/cuda,opt/rocm}", "usr", "{usr/local,opt}/{cuda,rocm}-*",
                                      "opt/nvidia/hpc_sdk/*/*/cuda/[0-9]*"}) {
        for (const fs::path& root : matches_under("/", pattern)) {
            look_in(root, root == "/usr" ? "distribution" : "usual prefix");
        }
    }
    // Wheels come last: PyTorch brings them along, and few builds compile against them.
    look_in_variable("VIRTUAL_ENV");
    look_in("/usr/local", "usual prefix");
    for (const fs::path& home : folders_in("HOME")) {
        look_in(home / ".local", "pip");
    }
    return toolkits;
}

std::optional<Toolkit> active_pytorch() {
    for (const char* const variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        for (const fs::path& prefix : folders_in(variable)) {
            if (const std::vector<Toolkit> found = toolkits_under(prefix, variable);
                !found.empty() && found.back().release.family == Family::torch) {
                return found.back();
            }
        }
    }
    return std::nullopt;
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
