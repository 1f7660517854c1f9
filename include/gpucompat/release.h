#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace gpucompat {

/// A line of releases with version numbers of its own. The last three are used on top of a CUDA toolkit.
enum class Family { cuda, rocm, cudnn, nccl, torch };

inline constexpr Family all_families[] = {Family::cuda, Family::rocm, Family::cudnn, Family::nccl, Family::torch};

struct Release {
    Family family = Family::cuda;
    int major = 0;
    int minor = 0;

    friend std::strong_ordering operator<=>(const Release&, const Release&) = default;
};

using ReleaseSet = std::set<Release>;

std::string id_of(Family family);        ///< "cuda"
std::string title_of(Family family);     ///< "CUDA"
std::string id_of(Release release);      ///< "cuda@12.4"
std::string title_of(Release release);   ///< "CUDA 12.4"
std::string version_of(Release release); ///< "12.4"

/// The family whose compiler and runtime `family` is used with: itself for CUDA and ROCm.
Family platform_of(Family family);

std::optional<Family> parse_family(std::string_view id);
/// Reads "cuda@12.4". It does not ask whether there was such a release.
std::optional<Release> parse_release(std::string_view id);
/// Reads "12.4".
std::optional<Release> parse_version(Family family, std::string_view version);

/// "11.2-11.8, 12.4": the versions in `releases`, with a range for each run of neighbours in `among`.
std::string describe_ranges(const ReleaseSet& releases, const ReleaseSet& among);

/// "before 12.0, 13.0 and later": the same, but without naming the oldest and the newest of `known`, which are only
/// where knowledge ends.
std::string describe_eras(const ReleaseSet& releases, const ReleaseSet& known);

} // namespace gpucompat
