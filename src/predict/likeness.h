#pragma once

#include "predict/footprint.h"
#include "predict/liveness.h"

namespace gpucompat {

/// What the code of one parse can tell of a release's headers, version tests aside.
struct HeaderImage {
    std::uint64_t key = 0;
    /// Headers of the system's that they include and that the key leaves out. Code that builds without one builds with
    /// it.
    std::set<std::string_view> spare_headers;
};

/// Tells which releases' headers the code of one parse cannot tell apart.
class Likeness {
public:
    Likeness(const Trial& trial, const Footprint& footprint);

    /// `architecture` is the device pass's on that release.
    HeaderImage image_on(Release release, std::string_view architecture);

private:
    /// An entry that the code can see on the release.
    struct Sight {
        const StoredEntry* entry = nullptr;
        std::uint64_t circumstances = 0; ///< Its undecided conditions, and whether it is deprecated; 0 for neither.
    };

    void follow_includes(Release release, std::string_view architecture);
    void follow_names(Release release, std::string_view architecture);
    std::optional<Sight> sight_of(const StoredEntry& entry, Release release, std::string_view architecture);
    void add_sights();
    bool can_only_help(std::string_view header) const;
    bool only_renames(const StoredEntry& macro) const;
    std::uint64_t hash_of_words(const std::vector<std::string>& words) const;
    const std::vector<std::string>& words_of(const StoredEntry& entry);

    const Trial& trial_;
    const History::Store& store_;
    const Footprint& footprint_;
    HeaderConditions conditions_;
    std::unordered_map<const StoredEntry*, std::vector<std::string>> words_;

    // Of the release in hand.
    std::set<std::uint64_t> parts_;
    std::set<const StoredHeader*> headers_;
    std::set<std::string_view> spare_headers_;
    std::vector<Sight> sights_;
    std::unordered_map<std::string_view, std::vector<std::string>> aliases_; ///< Typedefs of plain types.
};

} // namespace gpucompat
