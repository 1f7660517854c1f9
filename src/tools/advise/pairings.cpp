#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/pytorch.h"
#include "tools/advise/advice.h"
#include "tools/advise/recipe.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::advise {
namespace {

std::string row(std::string_view label, const std::string& value) {
    return value.empty() ? "" : fmt::format("  {:<12} {}\n", label, value);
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
    ReleaseSet with_wheel = catalog.releases(Family::torch);
    std::erase_if(with_wheel, [release](Release torch) { return !wheels_of(torch).contains(release); });
    return text + row("PyTorch", describe_ranges(with_wheel, catalog.releases(Family::torch))) +
           row("Image", container_of(release).value_or(""));
}

std::string describe_torch(Release release) {
    std::vector<std::string> wheels;
    std::ranges::transform(wheels_of(release), std::back_inserter(wheels), [](Release each) { return title_of(each); });
    return title_of(release) + '\n' + row("Wheels", join(wheels, ", ")) +
           row("Toolkit", "for an extension, one of the wheel's own major release") +
           row("Standard",
               fmt::format("C++{} at least", standard_in(pytorch_facts().needed_standards, release).second));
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
    std::string text;
    if (contains(topic, "@")) {
        // pip spells a patch number too.
        const bool has_patch = std::ranges::count(topic, '.') == 2 && !contains(topic, ",") && !contains(topic, "..");
        for (const Release release : catalog.parse_targets(has_patch ? topic.substr(0, topic.rfind('.')) : topic)) {
            text += release.family == Family::torch ? describe_torch(release) : describe_toolkit(release, catalog);
        }
    } else if (const std::optional<inspect::Gpu> gpu = inspect::gpu_of_product(topic)) {
        text = describe_gpu(*gpu, catalog);
    } else {
        return std::nullopt;
    }
    return text + "`gpucompat advise` picks the release for a project and a machine.\n";
}

} // namespace gpucompat::advise
