#include "base/io/file.h"
#include "commands/compdb/flags.h"
#include "knowledge/rules/components.h"
#include "machine/sdk/folders.h"

namespace gpucompat {
namespace {

bool has_toolkit_name(const fs::path& root) {
    return matches_any(root.filename().native(), {"cuda", "cuda-[0-9]*", "*cudatoolkit*", "rocm", "rocm-[0-9]*"}) ||
           matches_any((root.parent_path().filename() / root.filename()).native(),
                       {"cuda/[0-9]*", "CUDA/*[0-9]*", "rocm/[0-9]*"});
}

} // namespace

std::optional<ToolkitFolder> toolkit_folder(const fs::path& folder, const fs::path& project_root) {
    fs::path include = folder;
    while (include.filename() != "include") {
        if (!include.has_relative_path()) {
            return std::nullopt;
        }
        include = include.parent_path();
    }
    ToolkitFolder result = {.root = include.parent_path(),
                            .subdirectory = folder == include ? "" : folder.lexically_relative(include).string()};
    const std::string name = result.root.filename();
    const fs::path above = result.root.parent_path();
    const bool is_outside = !is_within(folder, project_root);
    // Projects have headers called cuda.h too, so it takes more than that one.
    bool is_toolkit = (is_present(include / "cuda_runtime_api.h") && is_present(include / "driver_types.h") &&
                       is_present(include / "cuda.h")) ||
                      is_present(include / "hip/hip_version.h");
    if (above.filename() == "targets" && matches_any(name, {"*-linux"})) {
        result.root = above.parent_path();
        return is_toolkit || !is_present(include) ? std::optional(result) : std::nullopt;
    }
    // pip's components, and those of ROCm 5, each have an include folder.
    if (matches_any(above.native(), {"*-packages/nvidia"}) ||
        (is_outside && matches_any(above.filename().native(), {"rocm", "rocm-[0-9]*"}) &&
         matches_any(name, {"hip*", "roc*", "hsa"}))) {
        if (above.filename() != "nvidia" && name != "hip" && folder == include) {
            result.subdirectory = name;
        }
        result.is_shared = matches_any(name, {"cudnn", "nccl", "nvshmem", "cusparselt"});
        result.root = above;
        return result;
    }
    is_toolkit = is_toolkit || (is_outside && !is_present(include) && has_toolkit_name(result.root));
    const bool is_library =
        !is_toolkit && is_outside && (is_present(include / "cudnn_version.h") || is_present(include / "nccl.h"));
    result.is_shared =
        is_library || result.root == "/usr" || result.root == "/usr/local" || is_present(result.root / "conda-meta");
    const bool is_a_neighbour = result.is_shared && !result.subdirectory.empty() &&
                                !matches_any(result.subdirectory, {"cccl", "cub", "thrust", "crt", "nvtx3", "hip*",
                                                                   "hsa", "roc[bfmprst]*", "rccl"});
    return (is_toolkit || is_library) && !is_a_neighbour ? std::optional(result) : std::nullopt;
}

} // namespace gpucompat
