#include "tools/inspect/gpus.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "machine/toolchain/checks.h"

#include <fmt/format.h>

#include <regex>

namespace gpucompat::inspect {
namespace {

const Json& gpu_facts() {
    static const Json facts = resource_json("gpus.json");
    return facts;
}

std::optional<Release> cuda_release(const std::string& version) {
    return parse_version(Family::cuda, version);
}

Gpu gpu_from(const Json& row) {
    const std::string processor = row.at("target");
    const bool is_nvidia = processor.starts_with("sm_");
    return {.family = is_nvidia ? Family::cuda : Family::rocm,
            .title = row.value("title", row.value("products", Json::array({""})).at(0).get<std::string>()),
            .processor = processor,
            .sm = is_nvidia ? std::stoi(processor.substr(3)) : 0,
            .also = row.value("also", ""),
            .is_shown = row.contains("title"),
            .is_jetson = row.contains("jetson"),
            .takes_other_cubins = cuda_release(row.value("jetson", "")),
            .last_driver = cuda_release(row.value("last_driver", ""))};
}

Gpu gpu_with(const std::string& processor) {
    const auto known = std::ranges::find(known_gpus(), processor, &Gpu::processor);
    return known != known_gpus().end() ? *known : gpu_from({{"target", processor}});
}

/// "a100", "a100sxm4" and "a100sxm480gb" for "NVIDIA A100-SXM4-80GB".
std::vector<std::string> beginnings_of(std::string_view product) {
    std::string name = lowercase(product);
    std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
    std::vector<std::string> beginnings;
    for (const std::string_view word : split(name, ' ')) {
        if (std::ranges::count(gpu_facts().at("brands"), Json(word)) == 0) {
            beginnings.push_back((beginnings.empty() ? "" : beginnings.back()) + std::string(word));
        }
    }
    return beginnings;
}

} // namespace

std::optional<Gpu> gpu_of_product(std::string_view text) {
    const std::vector<std::string> beginnings = beginnings_of(text);
    for (const std::string& beginning : std::vector(beginnings.rbegin(), beginnings.rend())) {
        for (const Json& row : gpu_facts().at("gpus")) {
            for (const std::string& product : row.value("products", std::vector<std::string>())) {
                if (beginnings_of(product).back() == beginning) {
                    Gpu gpu = gpu_from(row);
                    gpu.title = product;
                    return gpu;
                }
            }
        }
    }
    return std::nullopt;
}

std::string Gpu::target() const {
    return processor + (features.empty() ? "" : ":") + join(features, ":");
}

std::string Gpu::titled(const std::string& code) const {
    return title.empty() ? code : fmt::format("{} ({})", title, code);
}

bool Gpu::has_feature(std::string_view feature) const {
    const auto asked = std::ranges::find_if(features, [feature](const std::string& each) {
        return each.starts_with(feature.substr(0, feature.size() - 1));
    });
    return asked != features.end() ? *asked == feature
                                   : std::ranges::count(gpu_facts().at("amd_features"), Json(feature)) > 0;
}

const std::vector<Gpu>& known_gpus() {
    static const std::vector<Gpu> gpus = [] {
        std::vector<Gpu> rows;
        std::ranges::transform(gpu_facts().at("gpus"), std::back_inserter(rows), gpu_from);
        return rows;
    }();
    return gpus;
}

Gpu parse_gpu(std::string_view text) {
    const std::string name = lowercase(trimmed(text).substr(0, 100));
    std::smatch parts;
    if (std::regex_match(name, parts, std::regex(R"((?:sm_?)?([3-9]|[12]\d)\.?(\d)[af]?)"))) {
        return gpu_with("sm_" + parts.str(1) + parts.str(2));
    }
    if (std::regex_match(name, parts, std::regex(R"((gfx\d[0-9a-f]{2,3})((?::(?:xnack|sramecc)[+-])*))"))) {
        Gpu gpu = gpu_with(parts.str(1));
        const std::string features = parts.str(2);
        std::ranges::transform(split(features, ':'), std::back_inserter(gpu.features),
                               [](std::string_view feature) { return std::string(feature); });
        return gpu;
    }
    if (std::optional<Gpu> gpu = gpu_of_product(name)) {
        return *gpu;
    }
    throw Error(fmt::format("'{}' is no GPU that gpucompat knows. Write it like sm_90, 9.0, gfx942 or H100; rocminfo, "
                            "or `nvidia-smi --query-gpu=compute_cap --format=csv`, shows yours",
                            text));
}

Release parse_driver(std::string_view text) {
    const std::string number = lowercase(trimmed(text).substr(0, 20));
    std::smatch parts;
    if (std::regex_match(number, parts, std::regex(R"(([1-9]\d)(?:\.(\d)(?:\.\d+)?)?)"))) {
        return {Family::cuda, std::stoi(parts.str(1)), parts[2].matched ? std::stoi(parts.str(2)) : 0};
    }
    std::optional<Release> newest;
    if (std::regex_match(number, parts, std::regex(R"(r?(\d{3})(\.\d+){0,2})"))) {
        for (const auto& [release, first] : toolchain_facts().at("linux_drivers").items()) {
            if (leading_version(first.get<std::string>()).at(0) <= std::stoi(parts.str(1))) {
                newest = std::max(newest, cuda_release(release));
            }
        }
    }
    if (!newest) {
        throw Error(fmt::format("'{}' is no NVIDIA driver that gpucompat knows. Write it like 580.65, or as its CUDA "
                                "version, 13.0; nvidia-smi shows both",
                                text));
    }
    return *newest;
}

std::string driver_title(Release driver) {
    const Version first = leading_version(toolchain_facts().at("linux_drivers").value(version_of(driver), ""));
    return first.empty() ? "for " + title_of(driver) : fmt::format("{} ({})", first[0], title_of(driver));
}

std::optional<Release> first_driver_for_ptx(int version) {
    std::optional<Release> first;
    for (const auto& [ptx, release] : gpu_facts().at("ptx").items()) {
        if (leading_version(ptx) >= Version{version / 10, version % 10} && (!first || cuda_release(release) < first)) {
            first = cuda_release(release);
        }
    }
    return first;
}

Release newest_driver_of_known_ptx() {
    std::optional<Release> newest;
    for (const Json& release : gpu_facts().at("ptx")) {
        newest = std::max(newest, cuda_release(release));
    }
    return newest.value();
}

Release first_driver_for_zstd() {
    return cuda_release(gpu_facts().at("zstd")).value();
}

bool is_runtime_kernel(std::string_view symbol) {
    return std::ranges::any_of(gpu_facts().at("runtime_kernels"),
                               [symbol](const Json& part) { return contains(symbol, part.get<std::string_view>()); });
}

} // namespace gpucompat::inspect
