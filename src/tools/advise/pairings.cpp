#include "tools/advise/pairings.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "tools/advise/recipe.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::advise {
namespace {

std::string row(std::string_view label, const std::string& value) {
    return value.empty() ? "" : fmt::format("  {:<12} {}\n", label, value);
}

/// Its releases that have a wheel for one of `toolkits`, oldest first.
std::string torch_releases_for(const ReleaseSet& toolkits) {
    std::map<Version, std::string> found;
    for (const auto& [version, facts] : install_facts().at("torch_releases").items()) {
        if (std::ranges::any_of(facts.at("wheels"), [&](const Json& id) {
                return toolkits.contains(parse_release(id.get<std::string>()).value_or(Release()));
            })) {
            found[leading_version(version)] = version;
        }
    }
    return found.size() < 2 ? (found.empty() ? "" : found.begin()->second)
                            : fmt::format("{} to {}", found.begin()->second, found.rbegin()->second);
}

std::string describe_toolkit(Release release, const Catalog& catalog) {
    std::vector<std::string> processors;
    for (const inspect::Gpu& gpu : inspect::known_gpus()) {
        if (catalog.releases_with_architecture(gpu.processor).value_or(ReleaseSet()).contains(release) &&
            std::ranges::count(processors, gpu.processor) == 0) {
            processors.push_back(gpu.processor);
        }
    }
    std::string text = title_of(release) + '\n' + row("GPUs", join(processors, " "));
    if (release.family == Family::cuda) {
        const Toolkit toolkit = {.release = release};
        std::vector<std::string> refusing;
        for (const auto& [name, facts] : install_facts().at("hosts").items()) {
            if (std::ranges::count(objections_to(named_host(name), toolkit), Health::error, &Check::health) > 0) {
                refusing.push_back(name);
            }
        }
        const std::optional<int> gcc = newest_accepted(toolkit, Compiler::gcc);
        text += row("Driver", inspect::driver_title(release) + " or later, for all that it can do") +
                row("GCC", gcc ? fmt::format("{} at most", *gcc) : "") +
                row("Fails on", refusing.empty() ? "" : join(refusing, " ") + ", with their own GCC and glibc");
    }
    return text + row("PyTorch", torch_releases_for({release})) + row("Image", container_of(release).value_or(""));
}

std::string describe_torch(const std::string& version, const Catalog& catalog) {
    const Json& releases = install_facts().at("torch_releases");
    if (!releases.contains(version)) {
        throw Error(fmt::format("'torch@{}' is no release that gpucompat knows; it knows {}", version,
                                torch_releases_for(catalog.releases(Family::cuda))));
    }
    std::vector<std::string> wheels;
    for (const Json& id : releases[version].at("wheels")) {
        wheels.push_back(title_of(parse_release(id.get<std::string>()).value_or(Release())));
    }
    return fmt::format("PyTorch {}\n", version) + row("Wheels", join(wheels, ", ")) +
           row("Toolkit", "for an extension, one of the wheel's own major release") +
           row("Standard", releases[version].value("standard", ""));
}

std::string describe_gpu(const inspect::Gpu& gpu, const Catalog& catalog) {
    const ReleaseSet taking = catalog.releases_with_architecture(gpu.processor).value_or(ReleaseSet());
    std::string text = gpu.titled(gpu.processor) + '\n';
    if (taking.empty()) {
        return text + row("Toolkits", "none that gpucompat knows");
    }
    text += row("Toolkits", title_of(gpu.family) + ' ' + describe_ranges(taking, catalog.releases(gpu.family)));
    const bool is_older_than_all = *taking.begin() == *catalog.releases(gpu.family).begin();
    if (gpu.family == Family::cuda && !is_older_than_all) {
        text += row("Driver", inspect::driver_title(*taking.begin()) + " or later");
    }
    return text + row("Last driver", gpu.last_driver ? inspect::driver_title(*gpu.last_driver) : "");
}

} // namespace

std::optional<std::string> describe_pairings(std::string_view topic, const Catalog& catalog) {
    constexpr std::string_view torch = "torch@";
    std::string text;
    if (topic.starts_with(torch)) {
        Version version = leading_version(topic.substr(torch.size()));
        version.resize(2);
        text = describe_torch(dotted(version), catalog);
    } else if (contains(topic, "@")) {
        for (const Release release : catalog.parse_targets(topic)) {
            text += describe_toolkit(release, catalog);
        }
    } else if (const std::optional<inspect::Gpu> gpu = inspect::gpu_of_product(topic)) {
        text = describe_gpu(*gpu, catalog);
    } else {
        return std::nullopt;
    }
    return text + "`gpucompat advise` picks the release for a project and a machine.\n";
}

} // namespace gpucompat::advise
