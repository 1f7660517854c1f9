#pragma once

#include "analysis/judge.h"
#include "parse/invocation.h"
#include "predict/structure.h"

namespace gpucompat {

/// The part of the history that one parse depends on: the entities that the project's code names, those that their
/// declarations name in turn, and the headers that it includes.
class Footprint {
public:
    explicit Footprint(const Trial& trial);

    /// Equal for two releases whose headers this code cannot tell apart, version tests aside. `architecture` is the
    /// device pass's on that release.
    std::uint64_t key_on(Release release, std::string_view architecture) const;

    /// Why the history cannot answer for this code on `release`. Empty if it can.
    std::set<std::string> limits_on(Release release) const;

    /// The names of Thrust and the like that the code spells and the release lacks. Clang cannot report these, because
    /// it reads another release's headers for them.
    std::vector<Finding> absent_borrowed_names(Release release) const;

    bool borrows_headers() const { return !borrowed_headers_.empty(); }

private:
    void collect_mentions(const SourceFile& file);
    void reach(std::string_view identifier);
    void take(const StoredEntry& entry);
    void take_members(const StoredEntry& record);
    std::set<const StoredHeader*> headers_on(Release release) const;
    const HeaderStructure& structure(const StoredHeader& header, ReleaseMask release) const;

    const Trial& trial_;
    const History::Store& store_;
    Family family_;
    std::set<std::string, std::less<>> mentions_;
    std::set<std::string_view> initialised_; ///< Types given a list of values, for which the order of members counts.
    std::set<std::string, std::less<>> reached_;
    std::set<const StoredEntry*> entries_;
    std::vector<const StoredHeader*> included_;
    std::vector<const StoredHeader*> probed_; ///< By __has_include.
    std::set<std::string_view> version_aliases_;
    mutable std::unordered_map<const StoredEntry*, std::uint64_t> shapes_;
    std::set<std::string> borrowed_headers_;
    std::vector<TokenSite> borrowed_names_;
    mutable std::map<std::pair<const StoredHeader*, ReleaseMask>, HeaderStructure> structures_;
    bool computes_with_version_ = false; ///< A constant expression, not just an #if, depends on a version macro.
};

} // namespace gpucompat
