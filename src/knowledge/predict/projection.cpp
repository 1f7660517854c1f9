#include "knowledge/predict/projection.h"

#include "base/syntax/lexer.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// The records, enumerations and scopes that are open at a point of one release's entries.
class Nesting {
public:
    struct Open {
        const HistoryEntry* entry = nullptr;
        bool is_shown = false;
    };

    /// A head that stands twice, under #if and #else, opens once.
    void open(const HistoryEntry& entry, bool is_shown) {
        if (entry.name.empty() || open_.empty() || open_.back().entry->name != entry.name) {
            open_.push_back({&entry, is_shown});
        }
    }

    /// Returns whether what it closed was shown.
    bool close() {
        const bool was_shown = !open_.empty() && open_.back().is_shown;
        open_.resize(open_.empty() ? 0 : open_.size() - 1);
        return was_shown;
    }

    /// The innermost record or enumeration, or null outside any.
    const Open* body() const {
        return open_.empty() || open_.back().entry->kind == EntryKind::scope ? nullptr : &open_.back();
    }

private:
    std::vector<Open> open_;
};

bool opens(const HistoryEntry& entry) {
    return entry.kind == EntryKind::record || entry.kind == EntryKind::enumeration || entry.kind == EntryKind::scope;
}

/// Projects a header on a release that was not extracted. The conditions and scopes are those of the extracted release
/// next to it, the reference. Each entity takes the form that its dates give it, which may be the older neighbour's.
class Interpolation {
public:
    Interpolation(const History& history, const HistoryHeader& header, Release release, ReleaseMask reference)
        : history_(history), header_(header), release_(release), reference_(reference),
          older_(header.component->at_or_before(release) & ~reference) {}

    std::vector<ProjectedEntry> run() {
        for (std::size_t line = 0; line < header_.size(); ++line) {
            const HistoryEntry& entry = header_.entry(line);
            if ((entry.releases & older_) != 0) {
                visit_older(entry);
            }
            if ((entry.releases & reference_) != 0) {
                visit_reference(entry);
            }
            if (nesting_.body() == nullptr && (older_nesting_.body() == nullptr || !older_nesting_.body()->is_shown)) {
                entries_.insert(entries_.end(), waiting_.begin(), waiting_.end());
                waiting_.clear();
            }
        }
        add_vanished();
        return std::move(entries_);
    }

private:
    const Dating& dating_of(const std::string& name) {
        const auto [slot, is_new] = datings_.try_emplace(name);
        if (is_new) {
            slot->second = date_name(history_, *header_.component, name, release_);
        }
        return slot->second;
    }

    bool exists_in(const HistoryEntry& entry, ReleaseMask release) const {
        return std::ranges::any_of(history_.with_name(release_.family, entry.name), [&](const HistoryEntry* other) {
            return other->kind == entry.kind && (other->releases & release) != 0;
        });
    }

    ProjectedEntry projected(const HistoryEntry& entry) {
        return {&entry, dating_of(entry.name).deprecated.value_or(entry.deprecated) && entry.kind != EntryKind::macro};
    }

    /// Whether an #error is for headers of different releases mixed together, which these are by design.
    bool checks_own_version(const HistoryEntry& error) const {
        const HeaderStructure& structure = structure_of(history_, header_, reference_);
        const HistoryEntry* const test = structure.branches[structure.branch_at(error.line)].test;
        return test != nullptr && std::ranges::any_of(lex(test->text).tokens, [&](const Token& token) {
                   const VersionMacro* const macro = history_.catalog.version_macro(token.text);
                   return macro != nullptr && macro->family == release_.family && macro->source == MacroSource::header;
               });
    }

    /// A header that is written before its date, because another includes it, needs its include guard all the same.
    bool is_guard(const HistoryEntry& entry) const {
        return entry.kind == EntryKind::macro && entries_.size() == 1 &&
               entries_.front().entry->text == "!defined(" + entry.name + ')';
    }

    /// The supplement dates names, and a specialisation has that of its template. It is as old as its arguments.
    bool specialises_for_absent(const HistoryEntry& entry) {
        return entry.text.starts_with("template<>") &&
               std::ranges::any_of(lex(entry.text).tokens, [&](const Token& token) {
                   const std::string name(token.text);
                   return !history_.with_name(release_.family, name).empty() && dating_of(name).like == 0 &&
                          dating_of(name).older_form == nullptr && history_.facts(release_.family).contains(name);
               });
    }

    void visit_reference(const HistoryEntry& entry) {
        const bool is_visible = nesting_.body() == nullptr || nesting_.body()->is_shown;
        bool is_shown = is_visible;
        if (entry.kind == EntryKind::end) {
            is_shown = nesting_.close();
        } else if (opens(entry)) {
            // A record that both neighbours have is always the reference's, and its members are dated one by one.
            is_shown = is_visible && (entry.name.empty() || exists_in(entry, dating_of(entry.name).like));
            nesting_.open(entry, is_shown);
        } else if (entry.kind > EntryKind::end) {
            is_shown = entry.kind != EntryKind::error || !checks_own_version(entry);
        } else if (is_visible && !entry.name.empty()) {
            const Dating& dating = dating_of(entry.name);
            // A header that only the older neighbour has keeps what may not have gone yet.
            is_shown = dating.shows(entry) || (!dating.is_settled && dating.older_form == nullptr) || is_guard(entry);
            is_shown = is_shown && !specialises_for_absent(entry);
            if (!is_shown && dating.older_form != nullptr && dating.older_form->kind == entry.kind &&
                placed_.insert(dating.older_form).second) {
                entries_.push_back({dating.older_form, projected(entry).deprecated});
            }
        }
        if (is_shown) {
            entries_.push_back(projected(entry));
        }
    }

