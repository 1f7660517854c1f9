#include "project/inference.h"

#include "project/file_kind.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool has_prefixed(const std::vector<std::string>& words, std::string_view prefix) {
    return std::ranges::any_of(words, [prefix](const std::string& word) { return word.starts_with(prefix); });
}

Language infer_language(const std::filesystem::path& file, Language usual, const Reach& reach, const Flags& extra) {
    const bool needs_gpu_compiler = reach.own->has_kernels || reach.always_launches || file.extension() == ".cuh" ||
                                    (is_header(file.native()) && reach.own->has_device_code);
    if (usual == Language::hip || (usual != Language::cuda && !needs_gpu_compiler)) {
        return usual;
    }
    // A source for both platforms is taken as CUDA, unless the flags are AMD's.
    const bool prefers_hip = !reach.families.contains(Family::cuda) || has_prefixed(extra.architectures, "gfx") ||
                             has_prefixed(extra.arguments, "-D__HIP_PLATFORM_AMD__");
    return reach.families.contains(Family::rocm) && prefers_hip ? Language::hip : Language::cuda;
}

/// HIP's headers refuse a host compiler that names no platform. But in a file that chooses between CUDA and HIP by
/// this very macro, defining it would make the choice.
bool needs_hip_platform(const Unit& unit, const Reach& reach) {
    return (unit.language == Language::c || unit.language == Language::cxx) && reach.families.contains(Family::rocm) &&
           !reach.defines_hip_platform && !has_prefixed(unit.arguments, "-D__HIP_PLATFORM_") &&
           !(reach.tests_hip_platform && reach.families.contains(Family::cuda));
}

} // namespace

std::set<Family> families_of(Language language, const Reach& reach) {
    std::set<Family> families = reach.families;
    if (language == Language::cuda || language == Language::hip) {
        families.insert(language == Language::cuda ? Family::cuda : Family::rocm);
    }
    return families;
}

Unit infer_unit(const std::filesystem::path& file, Language usual, const Reach& reach, const Flags& borrowed,
                const Flags& extra) {
    const Language language = extra.language.value_or(infer_language(file, usual, reach, extra));
    Unit unit = make_unit(file, language, Compiler::gcc, borrowed, extra);
    unit.arguments.insert(unit.arguments.end(), reach.search_flags.begin(), reach.search_flags.end());
    if (needs_hip_platform(unit, reach)) {
        unit.arguments.emplace_back("-D__HIP_PLATFORM_AMD__");
    }
    unit.families = families_of(language, reach);
    return unit;
}

} // namespace gpucompat
