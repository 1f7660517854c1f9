#include "tools/inspect/inputs.h"

#include "gpucompat/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace gpucompat::inspect {
namespace {

/// For "lib/gfx942/gemm.co" or "lib/gemm_sm90.cubin", the folder that it shares with its fellows for other GPUs.
std::optional<std::string> folder_of_variants(const std::string& name, const std::string& given) {
    static const std::regex architecture(R"((gfx\d|sm_?\d\d)[0-9a-f]*)");
    const std::string below = name.substr(std::min(given.size(), name.size()), 4096);
    if (!std::regex_search(below, architecture)) {
        return std::nullopt;
    }
    return given + std::regex_replace(below.substr(0, below.rfind('/') + 1), architecture, "*");
}

void add_variant(Input& folder, binary::Binary file) {
    for (binary::Container& container : file.containers) {
        container.object = std::filesystem::path(file.name).filename();
        folder.binary.containers.push_back(std::move(container));
    }
    std::ranges::move(file.storage, std::back_inserter(folder.binary.storage));
    folder.binary.toolkit = std::max(folder.binary.toolkit, file.toolkit);
}

} // namespace

const std::optional<std::vector<std::string>>& Input::kernels(const binary::Container& container) const {
    try {
        return opened.contains(&container) ? opened.at(&container) : opened[&container] = kernels_of(container);
    } catch (const Error& error) {
        throw Error(fmt::format("cannot inspect {}: {}", binary.name, error.what()));
    }
}

bool Input::has_kernels(const binary::Container& container) const {
    return !kernels(container) || !std::ranges::all_of(*kernels(container), is_runtime_kernel);
}

Inputs read_inputs(const std::vector<std::filesystem::path>& paths, const History& history, const Machine& machine) {
    Inputs inputs;
    std::set<std::string> names;
    std::map<std::string, Input> folders;
    for (const std::filesystem::path& path : paths) {
        const auto take = [&](binary::Binary file) {
            names.insert({std::filesystem::path(file.name).filename(), file.linkage.soname});
            file.linkage.exports = std::vector<std::string_view>();
            if (const std::optional<std::string> folder =
                    file.kind == binary::BinaryKind::gpu_code ? folder_of_variants(file.name, path) : std::nullopt) {
                add_variant(
                    folders.try_emplace(*folder, Input{.binary = {.name = *folder}, .chooses = true}).first->second,
                    std::move(file));
            } else if (!file.containers.empty() || std::ranges::any_of(file.linkage.needed, is_gpu_library)) {
                const bool chooses = chooses_its_kernels(file.linkage.soname.empty() ? file.name : file.linkage.soname);
                inputs.files.push_back({.binary = std::move(file), .chooses = chooses});
            }
        };
        std::ranges::move(binary::collect_binaries(path, take), std::back_inserter(inputs.unreadable));
    }
    for (Input& input : inputs.files) {
        input.libraries = needed_libraries(input.binary, names, history, machine);
    }
    for (auto& [name, folder] : folders) {
        inputs.files.push_back(std::move(folder));
    }
    return inputs;
}

} // namespace gpucompat::inspect
