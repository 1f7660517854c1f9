#pragma once

#include "knowledge/rules/components.h"
#include "knowledge/rules/entry.h"
#include "knowledge/rules/supplement.h"
#include <array>
#include <cstdint>
#include <memory>
#include <optional>

namespace gpucompat {

/// Bit i stands for a component's i-th extracted release.
using ReleaseMask = std::uint64_t;

struct HistoryComponent {
    const Component* layout = nullptr;
    Family family = Family::cuda;
    std::vector<Release> releases; ///< Those whose headers had it, oldest first.

    /// The bits of the extracted releases next to `release`, or 0 where there is none. They are equal if `release` was
    /// extracted itself.
    ReleaseMask at_or_before(Release release) const;
    ReleaseMask at_or_after(Release release) const;
    Release release_of(ReleaseMask bit) const;
};

class HistoryHeader;

struct HistoryEntry : Entry {
    const HistoryHeader* header = nullptr;
    ReleaseMask releases = 0;
    std::size_t line = 0;
    mutable std::optional<std::string> shape; ///< Its `shape_of`, once dating has needed that.
};

/// A header on all the extracted releases at once. Its entries are decoded when they are first asked for.
class HistoryHeader {
public:
    /// `lines` are those of its file in rules/history/.
    HistoryHeader(std::string own_path, const HistoryComponent& owner, ReleaseMask present,
                  std::optional<std::vector<std::string_view>> lines);

    std::string path; ///< Empty for a list of names.
    const HistoryComponent* component = nullptr;
    ReleaseMask releases = 0;
    bool is_generated = false; ///< Else prediction borrows it, and it has no entries.

    std::size_t size() const { return lines_.size(); }
    const HistoryEntry& entry(std::size_t line) const;

    /// The name and the link name under which a line declares something. Either may be empty.
    std::array<std::string_view, 2> names_at(std::size_t line) const;
    /// Its conditions, #includes, #undefs, #errors and #warnings, in order.
    const std::vector<const HistoryEntry*>& directives() const;
    /// The members of one of its records, or the enumerators of an enumeration.
    std::vector<const HistoryEntry*> members_of(const HistoryEntry& record) const;
    /// Its entries whose text has one of these words.
    std::vector<const HistoryEntry*> entries_spelling(const std::set<std::string_view>& words) const;
    /// Its typedefs of the record.
    std::vector<const HistoryEntry*> aliases_of(std::string_view record) const;

private:
    std::vector<std::string_view> lines_;
    mutable std::vector<std::unique_ptr<HistoryEntry>> decoded_;
    mutable std::optional<std::vector<const HistoryEntry*>> directives_;
    mutable std::vector<std::pair<std::uint64_t, std::size_t>> words_; ///< Sorted: a word's hash, and a line with it.
};

/// A dated fact under the history's own name for its symbol.
struct HistoryFact : DatedFact {
    std::optional<HistoryEntry> older_form;
};

/// Whether these facts are all that is known of a name: that it came with some release, but not how it is declared.
/// The `older_form` of that fact is then an entry of the kind `name`.
inline bool is_bare_name(const std::vector<HistoryFact>& facts) {
    return !facts.empty() && facts.front().older_form && facts.front().older_form->kind == EntryKind::name;
}

/// The releases that a list of ranges in the history's files names.
ReleaseMask mask_of(const std::string& ranges, const HistoryComponent& component);

} // namespace gpucompat
