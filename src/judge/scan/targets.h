#pragma once

#include "base/io/drafts.h"
#include "base/io/file.h"
#include "frontend/parse/parse.h"
#include "judge/scan/fetch.h"
#include "knowledge/rules/rules.h"
#include "machine/sdk/toolkit.h"

namespace gpucompat {

/// The releases to judge, and where each one's headers come from.
class Targets {
public:
    /// Throws `Error` for an unknown target, a folder that is no toolkit, or a machine with no standard library.
    Targets(const ScanOptions& options, const Project& project, const Rules& rules);

    const ReleaseSet& releases() const { return releases_; }

    /// Null for a release that is predicted.
    const Toolkit* toolkit_of(Release release) const;

    Evidence evidence_for(Release release) const {
        return toolkit_of(release) != nullptr ? Evidence::parsed : Evidence::predicted;
    }
    /// The targets of one family.
    ReleaseSet releases_of(Family family) const;
    /// The release of `family` to use while another family's is judged: the one at hand, or else the newest known.
    Release companion(Family family) const;
    /// The release of CUDA or ROCm that goes with a target.
    Release platform_for(Release target) const {
        return platform_of(target.family) == target.family ? target : companion(platform_of(target.family));
    }
    /// The one that `--sdk` names, or else the active one.
    const std::optional<Toolkit>& pytorch() const { return pytorch_; }
    bool has_fetched_library(Release release) const { return fetched_.libraries.contains(release); }
    std::vector<Substitute> substitutes_on(Release release) const {
        return fetched_.substitutes.contains(release) ? fetched_.substitutes.at(release) : std::vector<Substitute>();
    }
    /// Whether `--fetch` would bring headers that the project needs on `release`.
    bool could_fetch(Release release) const { return fetched_.not_fetched.contains(release); }
    /// Whether it is a toolkit that the project is built with, and not one that only serves a further target.
    bool is_in_use(const Toolkit& toolkit) const;

    /// The toolkit at hand that is nearest to `release`, or null if its family has none.
    const Toolkit* base_of(Release release) const;

    /// The headers of `release`, real or else generated, and those of the other families that the unit needs.
    HeaderSet headers_for(Release release, const Unit& unit) const;

    /// Whose a file is, for a parse against `headers`.
    FileIdentity identify(const std::string& path, const HeaderSet& headers, const Unit& unit) const;

    /// What `headers_for` depends on, for the cache.
    std::string description() const;

    /// Where generated and precompiled headers go: in the cache, or else in a folder that goes with this object.
    const std::filesystem::path& header_folder() const { return generated_; }
    const Drafts& drafts() const { return *drafts_; }

private:
    void find_toolkits(const ScanOptions& options, const Project& project);
    HeaderSet own_headers(Release release) const;

    const Rules& rules_;
    std::filesystem::path root_;
    std::vector<Toolkit> toolkits_; ///< The ones in use first.
    std::size_t in_use_ = 0;
    std::optional<Toolkit> pytorch_;
    ReleaseSet releases_;
    FetchedHeaders fetched_;
    std::set<std::string> sdk_includes_; ///< Of the whole project.
    std::filesystem::path generated_;
    std::optional<TemporaryDirectory> scratch_;
    std::optional<Drafts> drafts_;
};

/// Whether the unit is judged on releases of `family`.
bool is_judged_on(const Unit& unit, Family family);

} // namespace gpucompat
