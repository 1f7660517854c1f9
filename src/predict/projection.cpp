#include "predict/projection.h"

#include <algorithm>
#include <filesystem>

namespace gpucompat {
namespace {

/// Projects a header on a release that was not extracted. The conditions and scopes are those of the extracted release
/// next to it, the carrier; each named entity takes the form that its dates give it.
class Interpolation {
public:
    Interpolation(const History::Store& store, const StoredHeader& header, Release release, ReleaseMask carrier)
        : store_(store), header_(header), release_(release), carrier_(carrier) {}

    std::vector<ProjectedEntry> run() {
        for (std::size_t line = 0; line < header_.lines.size(); ++line) {
            visit(header_.entry(line));
        }
        add_vanished();
        return std::move(entries_);
    }

private:
    /// A record, enumeration or scope that is open in the weave.
    struct Open {
        const StoredEntry* entry = nullptr;
        bool is_shown = false;
    };

    const Dating& dating_of(const std::string& name) {
        const auto [slot, is_new] = datings_.try_emplace(name);
        if (is_new) {
            slot->second = date_name(store_, *header_.component, name, release_);
        }
        return slot->second;
    }

    bool is_inside_hidden(const StoredEntry& entry) const {
        return std::ranges::any_of(open_, [&](const Open& open) {
            return !open.is_shown && (open.entry->releases & entry.releases & carrier_) != 0;
        });
    }

    void visit(const StoredEntry& entry) {
        const bool in_carrier = (entry.releases & carrier_) != 0;
        const bool opens =
            entry.kind == EntryKind::record || entry.kind == EntryKind::enumeration || entry.kind == EntryKind::scope;
        const ReleaseMask before = header_.component->at_or_before(release_);
        if ((entry.releases & (carrier_ | before)) == 0) {
            return;
        }
        if (entry.kind == EntryKind::end) {
            close(entry);
        } else if (entry.kind > EntryKind::end || (entry.name.empty() && !opens)) {
            if (in_carrier && (entry.kind > EntryKind::end || !is_inside_hidden(entry))) {
                entries_.push_back({&entry, entry.deprecated});
            }
        } else if (opens) {
            open(entry, in_carrier);
        } else {
            add_entity(entry);
        }
    }

    /// A record that both neighbours have is always the carrier's, and its members are dated one by one.
    void open(const StoredEntry& entry, bool in_carrier) {
        const ReleaseMask like = entry.name.empty() ? carrier_ : dating_of(entry.name).like;
        const bool carrier_has_it =
            in_carrier ||
            std::ranges::any_of(store_.with_name(release_.family, entry.name), [&](const StoredEntry* other) {
                return other->kind == entry.kind && (other->releases & carrier_) != 0;
            });
        const bool exists = entry.name.empty() || std::ranges::any_of(store_.with_name(release_.family, entry.name),
                                                                      [&](const StoredEntry* other) {
                                                                          return (other->releases & like) != 0;
                                                                      });
        const bool is_shown = exists && !is_inside_hidden(entry) &&
                              (in_carrier || (!carrier_has_it && !entry.name.empty() && (entry.releases & like) != 0));
        if (in_carrier || !carrier_has_it) {
            open_.push_back({&entry, is_shown});
        }
        if (is_shown) {
            entries_.push_back({&entry, entry.deprecated});
        }
    }

    void close(const StoredEntry& end) {
        const auto match = std::ranges::find_if(open_.rbegin(), open_.rend(), [&](const Open& open) {
            const ReleaseMask own = (open.entry->releases & carrier_) != 0 ? carrier_ : open.entry->releases;
            return open.entry->name == end.name && (own & end.releases) != 0;
        });
        if (match == open_.rend()) {
            // The second brace of a record whose head stands twice, under #if and #else, has been seen.
            return;
        }
        if (match->is_shown) {
            entries_.push_back({&end, false});
        }
        const std::string name = match->entry->name;
        open_.erase(std::next(match).base());
        std::erase_if(open_, [&](const Open& open) { return !name.empty() && open.entry->name == name; });
    }

