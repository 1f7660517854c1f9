#include "knowledge/rules/history_header.h"
#include "base/io/digest.h"
#include "base/syntax/text.h"
#include "knowledge/rules/release_range.h"
#include <algorithm>
#include <bit>
#include <map>

namespace gpucompat {

// Decoding every line would take longer than most scans, so lines are first told apart by their leading bytes, which
// `format_entry` fixes. No other file looks at them.
namespace {

/// Takes `key` and its string off the front of `line`, if they are there.
std::string_view take_string(std::string_view& line, std::string_view key) {
    if (!line.starts_with(key)) {
        return {};
    }
    const std::size_t end = line.find("\",\"", key.size());
    const std::string_view value = line.substr(key.size(), end - key.size());
    line.remove_prefix(end + 2);
    return value;
}

bool is_directive(std::string_view line) {
    constexpr std::string_view starts[] = {R"({"kind":"if")",      R"({"kind":"else")",  R"({"kind":"endif")",
                                           R"({"kind":"include")", R"({"kind":"error")", R"({"kind":"warning")"};
    return line[2] == 'k'
               ? std::ranges::any_of(starts, [line](std::string_view start) { return line.starts_with(start); })
               : contains(line.substr(0, line.find(R"("in":)")), R"("kind":"undef")");
}

} // namespace

ReleaseMask mask_of(const std::string& ranges, const HistoryComponent& component) {
    static std::map<std::pair<const Component*, std::string>, ReleaseMask> known;
    const auto [entry, is_new] = known.try_emplace({component.layout, ranges});
    if (is_new) {
        const ReleaseSet among(component.releases.begin(), component.releases.end());
        const ReleaseSet selected = select_releases(ranges, among).value();
        for (const Release release : selected) {
            entry->second |= component.at_or_after(release);
        }
    }
    return entry->second;
}

ReleaseMask HistoryComponent::at_or_before(Release release) const {
    const auto next = std::ranges::upper_bound(releases, release);
    return next == releases.begin() ? 0 : ReleaseMask{1} << (next - releases.begin() - 1);
}

ReleaseMask HistoryComponent::at_or_after(Release release) const {
    const auto found = std::ranges::lower_bound(releases, release);
    return found == releases.end() ? 0 : ReleaseMask{1} << (found - releases.begin());
}

Release HistoryComponent::release_of(ReleaseMask bit) const {
    return releases.at(static_cast<std::size_t>(std::countr_zero(bit)));
}

HistoryHeader::HistoryHeader(std::string own_path, const HistoryComponent& owner, ReleaseMask present,
                             std::optional<std::vector<std::string_view>> lines)
    : path(std::move(own_path)), component(&owner), releases(present), is_generated(lines && !path.empty()),
      lines_(std::move(lines).value_or(std::vector<std::string_view>())) {}

const HistoryEntry& HistoryHeader::entry(std::size_t line) const {
    decoded_.resize(lines_.size());
    if (!decoded_[line]) {
        std::string ranges;
        Entry read = parse_entry(lines_[line], ranges);
        decoded_[line] =
            std::make_unique<HistoryEntry>(HistoryEntry{std::move(read), this, mask_of(ranges, *component), line});
    }
    return *decoded_[line];
}

std::array<std::string_view, 2> HistoryHeader::names_at(std::size_t line) const {
    std::string_view rest = lines_[line].substr(1);
    const std::array<std::string_view, 2> names = {take_string(rest, R"("name":")"), take_string(rest, R"("link":")")};
    const bool declares = !rest.starts_with(R"("kind":"end")") && !rest.starts_with(R"("kind":"undef")");
    return declares ? names : std::array<std::string_view, 2>();
}

const std::vector<const HistoryEntry*>& HistoryHeader::directives() const {
    if (!directives_) {
        directives_.emplace();
        for (std::size_t line = 0; line < size(); ++line) {
            if (is_directive(lines_[line])) {
                directives_->push_back(&entry(line));
            }
        }
    }
    return *directives_;
}

std::vector<const HistoryEntry*> HistoryHeader::members_of(const HistoryEntry& record) const {
    const std::string prefix = R"({"name":")" + record.name + "::";
    const std::string end = R"({"name":")" + record.name + R"(","kind":"end")";
    std::vector<const HistoryEntry*> members;
    for (std::size_t line = record.line + 1; line < size() && !record.name.empty(); ++line) {
        if (lines_[line].starts_with(end) && (entry(line).releases & record.releases) == record.releases) {
            break;
        }
        if ((record.kind == EntryKind::enumeration || lines_[line].starts_with(prefix)) && entry(line).is_entity()) {
            members.push_back(&entry(line));
        }
    }
    return members;
}

std::vector<const HistoryEntry*> HistoryHeader::entries_spelling(const std::set<std::string_view>& words) const {
    if (words_.empty()) {
        for (std::size_t line = 0; line < size(); ++line) {
            for (const std::string_view word : identifiers_in(lines_[line])) {
                words_.emplace_back(hash_of(word), line);
            }
        }
        std::ranges::sort(words_);
    }
    std::set<std::size_t> lines;
    for (const std::string_view word : words) {
        for (const auto& [hash, line] :
             std::ranges::equal_range(words_, hash_of(word), {}, &std::pair<std::uint64_t, std::size_t>::first)) {
            if (std::ranges::count(identifiers_in(entry(line).text), word) > 0) {
                lines.insert(line);
            }
        }
    }
    std::vector<const HistoryEntry*> found(lines.size());
    std::ranges::transform(lines, found.begin(), [this](std::size_t line) { return &entry(line); });
    return found;
}

std::vector<const HistoryEntry*> HistoryHeader::aliases_of(std::string_view record) const {
    const std::string field = std::string(R"("record":")").append(record).append("\"");
    std::vector<const HistoryEntry*> aliases;
    for (std::size_t line = 0; line < size(); ++line) {
        if (contains(lines_[line], field)) {
            aliases.push_back(&entry(line));
        }
    }
    return aliases;
}

} // namespace gpucompat
