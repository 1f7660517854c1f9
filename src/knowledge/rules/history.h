#pragma once

#include "knowledge/rules/catalog.h"
#include "knowledge/rules/history_header.h"
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace gpucompat {

struct HeaderStructure;

enum class EntityKind { function, variable, record, field, enumeration, enumerator, type_alias, macro, name };

struct Parameter {
    std::string type; ///< As the header spells it: "const void *".
    std::string name;
    std::string default_value;
};

/// One form of an entity, with the releases that have exactly this form.
struct Declaration {
    EntityKind kind = EntityKind::function;
    Family family = Family::cuda;
    std::string name;      ///< As users write it: "cuCtxCreate", "cudaDeviceProp::clockRate", "thrust::identity".
    std::string link_name; ///< What a macro turns the name into, if one does: "cuCtxCreate_v2".
    std::string header;
    std::string component; ///< "driver", "cuBLAS", "Thrust".
    std::string type;      ///< A function's result, a variable's or field's type, or what an alias stands for.
    std::vector<Parameter> parameters;
    std::string value; ///< An enumerator's number or a macro's replacement.
    std::string text;  ///< All of it on one line, for people.
    bool deprecated = false;
    bool cxx_only = false; ///< An overload or template that C does not see.
    ReleaseSet releases;   ///< With those that the supplement dates; without those where that is unknown.
};

enum class Presence { present, absent, unknown };

struct Change {
    ChangeKind kind = ChangeKind::changed;
    std::string name;
    std::vector<Declaration> before;
    std::vector<Declaration> after;
};

/// The API history: rules/history/, which is generated from headers, extended by rules/supplement/.
/// It reads only the entries that it is asked about.
class History {
public:
    explicit History(const Catalog& known) : catalog(known) {}

    /// Every form that `name` has had in any family, oldest first. A member may be named through any typedef of
    /// its record. Empty if the history does not know the name.
    std::vector<Declaration> declarations(std::string_view name) const;
    std::vector<Declaration> declarations(std::string_view name, Family family) const;

    /// `Record::member`, with the record under the typedef by which users know it.
    std::string member_name(std::string_view record, std::string_view member, Family family) const;

    /// "cuCtxCreate" for "cuCtxCreate_v2". Any other name is returned as it is.
    std::string plain_name(std::string_view name) const;

    /// `unknown` for a name that the family never had, a release beyond the history, or an undated change.
    Presence presence(std::string_view name, Release release) const;

    /// The known releases of `family` on which `name` is `present`. If that is so on the newest of which anything is
    /// known, they run on to the end.
    ReleaseSet releases_with(std::string_view name, Family family) const;

    /// The releases of `family` whose real headers the history was generated from.
    ReleaseSet extracted_releases(Family family) const;

    /// Whether `release` is newer than all of those, so that it may have names of which nothing is known.
    bool is_past_headers(Release release) const;

    /// The public names, sorted.
    std::vector<std::string> names(Family family) const;

    /// What differs between two releases of one family, by name. A parameter's name is no difference.
    std::vector<Change> diff(Release from, Release to) const;

    /// The family of the SDK header that an #include spells so, if it is one on any release.
    std::optional<Family> family_of_header(std::string_view spelled) const;

    Presence presence_of_header(std::string_view spelled, Release release) const;

    /// The known releases that have that header.
    ReleaseSet releases_with_header(std::string_view spelled) const;

    // The declarations as the headers have them, of all releases at once. `rules/dating.h` says which hold on one.

    const std::deque<HistoryHeader>& headers(Family family) const { return load(family).headers; }
    const std::deque<HistoryComponent>& components(Family family) const { return load(family).components; }

    /// The headers that an #include spells so: two where one moved into the cccl folder.
    std::vector<const HistoryHeader*> find_header(Family family, std::string_view spelled) const;

    /// The entities, of any release, whose name or link name ends in this identifier. Operators are under "operator".
    std::vector<const HistoryEntry*> with_identifier(Family family, std::string_view identifier) const;

    /// The entities, of any release, with this name or link name.
    std::vector<const HistoryEntry*> with_name(Family family, std::string_view name) const;

    /// False if neither the family's history nor its supplement spells the identifier. That is quicker to tell than to
    /// index them, so long as few are asked about.
    bool may_know(Family family, std::string_view identifier) const;

    /// Every name, the reserved ones too, sorted.
    std::vector<std::string_view> all_names(Family family) const;

    const std::vector<HistoryFact>& facts(Family family, const std::string& name) const;
    const std::unordered_map<std::string, std::vector<HistoryFact>>& facts(Family family) const;

    /// The records that `name` is or stands for, on any release.
    std::set<std::string> records_behind(Family family, std::string_view name) const;

    const Catalog& catalog;

private:
    friend const HeaderStructure& structure_of(const History&, const HistoryHeader&, ReleaseMask);

    struct Line {
        std::string_view identifier;
        std::string_view name;
        const HistoryHeader* header = nullptr;
        std::size_t number = 0;
    };

    struct FamilyData {
        std::deque<HistoryComponent> components;
        std::deque<HistoryHeader> headers;
        std::unordered_multimap<std::string_view, const HistoryHeader*> by_spelling;
        std::vector<std::pair<std::uint64_t, Line>> index; ///< Sorted by the identifier's hash.
        /// Those not yet in `facts`, by the last part of their symbol, which every name that they stand for ends in.
        std::optional<std::unordered_map<std::string, std::vector<DatedFact>>> unread_facts;
        std::unordered_map<std::string, std::vector<HistoryFact>> facts;
    };

    FamilyData& load(Family family) const;
    const FamilyData& indexed(Family family) const;
    std::unordered_map<std::string, std::vector<DatedFact>>& unread_facts(Family family) const;
    void read_facts(Family family, std::vector<DatedFact> dated_facts) const;

    mutable std::map<Family, FamilyData> families_;
    mutable std::map<Family, std::map<std::string, bool, std::less<>>> searched_;
    mutable std::map<std::pair<const HistoryHeader*, ReleaseMask>, std::shared_ptr<const HeaderStructure>> structures_;
};

} // namespace gpucompat