    /// Brings in what the reference lacks: a whole record, a member for one of the reference's, or a lone declaration.
    void visit_older(const HistoryEntry& entry) {
        const Nesting::Open* const body = older_nesting_.body();
        const bool is_copying = body != nullptr && body->is_shown;
        bool is_copied = is_copying && entry.kind < EntryKind::end;
        if (entry.kind == EntryKind::end) {
            is_copied = older_nesting_.close();
        } else if (opens(entry)) {
            is_copied = is_copying ? body->entry->name != entry.name || entry.name.empty()
                                   : body == nullptr && !entry.name.empty() && dating_of(entry.name).shows(entry) &&
                                         !exists_in(entry, reference_);
            older_nesting_.open(entry, is_copied);
        } else if (!is_copying && entry.is_entity() && (entry.releases & reference_) == 0 &&
                   dating_of(entry.name).shows(entry)) {
            const Nesting::Open* const home = nesting_.body();
            is_copied = body == nullptr;
            if (body != nullptr && home != nullptr && home->is_shown && home->entry->text == body->entry->text) {
                entries_.push_back(projected(entry));
            }
        }
        if (is_copied) {
            waiting_.push_back(projected(entry));
        }
    }

    /// What only the supplement knows goes last, inside the include guard.
    void add_vanished() {
        std::map<std::string_view, const HistoryEntry*> vanished;
        for (const auto& [name, facts] : history_.facts(release_.family)) {
            if (std::ranges::none_of(facts, [&](const HistoryFact& fact) {
                    return fact.older_form && fact.older_form->header == &header_;
                })) {
                continue;
            }
            const HistoryEntry* const older = dating_of(name).older_form;
            if (older != nullptr && !placed_.contains(older) && older->kind != EntryKind::field &&
                older->kind != EntryKind::name) {
                vanished[name] = older;
            }
        }
        // An enumeration that vanished whole declares its enumerators itself.
        std::string enumerations;
        for (const auto& [name, entry] : vanished) {
            enumerations += entry->text.starts_with("typedef enum {") ? entry->text : "";
        }
        std::vector<ProjectedEntry> added;
        for (const auto& [name, entry] : vanished) {
            if (entry->kind != EntryKind::enumerator || !contains(enumerations, ' ' + entry->text)) {
                added.push_back({entry, false});
            }
        }
        std::ranges::stable_partition(added,
                                      [](ProjectedEntry each) { return each.entry->kind != EntryKind::function; });
        // The last one may be an #endif that is not the guard's, but a repeated declaration does no harm.
        const bool is_guarded = !entries_.empty() && entries_.front().entry->kind == EntryKind::if_ &&
                                entries_.front().entry->text.starts_with("!defined") &&
                                entries_.back().entry->kind == EntryKind::endif;
        entries_.insert(is_guarded ? guard_end() : entries_.end(), added.begin(), added.end());
    }

    /// The #endif of the conditional that holds the most entries.
    std::vector<ProjectedEntry>::iterator guard_end() {
        std::vector<std::size_t> starts;
        std::pair<std::size_t, std::size_t> longest = {0, entries_.size()};
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            if (entries_[i].entry->kind == EntryKind::if_) {
                starts.push_back(i);
            } else if (entries_[i].entry->kind == EntryKind::endif && !starts.empty()) {
                longest = std::max(longest, std::pair(i - starts.back(), i));
                starts.pop_back();
            }
        }
        return entries_.begin() + static_cast<std::ptrdiff_t>(longest.second);
    }

    const History& history_;
    const HistoryHeader& header_;
    Release release_;
    ReleaseMask reference_;
    ReleaseMask older_;
    std::unordered_map<std::string, Dating> datings_;
    Nesting nesting_;
    Nesting older_nesting_;               ///< Here, what is shown is what is being copied.
    std::vector<ProjectedEntry> waiting_; ///< The older neighbour's, until the reference is outside any record.
    std::set<const HistoryEntry*> placed_;
    std::vector<ProjectedEntry> entries_;
};

} // namespace

std::vector<ProjectedEntry> project_header(const History& history, const HistoryHeader& header, Release release) {
    const ReleaseMask before = header.component->at_or_before(release) & header.releases;
    const ReleaseMask after = header.component->at_or_after(release) & header.releases;
    if (before == 0 && after == 0) {
        return {};
    }
    if (before != after) {
        const bool is_removed = after == 0 && header_presence(history, header, release) == Presence::absent;
        return is_removed ? std::vector<ProjectedEntry>()
                          : Interpolation(history, header, release, after != 0 ? after : before).run();
    }
    std::vector<ProjectedEntry> entries;
    for (std::size_t line = 0; line < header.size(); ++line) {
        if (const HistoryEntry& entry = header.entry(line); (entry.releases & after) != 0) {
            entries.push_back({&entry, entry.deprecated});
        }
    }
    return entries;
}

} // namespace gpucompat
