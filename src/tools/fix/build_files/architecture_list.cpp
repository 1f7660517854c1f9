#include "tools/fix/build_files/architecture_list.h"

#include "base/syntax/text.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>

namespace gpucompat::fix {
namespace {

constexpr std::string_view list_separators = " \t\r\n\\;";

struct ListEntry {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<TextEdit> swaps = {};
    bool is_optional = false;
    bool is_kept = true;
    std::string number = {}; ///< After the swaps.
    bool has_binary = true;
    bool has_ptx = true;
};

/// The entry that the word from `begin` up to `end` ends, if it is one.
std::optional<ListEntry> entry_of(std::string_view text, std::size_t begin, std::size_t end) {
    if (std::ranges::count(text.substr(begin, end - begin), '"') % 2 != 0) {
        begin += text[begin] == '"' ? 1 : 0;
        end -= text[end - 1] == '"' ? 1 : 0;
    }
    std::string_view word = text.substr(begin, std::max(begin, end) - begin);
    if (const std::size_t arch = word.find("arch=compute_"); arch != std::string_view::npos) {
        const std::string_view head = text.substr(0, text.find_last_not_of(" \t\r\n\\;=", begin + arch - 1) + 1);
        for (const std::string_view option : {"--generate-code", "-gencode"}) {
            if (head.ends_with(option) && !contains(word.substr(0, arch), "\"") &&
                word.find_first_of("$<>") == std::string_view::npos) {
                return ListEntry{head.size() - option.size(), end};
            }
        }
        return std::nullopt;
    }
    for (const std::string_view suffix : {"-real", "-virtual", "+PTX", "a", "f"}) {
        word.remove_suffix(word.ends_with(suffix) ? suffix.size() : 0);
    }
    const bool is_number = word.size() > 1 && word.find_first_not_of("0123456789.") == std::string_view::npos;
    return is_number ? std::optional(ListEntry{begin, end}) : std::nullopt;
}

void describe_entry(ListEntry& entry, std::string_view text) {
    const std::string after = replaced(edited(text, entry.begin, entry.end, entry.swaps), ".", "");
    const std::size_t digit = after.find_first_of("0123456789");
    entry.number = after.substr(digit, after.find_first_not_of("0123456789af", digit) - digit);
    if (const std::size_t code = after.find(",code="); code != std::string::npos) {
        // The GPUs that it serves are those of its code, whatever that is compiled from.
        std::set<std::string> served;
        for (std::size_t at = after.find('_', code); at != std::string::npos; at = after.find('_', at + 1)) {
            served.insert(after.substr(at + 1, after.find_first_not_of("0123456789af", at + 1) - at - 1));
        }
        entry.number = join(std::vector(served.begin(), served.end()), " ");
        entry.has_binary = contains(after.substr(code), "sm_");
        entry.has_ptx = contains(after.substr(code), "compute_");
    } else {
        entry.has_binary = !after.ends_with("-virtual");
        entry.has_ptx = contains(text.substr(entry.begin, entry.end - entry.begin), ".") ? after.ends_with("PTX")
                                                                                         : !after.ends_with("-real");
    }
}

std::vector<ListEntry> list_entries(std::string_view text, std::size_t begin,
                                    const std::vector<ArchitectureSwap>& swaps) {
    constexpr std::string_view breaks = " \t\r\n;()";
    std::vector<ListEntry> entries;
    for (begin = text.find_first_not_of(breaks, begin); begin < text.size();
         begin = text.find_first_not_of(breaks, begin)) {
        const bool is_comment = text[begin] == '#';
        const std::size_t end = std::min(text.find_first_of(is_comment ? "\n" : breaks, begin), text.size());
        if (std::optional<ListEntry> entry = is_comment ? std::nullopt : entry_of(text, begin, end)) {
            for (const ArchitectureSwap& swap : swaps) {
                if (entry->begin <= swap.edit.begin && swap.edit.end <= entry->end &&
                    std::ranges::count(entry->swaps, swap.edit) == 0) {
                    entry->swaps.push_back(swap.edit);
                    entry->is_optional = swap.is_optional;
                }
            }
            describe_entry(*entry, text);
            entries.push_back(std::move(*entry));
        }
        begin = end;
    }
    return entries;
}

/// The line around an entry that has it to itself, as `FLAGS += -gencode ...` has.
std::optional<TextEdit> own_line(std::string_view text, const ListEntry& entry) {
    const std::size_t begin = text.rfind('\n', entry.begin) + 1;
    const std::size_t end = std::min(text.find('\n', entry.end), text.size() - 1) + 1;
    return variable_given_architecture(text.substr(begin, end - begin)).empty()
               ? std::nullopt
               : std::optional(TextEdit{begin, end, ""});
}

/// Adds the edits for the entries of one list.
void thin_list(std::string_view text, std::span<ListEntry> list, std::vector<TextEdit>& removals) {
    for (ListEntry& entry : list) {
        const auto serves_instead = [&](const ListEntry& other) {
            return &other != &entry && other.is_kept &&
                   ((entry.is_optional && !other.is_optional && (other.has_ptx || !entry.has_ptx)) ||
                    (other.number == entry.number && other.has_ptx >= entry.has_ptx &&
                     other.has_binary >= entry.has_binary));
        };
        entry.is_kept = entry.swaps.empty() || std::ranges::none_of(list, serves_instead);
    }
    for (std::size_t i = 0; i < list.size(); ++i) {
        if (!list[i].is_kept) {
            const bool has_later = std::ranges::any_of(list.subspan(i), &ListEntry::is_kept);
            removals.push_back(own_line(text, list[i])
                                   .value_or(TextEdit{has_later ? list[i].begin : list[i - 1].end,
                                                      has_later ? list[i + 1].begin : list[i].end, ""}));
        }
    }
}

} // namespace

std::string_view variable_given_architecture(std::string_view line) {
    const std::string_view code = trimmed(line.substr(0, line.find('#')));
    const std::size_t plus = code.find("+=");
    if (plus == std::string_view::npos || line.starts_with('\t') || contains(line, "\\")) {
        return {};
    }
    const std::optional<ListEntry> entry = entry_of(code, code.find_last_of(" \t") + 1, code.size());
    const bool is_all = entry && contains(code, "arch=") && entry->begin == code.find_first_not_of(" \t", plus + 2);
    return is_all ? trimmed(code.substr(0, plus)) : std::string_view();
}

std::vector<TextEdit> without_needless_architectures(std::string_view text, std::size_t begin,
                                                     const std::vector<ArchitectureSwap>& swaps) {
    std::vector<ListEntry> entries = list_entries(text, begin, swaps);
    std::vector<TextEdit> edits;
    for (std::size_t first = 0, i = 1; i <= entries.size(); ++i) {
        if (i == entries.size() || (text.find_first_not_of(list_separators, entries[i - 1].end) < entries[i].begin &&
                                    !(own_line(text, entries[i - 1]) && own_line(text, entries[i])))) {
            thin_list(text, std::span(entries).subspan(first, i - first), edits);
            first = i;
        }
    }
    const std::vector<TextEdit> removals = edits;
    for (const ArchitectureSwap& swap : swaps) {
        if (std::ranges::none_of(removals, [&](const TextEdit& removal) { return clash(removal, swap.edit); })) {
            edits.push_back(swap.edit);
        }
    }
    return edits;
}

} // namespace gpucompat::fix
