#pragma once

#include "gpucompat/release.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpucompat {

/// Who defines a version macro.
enum class MacroSource { header, compiler, build };

/// A macro whose value follows from the release: major * `per_major` + minor * `per_minor`, plus a patch level if
/// `has_patch`. One that holds only the major or the minor number has the other factor 0.
struct VersionMacro {
    std::string name;
    Family family = Family::cuda;
    long long per_major = 0;
    long long per_minor = 0;
    bool has_patch = false;
    MacroSource source = MacroSource::header;
    std::string header; ///< The header to include for it, if there is one.
    /// The last release on which the factor was `older_per_major`, for a macro whose encoding has changed.
    std::optional<Release> older_until;
    long long older_per_major = 0;

    bool counts_runtime = false; ///< It holds the number of the release's runtime, not the release's.

    long long value_on(Release release) const;
};

/// The number that a release's runtime gives itself: HIP 7.15 is that of ROCm 10.0. For most it is the release's own.
Release runtime_number_of(Release release);
/// The reverse. Nothing for a number later than the known ones, where the two have parted.
std::optional<Release> release_with_runtime(Release number);

/// What rules/releases.json says: which releases there are, and what their compilers accept.
class Catalog {
public:
    Catalog();

    const ReleaseSet& releases(Family family) const;

    /// Reads "cuda@12.4", "cuda@12", "cuda@11.8..13.2", "cuda@12..", "cuda@..12" and "rocm@all", separated by commas.
    /// `at_hand` are known too. So is a single release newer than any known one. Throws `Error`.
    ReleaseSet parse_targets(std::string_view list, const ReleaseSet& at_hand = {}) const;

    const std::vector<VersionMacro>& version_macros() const { return version_macros_; }
    const VersionMacro* version_macro(std::string_view name) const;

    /// The release that `number` stands for in the macro's older encoding, if that release has the newer one and a
    /// comparison with the number therefore misses it.
    std::optional<Release> in_older_encoding(const VersionMacro& macro, long long number) const;

    /// The releases whose compiler takes "sm_90a", "compute_80" or "gfx90a:xnack+".
    /// Nothing for a name that the catalog does not know.
    std::optional<ReleaseSet> releases_with_architecture(std::string_view name) const;
    /// Whether `release` lacks what `having` has: an answer of one of these queries. An unknown name is not refused,
    /// and a release newer than the catalog takes back nothing that was removed.
    bool refuses(const std::optional<ReleaseSet>& having, Release release) const;
    /// This does refuse an unknown name, up to the newest release whose compiler was asked for its list.
    bool refuses_architecture(std::string_view name, Release release) const;
    /// A standard that no known release takes may come with a newer one.
    bool refuses_standard(std::string_view name, Release release) const;
    /// Those of the release's nvcc, as "sm_90a", oldest first.
    std::vector<std::string> architectures_on(Release release) const;
    /// The releases whose nvcc takes "c++20". Nothing for a name that the catalog does not know.
    std::optional<ReleaseSet> releases_with_standard(std::string_view name) const;
    /// The releases whose nvcc takes "--compress-mode". Nothing for an option that all do, or that is not known.
    std::optional<ReleaseSet> releases_with_option(std::string_view name) const;
    /// Whether its nvcc stops at an unknown -arch even where a later one takes its place.
    bool checks_overridden_architecture(Release release) const { return checking_overridden_.contains(release); }
    /// The releases that have "nvToolsExt". Both give nothing for a library that is no toolkit's.
    std::optional<ReleaseSet> releases_with_library(std::string_view name) const;
    std::optional<Family> platform_of_library(std::string_view name) const;
    /// What to do without such a library.
    std::string advice_for_library(std::string_view name) const;
    /// What the release's compiler builds for when no flag names an architecture: "sm_52".
    std::string default_architecture(Release release) const;
    /// What to parse for when the build's flags are not known: a recent device, for which every function is declared.
    std::string assumed_architecture(Release release) const;

private:
    struct Library {
        Family platform = Family::cuda;
        ReleaseSet releases;
        std::string advice;
    };

    void read_libraries();

    std::map<Family, ReleaseSet> releases_;
    Release newest_asked_; ///< Of the nvccs whose options and architectures were measured.
    std::vector<VersionMacro> version_macros_;
    std::map<std::string, ReleaseSet, std::less<>> architectures_;
    std::map<std::string, ReleaseSet, std::less<>> standards_;
    std::map<std::string, ReleaseSet, std::less<>> options_;
    std::map<std::string, Library, std::less<>> libraries_;
    ReleaseSet checking_overridden_;
    std::map<Release, std::string> default_architectures_;
    std::map<Release, std::string> assumed_architectures_;
};

} // namespace gpucompat
