#include "judge/scan/architectures.h"
#include "knowledge/rules/compilers.h"
#include <algorithm>

namespace gpucompat {

namespace {

/// What `-arch=all` or `-arch=all-major` stands for. The latter has the oldest, and the first of each generation.
std::vector<std::string> all_architectures(std::string_view request, Release release, const Catalog& catalog) {
    std::vector<std::string> names = catalog.architectures_on(release);
    const std::string oldest = names.front();
    std::erase_if(names, [&](const std::string& name) {
        return std::isdigit(static_cast<unsigned char>(name.back())) == 0 ||
               (request == "all-major" && name != oldest && !name.ends_with('0'));
    });
    return names;
}

} // namespace

bool has_unknown_architectures(const Unit& unit) {
    return (unit.flag_source == FlagSource::inferred && unit.architectures.empty()) ||
           unit.architectures == std::vector<std::string>{"native"};
}

std::vector<std::string> architectures_of(const Unit& unit, Release platform, const Catalog& catalog) {
    std::vector<std::string> named;
    if (unit.language != Language::cuda && unit.language != Language::hip) {
        return named;
    }
    for (const std::string& name : unit.architectures) {
        if (unit.language == Language::hip ? name.starts_with("gfx")
                                           : cuda_arch_value(name) != 0 && !unit.assembled_only.contains(name)) {
            named.push_back(name);
        } else if (unit.language == Language::cuda && name.starts_with("all")) {
            std::ranges::move(all_architectures(name, platform, catalog), std::back_inserter(named));
        }
    }
    if (unit.language == Language::cuda) {
        std::ranges::stable_sort(named, {}, cuda_arch_value);
    }
    // Where the build's choice is not known, a recent device has every function, and so raises no false alarm.
    if (named.empty()) {
        named.push_back(has_unknown_architectures(unit) ? catalog.assumed_architecture(platform)
                                                        : catalog.default_architecture(platform));
    }
    return named;
}

} // namespace gpucompat
