#include "commands/project/inference.h"

#include "commands/compdb/file_kind.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool has_prefixed(const std::vector<std::string>& words, std::string_view prefix) {
    return std::ranges::any_of(words, [prefix](const std::string& word) { return word.starts_with(prefix); });
}

bool is_for_device(Language language) {
    return language == Language::cuda || language == Language::hip;
}

/// Nothing if the file has no headers of that platform in any branch, or must be in another's language.
std::optional<Unit> unit_for(const UnlistedFile& source, Family platform, const StartingFlags& flags_for,
                             const Flags& extra) {
    const Language usual = infer_language(source, extra);
    const Language own = platform == Family::cuda ? Language::cuda : Language::hip;
    std::set<Family> families = families_of(usual, source.reach);
    std::erase_if(families, [platform](Family family) { return platform_of(family) != platform; });
    if (families.empty() ||
        (is_for_device(usual) && usual != own && (extra.language || source.language == Language::hip))) {
        return std::nullopt;
    }
    Unit unit =
        make_unit(source.file, is_for_device(usual) ? own : usual, Compiler::gcc, flags_for(source, platform), extra);
    unit.arguments.insert(unit.arguments.end(), source.reach.search_flags.begin(), source.reach.search_flags.end());
    // HIP's headers refuse a host compiler that names no platform, and projects choose between CUDA and HIP by it.
    if (platform == Family::rocm && (!is_for_device(usual) || source.reach.families.contains(Family::cuda)) &&
        !source.reach.defines_hip_platform && !has_prefixed(unit.arguments, "-D__HIP_PLATFORM_") &&
        !sets_macro(unit, "__HIP_PLATFORM_AMD__")) {
        unit.arguments.emplace_back("-D__HIP_PLATFORM_AMD__");
    }
    unit.families = std::move(families);
    unit.sdk_includes = source.reach.sdk_includes;
    unit.uses_pytorch = source.reach.uses_pytorch;
    return unit;
}

} // namespace

Language infer_language(const UnlistedFile& source, const Flags& extra) {
    const Reach& reach = source.reach;
    const bool needs_gpu_compiler = reach.own().has_kernels || reach.always_launches ||
                                    source.file.extension() == ".cuh" ||
                                    (is_header(source.file.native()) && reach.own().has_device_code);
    if (extra.language || source.language == Language::hip ||
        (source.language != Language::cuda && !needs_gpu_compiler)) {
        return extra.language.value_or(source.language);
    }
    const bool prefers_hip = !reach.families.contains(Family::cuda) || has_prefixed(extra.architectures, "gfx") ||
                             has_prefixed(extra.arguments, "-D__HIP_PLATFORM_AMD__");
    return reach.families.contains(Family::rocm) && prefers_hip ? Language::hip : Language::cuda;
}

std::set<Family> families_of(Language language, const Reach& reach) {
    std::set<Family> families = reach.families;
    if (is_for_device(language)) {
        families.insert(language == Language::cuda ? Family::cuda : Family::rocm);
    }
    return families;
}

std::vector<std::vector<Unit>> infer_units(const std::vector<UnlistedFile>& files, const StartingFlags& flags_for,
                                           const Flags& extra) {
    std::vector<std::vector<PlatformUnit>> ways(files.size());
    const bool has_kernels_in_cxx = std::ranges::any_of(files, [](const UnlistedFile& source) {
        return source_language(source.file.native()) == Language::cxx && source.reach.own().has_kernels;
    });
    for (const Family platform : all_platforms) {
        std::vector<PlatformUnit> units;
        std::vector<std::size_t> owners;
        for (std::size_t i = 0; i < files.size(); ++i) {
            if (std::optional<Unit> unit = unit_for(files[i], platform, flags_for, extra)) {
                units.push_back({std::move(*unit), &files[i].reach,
                                 !extra.language && (has_kernels_in_cxx || files[i].reach.own().named_platform)});
                owners.push_back(i);
            }
        }
        turn_on_gpu_build(units, platform);
        for (std::size_t i = 0; i < units.size(); ++i) {
            ways[owners[i]].push_back(std::move(units[i]));
        }
    }
    std::vector<std::vector<Unit>> result(files.size());
    for (std::size_t i = 0; i < files.size(); ++i) {
        // A file that needs one platform's headers whatever is defined is not built for the other.
        const auto is_whole = [](const PlatformUnit& way) { return !way.reaches_other_platform; };
        const bool has_whole = std::ranges::any_of(ways[i], is_whole);
        for (PlatformUnit& way : ways[i]) {
            if (has_whole ? is_whole(way) : way.unit.language == infer_language(files[i], extra)) {
                result[i].push_back(std::move(way.unit));
            }
        }
    }
    return result;
}

} // namespace gpucompat
