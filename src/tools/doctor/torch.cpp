#include "base/syntax/text.h"
#include "knowledge/rules/catalog.h"
#include "machine/sdk/folders.h"
#include "tools/doctor/doctor.h"

#include <fmt/format.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// The string that a line of torch/version.py assigns to `name`.
std::string assigned_in(std::string_view text, std::string_view name) {
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t open = line.find_first_of("'\"");
        if (line.substr(0, end_of_name(line, 0)) == name && open != std::string_view::npos) {
            return std::string(line.substr(open + 1, line.find(line[open], open + 1) - open - 1));
        }
    }
    return {};
}

} // namespace

std::optional<ActiveTorch> active_torch(const Machine& machine) {
    std::vector<fs::path> files;
    for (const char* const variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        for (const fs::path& prefix : files.empty() ? machine.folders(variable) : std::vector<fs::path>()) {
            files = matches_under(prefix, "lib/python3*/*-packages/torch/version.py");
        }
    }
    const std::optional<std::string> text = files.empty() ? std::nullopt : text_of(files.front());
    if (!text) {
        return std::nullopt;
    }
    ActiveTorch torch = {assigned_in(*text, "__version__")};
    if (const Version cuda = leading_version(assigned_in(*text, "cuda")); cuda.size() > 1) {
        torch.built_for = {Family::cuda, cuda[0], cuda[1]};
    } else if (const Version hip = leading_version(assigned_in(*text, "hip")); hip.size() > 1) {
        torch.built_for = release_with_runtime({Family::rocm, hip[0], hip[1]});
    }
    return torch;
}

Check check_torch(const ActiveTorch& torch, Release toolkit) {
    const std::string title = "the active PyTorch, " + torch.version;
    if (!torch.built_for) {
        return {"pytorch", Health::warning, title + ", is built for no GPU", "`gpucompat advise` names one that is."};
    }
    const std::string found = fmt::format("{}, is built for {}", title, title_of(*torch.built_for));
    if (*torch.built_for == toolkit) {
        return {"pytorch", Health::ok, found};
    }
    // Only CUDA's major release is enforced, in torch/utils/cpp_extension.py.
    const bool is_refused = toolkit.family == Family::cuda && torch.built_for->major != toolkit.major;
    return {"pytorch", is_refused ? Health::error : Health::warning,
            fmt::format("{}, and {} {}", found, is_refused ? "builds no extension with" : "the toolkit is",
                        title_of(toolkit)),
            is_refused ? "`gpucompat advise` gives a toolkit that it takes, or another PyTorch." : ""};
}

} // namespace gpucompat
