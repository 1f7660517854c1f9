#pragma once

#include "rules/catalog.h"
#include "rules/components.h"
#include "rules/entry.h"
#include "rules/history.h"
#include "rules/supplement.h"

#include <deque>
#include <unordered_map>

namespace gpucompat {

/// Bit i stands for a component's i-th extracted release.
using ReleaseMask = std::uint64_t;

struct StoredComponent {
    const Component* layout = nullptr;
    Family family = Family::cuda;
    std::vector<Release> releases; ///< Those whose headers had it, oldest first.

    /// The bits of the extracted releases next to `release`, or 0 where there is none. They are equal if `release` was
    /// extracted itself.
    ReleaseMask at_or_before(Release release) const;
    ReleaseMask at_or_after(Release release) const;
    Release release_of(ReleaseMask bit) const;
};

struct StoredHeader;
struct HeaderStructure;

struct StoredEntry : Entry {
    const StoredHeader* header = nullptr;
    ReleaseMask releases = 0;
    std::size_t line = 0;
    mutable std::optional<std::string> shape; ///< Its `shape_of`, once dating has needed that.
};

struct StoredHeader {
    std::string path; ///< Empty for a list of names.
    const StoredComponent* component = nullptr;
    ReleaseMask releases = 0;
    std::vector<std::string_view> lines; ///< None for a header that is borrowed, not generated.
    mutable std::vector<std::unique_ptr<StoredEntry>> parsed;
    bool is_generated = false;
    // Kept for `structure_of`.
    mutable std::vector<std::size_t> structural_lines;
    mutable std::map<ReleaseMask, std::shared_ptr<const HeaderStructure>> structures;

    const StoredEntry& entry(std::size_t line) const;
};

/// A dated fact under the history's own name for its symbol.
struct StoredFact : DatedFact {
    std::optional<StoredEntry> older_form;
};

/// The files of rules/history/, indexed by name when first asked and parsed a line at a time.
class History::Store {
public:
    Store(const Catalog& known, const Supplement& dated) : catalog(known), supplement(dated) {}

    const Catalog& catalog;
    const Supplement& supplement;

    const std::deque<StoredHeader>& headers(Family family) const { return load(family).headers; }
    const std::deque<StoredComponent>& components(Family family) const { return load(family).components; }

    /// The headers that an #include spells so: two where one moved into the cccl folder.
    std::vector<const StoredHeader*> find_header(Family family, std::string_view spelled) const;

    /// The entities, of any release, whose name or link name ends in this identifier. Operators are under "operator".
    std::vector<const StoredEntry*> with_identifier(Family family, std::string_view identifier) const;

    /// The entities, of any release, with this name or link name.
    std::vector<const StoredEntry*> with_name(Family family, std::string_view name) const;

    /// False if neither the family's history nor its supplement spells the identifier. That is quicker to tell than to
    /// index them, so long as few are asked about.
    bool may_know(Family family, std::string_view identifier) const;

    std::vector<std::string_view> names(Family family) const;

    const std::vector<StoredFact>& facts(Family family, const std::string& name) const;
    const std::unordered_map<std::string, std::vector<StoredFact>>& facts(Family family) const;

    /// The records that `name` is or stands for, on any release.
    std::set<std::string> records_behind(Family family, std::string_view name) const;

private:
    struct Line {
        std::string_view identifier;
        std::string_view name;
        const StoredHeader* header = nullptr;
        std::size_t number = 0;
    };

    struct FamilyData {
        std::deque<StoredComponent> components;
        std::deque<StoredHeader> headers;
        std::unordered_multimap<std::string_view, const StoredHeader*> by_spelling;
        std::vector<std::pair<std::uint64_t, Line>> index; ///< Sorted by the identifier's hash.
        std::optional<std::unordered_map<std::string, std::vector<StoredFact>>> facts;
    };

    FamilyData& load(Family family) const;
    const FamilyData& indexed(Family family) const;

    mutable std::map<Family, FamilyData> families_;
    mutable std::map<Family, std::map<std::string, bool, std::less<>>> searched_;
};

} // namespace gpucompat
