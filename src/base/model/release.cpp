#include "gpucompat/release.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <vector>

namespace gpucompat {

std::string id_of(Family family) {
    static constexpr const char* ids[] = {"cuda", "rocm", "cudnn", "nccl", "torch"};
    return ids[static_cast<std::size_t>(family)];
}

std::string title_of(Family family) {
    static constexpr const char* titles[] = {"CUDA", "ROCm", "cuDNN", "NCCL", "PyTorch"};
    return titles[static_cast<std::size_t>(family)];
}

std::string version_of(Release release) {
    return fmt::format("{}.{}", release.major, release.minor);
}

std::string id_of(Release release) {
    return id_of(release.family) + '@' + version_of(release);
}

std::string title_of(Release release) {
    return title_of(release.family) + ' ' + version_of(release);
}

Family platform_of(Family family) {
    return family == Family::rocm ? Family::rocm : Family::cuda;
}

std::optional<Family> parse_family(std::string_view id) {
    for (const Family family : all_families) {
        if (id_of(family) == id) {
            return family;
        }
    }
    return std::nullopt;
}

std::optional<Release> parse_version(Family family, std::string_view version) {
    const std::size_t dot = version.find('.');
    if (dot == std::string_view::npos) {
        return std::nullopt;
    }
    const std::optional<int> major = number_in<int>(version.substr(0, dot));
    const std::optional<int> minor = number_in<int>(version.substr(dot + 1));
    return major && minor ? std::optional(Release{family, *major, *minor}) : std::nullopt;
}

std::optional<Release> parse_release(std::string_view id) {
    const std::size_t at = id.find('@');
    const std::optional<Family> family = parse_family(id.substr(0, at));
    return family && at != std::string_view::npos ? parse_version(*family, id.substr(at + 1)) : std::nullopt;
}

std::string describe_ranges(const ReleaseSet& releases, const ReleaseSet& among) {
    const auto are_apart = [&](Release release, Release next) {
        const auto neighbour = among.upper_bound(release);
        return next.family != release.family || (neighbour != among.end() && *neighbour < next);
    };
    std::vector<std::string> ranges;
    for (auto first = releases.begin(); first != releases.end();) {
        const auto gap = std::adjacent_find(first, releases.end(), are_apart);
        const auto last = gap == releases.end() ? std::prev(gap) : gap;
        ranges.push_back(first == last ? version_of(*first) : version_of(*first) + '-' + version_of(*last));
        first = std::next(last);
    }
    return fmt::format("{}", fmt::join(ranges, ", "));
}

std::string describe_eras(const ReleaseSet& releases, const ReleaseSet& known) {
    const auto is_other = [&](Release release) { return !releases.contains(release); };
    const auto first_other = std::ranges::find_if(known, is_other);
    if (first_other == known.end()) {
        return version_of(*known.begin()) + " and later";
    }
    const auto after_others = std::find_if(known.rbegin(), known.rend(), is_other).base();
    std::vector<std::string> parts = {
        first_other == known.begin() ? "" : "before " + version_of(*first_other),
        describe_ranges({releases.upper_bound(*first_other), releases.upper_bound(*std::prev(after_others))}, known),
        after_others == known.end() ? "" : version_of(*after_others) + " and later"};
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace gpucompat
