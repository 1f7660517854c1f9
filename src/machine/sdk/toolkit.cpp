#include "machine/sdk/toolkit.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "knowledge/rules/catalog.h"
#include "knowledge/rules/components.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// The value of `#define NAME 123`. These headers run to a megabyte, so they are searched and not lexed.
std::optional<int> defined_number(std::string_view text, std::string_view name) {
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        const std::size_t line_start = text.rfind('\n', at) + 1;
        const std::string_view before = trimmed(text.substr(line_start, at - line_start));
        const std::size_t end = at + name.size();
        const std::size_t digits = text.find_first_not_of(" \t(", end);
        int value = 0;
        if (before.ends_with("define") && contains(before, "#") && digits > end && digits < text.size() &&
            std::from_chars(&text[digits], std::to_address(text.end()), value).ec == std::errc()) {
            return value;
        }
    }
    return std::nullopt;
}

std::vector<int> version_in(const fs::path& header, const Json& component) {
    const std::string text = is_present(header) ? bytes_if_readable(header) : "";
    // PyTorch before 1.8 states its version only to Python.
    if (const std::string_view old = "__version__ = '1."; text.starts_with(old)) {
        return {1, static_cast<int>(std::strtol(&text[old.size()], nullptr, 10))};
    }
    std::vector<int> parts;
    for (const Json& macro : component["macros"]) {
        const std::optional<int> part = defined_number(text, macro.get<std::string>());
        if (!part) {
            break;
        }
        parts.push_back(*part);
    }
    if (!parts.empty() && component.contains("places")) {
        int rest = parts[0];
        parts.clear();
        for (const Json& place : component["places"]) {
            parts.push_back(rest / place.get<int>());
            rest %= place.get<int>();
        }
    }
    return parts;
}

/// `toolkit.release` is as yet the runtime's number. Past the known ones, the component named after the family says.
Release release_of(const Toolkit& toolkit) {
    const Release number = toolkit.release;
    if (const std::optional<Release> known = release_with_runtime(number)) {
        return *known;
    }
    const std::string own = toolkit.component(title_of(number.family));
    return parse_version(number.family, own.substr(0, own.rfind('.'))).value_or(number);
}

/// Fills in the release, the components and the folders that they were found in.
std::optional<Toolkit> read_toolkit(Family family, const std::vector<fs::path>& folders) {
    static const Json components = resource_json("components.json")["components"];
    std::optional<Toolkit> toolkit;
    for (const Json& component : components) {
        const bool dates_release = component.value("dates_release", false);
        if (component["family"] != id_of(family) || (!toolkit && !dates_release)) {
            continue;
        }
        const std::string name = component["name"];
        for (const fs::path& folder : folders) {
            for (const Json& header : component["headers"]) {
                const std::vector<int> version = toolkit && toolkit->components.contains(name)
                                                     ? std::vector<int>()
                                                     : version_in(folder / header.get<std::string>(), component);
                if (!toolkit && version.size() >= 2) {
                    toolkit = Toolkit{.release = {family, version[0], version[1]}};
                }
                if (toolkit && !version.empty()) {
                    toolkit->components[name] = fmt::format("{}", fmt::join(version, "."));
                    add_once(toolkit->include_directories, folder);
                }
            }
        }
    }
    if (toolkit) {
        toolkit->release = release_of(*toolkit);
    }
    return toolkit;
}

std::vector<fs::path> existing(const fs::path& root, std::initializer_list<std::string_view> patterns) {
    std::vector<fs::path> folders;
    for (const std::string_view pattern : patterns) {
        for (const fs::path& folder : matches_under(root, pattern)) {
            add_once(folders, resolved(folder));
        }
    }
    return folders;
}

} // namespace

bool has_header(const Toolkit& toolkit, std::string_view spelled) {
    return std::ranges::any_of(toolkit.include_directories, [&](const fs::path& folder) {
        return is_present(folder / spelled) || is_present(folder / cccl_folder / spelled);
    });
}

std::vector<Toolkit> toolkits_under(const fs::path& root, const std::string& origin) {
    const fs::path place = resolved(root);
    std::vector<fs::path> folders =
        existing(place, {"include", "targets/*-linux/include", "include/*-linux-gnu", "hip/include",
                         "lib/python3*/*-packages/{_rocm_sdk_core,torch}/include"});
    if (place.parent_path().filename() == "cuda") { // NVIDIA's HPC SDK keeps the libraries apart.
        folders.push_back(resolved(place.parent_path().parent_path() / "math_libs" / place.filename() / "include"));
    }
    // pip gives each component a folder of its own, in site-packages/nvidia.
    const std::vector<fs::path> wheels =
        place.filename() == "nvidia"
            ? existing(place, {"*/include"})
            : existing(place, {"nvidia/*/include", "lib/python3*/{site,dist}-packages/nvidia/*/include"});
    std::vector<Toolkit> toolkits;
    for (const Family family : all_families) {
        std::optional<Toolkit> toolkit = read_toolkit(family, folders);
        if (!toolkit) {
            toolkit = read_toolkit(family, wheels);
            // Some wheels, such as the one with crt/, hold no version. cuDNN and NCCL are toolkits of their own.
            for (const fs::path& wheel : wheels) {
                if (toolkit && family == Family::cuda && !parse_family(wheel.parent_path().filename().native())) {
                    add_once(toolkit->include_directories, wheel);
                }
            }
        }
        if (toolkit) {
            toolkit->root = place;
            toolkit->origin = origin;
            toolkits.push_back(std::move(*toolkit));
        }
    }
    return toolkits;
}

std::vector<Toolkit> identify_toolkits(const fs::path& root) {
    if (!is_present(root)) {
        throw Error(fmt::format("the toolkit folder {} does not exist; `gpucompat sdk list` shows those that do",
                                root.string()));
    }
    std::vector<Toolkit> toolkits = toolkits_under(root, "--sdk");
    if (!toolkits.empty()) {
        return toolkits;
    }
    for (const char* const header : {"include/cuda.h", "include/hip"}) {
        if (is_present(root / header)) {
            throw Error(
                fmt::format("{} has {}, but no readable CUDA_VERSION in cuda.h or HIP_VERSION_MAJOR in "
                            "hip/hip_version.h; name a complete toolkit, or get one with `gpucompat sdk install`",
                            root.string(), header));
        }
    }
    const fs::path parent = resolved(root).parent_path();
    throw Error(fmt::format("{} is not a toolkit: it has neither include/cuda.h nor include/hip/; {}", root.string(),
                            toolkits_under(parent, "").empty() ? "name a toolkit's root, such as /usr/local/cuda"
                                                               : "name the folder above it, " + parent.string()));
}

} // namespace gpucompat
