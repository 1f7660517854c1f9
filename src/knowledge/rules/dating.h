#pragma once

#include "knowledge/rules/history.h"

namespace gpucompat {

/// The form that a name has on a release. Where that release's headers were not extracted, it is the form of the next
/// newer one that was, with the changes undone that the supplement dates in between. Past the newest extracted release
/// it is that one's form, with the changes made that the supplement dates since.
struct Dating {
    ReleaseMask like = 0;                     ///< The extracted release whose entries serve; 0 if the name is absent.
    const HistoryEntry* older_form = nullptr; ///< Takes the place of those of the entries that are of its kind.
    std::optional<bool> deprecated;           ///< Where that is not as the entries say.
    bool is_settled = true;  ///< False if it changed at an unknown date, so that `like` is only a guess.
    bool is_carried = false; ///< It is not settled because the release is newer than all that is known of the name.

    /// Whether `entry`, which has this name, is part of that form.
    bool shows(const HistoryEntry& entry) const;
};

Dating date_name(const History& history, const HistoryComponent& component, const std::string& name, Release release);

Dating date_header(const History& history, const HistoryHeader& header, Release release);
Presence header_presence(const History& history, const HistoryHeader& header, Release release);

/// The entities that have `name` on `release`, and whether that is certain.
struct Forms {
    std::vector<const HistoryEntry*> entries;
    bool is_settled = true;
    bool is_carried = false; ///< As in `Dating`.
    std::optional<bool> deprecated;

    /// Whether the entries stand for the release where ranges are drawn, which stay open at the newest end.
    bool is_usable() const { return is_settled || is_carried; }
};

/// It follows a macro that is just another name, and a typedef before a member. Nothing is settled about a name that
/// the family never had.
Forms forms_on(const History& history, std::string_view name, Release release);

} // namespace gpucompat
