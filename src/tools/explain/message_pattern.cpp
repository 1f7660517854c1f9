#include "tools/explain/message_pattern.h"

#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "tools/explain/log_text.h"

#include <algorithm>
#include <cstring>

namespace gpucompat {
namespace {

constexpr std::size_t key_bytes = sizeof(std::uint32_t);
constexpr std::size_t longest_hole = 600;

std::uint32_t key_at(std::string_view text, std::size_t at) {
    std::uint32_t key = 0;
    std::memcpy(&key, &text[at], key_bytes);
    return key;
}

std::size_t slot_of(std::uint32_t key) {
    return (key * 2654435761U) >> 16U;
}

std::size_t digits_length(std::string_view text) {
    return std::min(text.find_first_not_of("0123456789"), text.size());
}

/// How much of `text` the hole takes; 0 if it does not fit.
std::size_t hole_length(std::string_view hole, std::string_view text, std::string_view next) {
    if (hole == "name") {
        std::size_t length = 0;
        while (length < text.size() && (is_name_character(text[length]) || text.substr(length).starts_with("::"))) {
            length += text[length] == ':' ? 2U : 1U;
        }
        return length;
    }
    if (hole == "version") {
        const std::size_t major = digits_length(text);
        const std::size_t minor = text.substr(major).starts_with('.') ? digits_length(text.substr(major + 1)) : 0;
        return major > 0 && minor > 0 ? major + 1 + minor : 0;
    }
    if (hole == "expected" || hole == "passed") {
        return digits_length(text);
    }
    const std::size_t length = next.empty() ? std::min(text.find(' '), text.size()) : text.find(next);
    // What stands in quotes ends at the closing one, so that a hole never spans two messages.
    return length == std::string_view::npos || (next.starts_with('\'') && text.find('\'') < length) ? 0 : length;
}

} // namespace

void PatternSet::add(std::string_view pattern) {
    Pattern parsed;
    for (std::string_view rest = pattern; !rest.empty();) {
        const std::size_t open = rest.find('{');
        const std::size_t close = rest.find('}', open);
        if (close == std::string_view::npos) {
            parsed.pieces.push_back({std::string(rest), ""});
            break;
        }
        parsed.pieces.push_back(
            {std::string(rest.substr(0, open)), std::string(rest.substr(open + 1, close - open - 1))});
        rest.remove_prefix(close + 1);
    }
    const auto longest = std::ranges::max_element(parsed.pieces, {}, [](const Piece& p) { return p.text.size(); });
    if (parsed.pieces.empty() || parsed.pieces.front().text.empty() || longest->text.size() < key_bytes) {
        throw Error("the log pattern '" + std::string(pattern) +
                    "' must start with text, and have four characters of text in a row");
    }
    parsed.anchor = static_cast<std::size_t>(longest - parsed.pieces.begin());
    const std::uint32_t key = key_at(longest->text, 0);
    may_start_anchor_.set(slot_of(key));
    by_anchor_.emplace(key, patterns_.size());
    patterns_.push_back(std::move(parsed));
}

bool PatternSet::match_at(std::string_view line, std::size_t anchor_offset, PatternMatch& match) const {
    const Pattern& pattern = patterns_[match.pattern];
    std::size_t at = match.begin;
    for (std::size_t i = 0; i < pattern.pieces.size(); ++i) {
        const Piece& piece = pattern.pieces[i];
        if (!line.substr(at).starts_with(piece.text) || (i == pattern.anchor && at != anchor_offset)) {
            return false;
        }
        at += piece.text.size();
        if (!piece.hole.empty()) {
            const std::string_view next =
                i + 1 < pattern.pieces.size() ? pattern.pieces[i + 1].text : std::string_view();
            const std::size_t length = hole_length(piece.hole, line.substr(at, longest_hole), next);
            if (length == 0) {
                return false;
            }
            match.holes[piece.hole] = line.substr(at, length);
            at += length;
        }
    }
    match.end = at;
    return true;
}

std::vector<PatternMatch> PatternSet::find(std::string_view line) const {
    std::vector<PatternMatch> matches;
    for (std::size_t at = 0; at + key_bytes <= line.size(); ++at) {
        const std::uint32_t key = key_at(line, at);
        if (!may_start_anchor_[slot_of(key)]) {
            continue;
        }
        for (auto [entry, last] = by_anchor_.equal_range(key); entry != last; ++entry) {
            const Pattern& pattern = patterns_[entry->second];
            if (!line.substr(at).starts_with(pattern.pieces[pattern.anchor].text)) {
                continue;
            }
            const std::size_t reach = pattern.anchor == 0 ? 0 : std::min(at, longest_hole);
            for (std::size_t back = 0; back <= reach; ++back) {
                if (line[at - back] != pattern.pieces[0].text[0]) {
                    continue;
                }
                if (PatternMatch match{.pattern = entry->second, .begin = at - back}; match_at(line, at, match)) {
                    matches.push_back(std::move(match));
                    break;
                }
            }
        }
    }
    std::ranges::stable_sort(matches, {}, &PatternMatch::pattern);
    return matches;
}

} // namespace gpucompat
