#pragma once

#include "frontend/facts/header_set.h"
#include "judge/sharing/mentions.h"

#include <span>

namespace gpucompat {

/// The part of the history that one parse depends on: the entities that the project's code names, those that their
/// declarations name in turn, and the headers that it includes.
class Footprint {
public:
    enum class Scope {
        all,
        predicted, ///< Only the headers that were predicted for this parse.
        described, ///< Only those that the history describes, and prediction need not borrow.
    };

    explicit Footprint(const UnitParse& parsed);

    const Mentions& mentions() const { return mentions_; }
    const std::vector<const HistoryHeader*>& included() const { return included_; } ///< By the project itself.

    const std::vector<const HistoryHeader*>& indirect() const { return indirect_; } ///< Read for anything else.
    /// The entries, of any release, that spell the name of a macro of the project's or of the command's.
    const std::vector<const HistoryEntry*>& entries_under_macros() const;
    /// The mentioned names that the history knows.
    const std::vector<std::string_view>& roots() const { return roots_; }

    /// The entities, of any release, that an identifier names, with their members that count.
    std::span<const HistoryEntry* const> entries_behind(std::string_view identifier) const;

    /// Why the history cannot answer for this code on `release`. Empty if it can.
    std::set<std::string> limits_on(Release release, Scope scope = Scope::all) const;

    /// The names of Thrust and the like that the code spells and the release lacks. Clang cannot report these, because
    /// it reads another release's headers for them.
    std::vector<Finding> absent_borrowed_names(Release release) const;

    bool borrows_headers() const { return !borrowed_headers_.empty(); }
    bool fails_on_warnings() const; ///< On any, by one of the -Werror flags.

private:
    void reach(std::string_view identifier);
    void take(const HistoryEntry& entry, std::string_view identifier);
    void take_members(const HistoryEntry& record);
    std::set<const HistoryHeader*> headers_on(Release release) const;

    const UnitParse& parsed_;
    const History& history_;
    Family family_;
    const Mentions mentions_;
    const bool has_real_templates_;
    std::vector<std::string_view> roots_;
    std::set<std::string, std::less<>> reached_;
    std::set<const HistoryEntry*> entries_;
    std::map<std::string, std::vector<const HistoryEntry*>, std::less<>> behind_;
    std::vector<const HistoryHeader*> included_;
    std::vector<const HistoryHeader*> indirect_;
    mutable std::optional<std::vector<const HistoryEntry*>> under_macros_;
    std::set<std::string> borrowed_headers_;
};

} // namespace gpucompat
