#pragma once

#include "judge/sharing/footprint.h"
#include "judge/sharing/header_conditions.h"

namespace gpucompat {

/// Tells which releases' headers the code of one parse cannot tell apart, so that they may share that parse.
///
/// Code meets a release's headers only through the declarations that it names, those that these name in turn, the
/// #error lines that it reaches, and the system's headers that they bring in. Where all four are equal, the parse is
/// too. The conditions in the SDK's headers are decided with the unit's own compiler and flags, so a declaration for
/// another platform does not count.
class Likeness {
public:
    Likeness(const UnitParse& parsed, const Footprint& footprint);

    /// A hash of what the code can tell of the release's headers, version tests aside. `architecture` is the device
    /// pass's there.
    std::uint64_t image_on(Release release, std::string_view architecture);

private:
    /// An entry that the code can see on the release.
    struct VisibleEntry {
        const HistoryEntry* entry = nullptr;
        std::uint64_t circumstances = 0; ///< Its undecided conditions, and whether it is deprecated; 0 for neither.
    };

    void follow_includes(Release release, std::string_view architecture);
    void follow_names(Release release, std::string_view architecture);
    std::optional<VisibleEntry> if_visible(const HistoryEntry& entry, Release release, std::string_view architecture);
    void follow_macros(Release release);
    void follow_nesting(Release release);
    void add_visible();
    std::string layout_part(const HistoryEntry& entry) const;
    bool only_renames(const HistoryEntry& macro) const;
    const std::vector<std::string>& words_of(const HistoryEntry& entry);

    const UnitParse& parsed_;
    const History& history_;
    const Footprint& footprint_;
    const Mentions& mentions_;
    HeaderConditions conditions_;
    std::unordered_map<const HistoryEntry*, std::vector<std::string>> words_;

    // Of the release in hand.
    std::set<std::uint64_t> parts_;
    std::set<const HistoryHeader*> headers_;
    std::vector<VisibleEntry> visible_;
};

} // namespace gpucompat
