#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gpucompat {

struct PatternMatch {
    std::size_t pattern = 0; ///< Its index, in the order of `add`.
    std::size_t begin = 0;
    std::size_t end = 0;
    std::map<std::string_view, std::string_view> holes;

    /// What the hole took, or nothing if the pattern has no such hole.
    std::string hole(std::string_view name) const { return holes.contains(name) ? std::string(holes.at(name)) : ""; }
};

/// Finds any of many messages in a line, in time that follows the line's length and not their number.
///
/// A pattern is text with holes. `{name}` takes an identifier, which may be qualified; `{version}` takes "12.4";
/// `{expected}` and `{passed}` take digits. Any other hole takes what stands before the text that follows it.
class PatternSet {
public:
    /// Throws `Error` unless `pattern` starts with text and has four characters of text in a row.
    void add(std::string_view pattern);

    /// By pattern, then by position. The matches point into `line` and into this set.
    std::vector<PatternMatch> find(std::string_view line) const;

private:
    struct Piece {
        std::string text;
        std::string hole; ///< The hole that follows `text`, if there is one.
    };

    struct Pattern {
        std::vector<Piece> pieces;
        std::size_t anchor = 0; ///< The piece with the longest text.
    };

    bool match_at(std::string_view line, std::size_t anchor_offset, PatternMatch& match) const;

    std::vector<Pattern> patterns_;
    std::bitset<65536> may_start_anchor_;
    std::unordered_multimap<std::uint32_t, std::size_t> by_anchor_; ///< By the anchor's first four bytes.
};

} // namespace gpucompat