    /// Whether a member or enumerator of another release would land in the record or enumeration that it belongs to.
    bool fits_here(const StoredEntry& entry) const {
        const auto innermost = std::ranges::find_if(open_.rbegin(), open_.rend(), &Open::is_shown);
        const EntryKind around = innermost == open_.rend() ? EntryKind::scope : innermost->entry->kind;
        if (entry.kind == EntryKind::macro) {
            return true;
        }
        return entry.kind == EntryKind::enumerator ? around == EntryKind::enumeration
               : entry.kind == EntryKind::field    ? around == EntryKind::record
                                                   : around != EntryKind::enumeration;
    }

    void add_entity(const StoredEntry& entry) {
        const Dating& dating = dating_of(entry.name);
        if (is_inside_hidden(entry) || !fits_here(entry)) {
            return;
        }
        const bool deprecated = entry.deprecated && !dating.not_yet_deprecated;
        // A header that only the older neighbour has keeps what the newer one lacks.
        if (dating.shows(entry) || (!dating.is_settled && (entry.releases & carrier_) != 0)) {
            entries_.push_back({&entry, deprecated});
        } else if (dating.older_form != nullptr && dating.older_form->kind == entry.kind &&
                   placed_.insert(dating.older_form).second) {
            entries_.push_back({dating.older_form, deprecated});
        }
    }

    /// What only the supplement knows goes last, inside the include guard.
    void add_vanished() {
        std::map<std::string_view, const StoredEntry*> vanished;
        for (const auto& [name, facts] : store_.facts(release_.family)) {
            if (std::ranges::none_of(facts, [&](const StoredFact& fact) {
                    return fact.older_form && fact.older_form->header == &header_;
                })) {
                continue;
            }
            const StoredEntry* const older = dating_of(name).older_form;
            if (older != nullptr && !placed_.contains(older) && older->kind != EntryKind::field) {
                vanished[name] = older;
            }
        }
        // The last one may be an #endif that is not the guard's, but a repeated declaration does no harm.
        const bool is_guarded = !entries_.empty() && entries_.front().entry->kind == EntryKind::if_ &&
                                entries_.front().entry->text.starts_with("!defined") &&
                                entries_.back().entry->kind == EntryKind::endif;
        std::vector<ProjectedEntry> added;
        for (const bool is_type : {true, false}) {
            for (const auto& [name, entry] : vanished) {
                if ((entry->kind != EntryKind::function) == is_type) {
                    added.push_back({entry, false});
                }
            }
        }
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

    const History::Store& store_;
    const StoredHeader& header_;
    Release release_;
    ReleaseMask carrier_;
    std::unordered_map<std::string, Dating> datings_;
    std::vector<Open> open_;
    std::set<const StoredEntry*> placed_;
    std::vector<ProjectedEntry> entries_;
};

} // namespace

std::vector<ProjectedEntry> project_header(const History::Store& store, const StoredHeader& header, Release release) {
    const ReleaseMask before = header.component->at_or_before(release) & header.releases;
    const ReleaseMask after = header.component->at_or_after(release) & header.releases;
    if (before == 0 && after == 0) {
        return {};
    }
    if (before != after) {
        const bool is_removed = after == 0 && header_presence(store, header, release) == Presence::absent;
        return is_removed ? std::vector<ProjectedEntry>()
                          : Interpolation(store, header, release, after != 0 ? after : before).run();
    }
    std::vector<ProjectedEntry> entries;
    for (std::size_t line = 0; line < header.lines.size(); ++line) {
        if (const StoredEntry& entry = header.entry(line); (entry.releases & after) != 0) {
            entries.push_back({&entry, entry.deprecated});
        }
    }
    return entries;
}

const StoredHeader* included_header(const History::Store& store, const StoredEntry& include) {
    const std::string spelled = include.text.substr(1, include.text.size() - 2);
    const std::filesystem::path beside = std::filesystem::path(include.header->path).parent_path() / spelled;
    for (const std::string& path : {beside.lexically_normal().string(), spelled}) {
        const std::vector<const StoredHeader*> found = store.find_header(include.header->component->family, path);
        if (!found.empty()) {
            return found.front();
        }
    }
    return nullptr;
}

} // namespace gpucompat
