#include "knowledge/rules/release_range.h"

#include "base/syntax/text.h"

#include <limits>

namespace gpucompat {
namespace {

/// A bare major number stands for its release `minor`, and no text at all for `open`.
std::optional<Release> parse_bound(std::string_view text, int minor, Release open) {
    if (text.empty()) {
        return open;
    }
    return parse_version(open.family,
                         contains(text, ".") ? std::string(text) : std::string(text) + '.' + std::to_string(minor));
}

} // namespace

std::optional<ReleaseSet> select_releases(std::string_view ranges, const ReleaseSet& among) {
    constexpr int most = std::numeric_limits<int>::max();
    const Family family = among.empty() ? Family::cuda : among.begin()->family;
    ReleaseSet selected;
    for (const std::string_view range : split(ranges, ',')) {
        const std::size_t dots = range.find("..");
        const std::optional<Release> low = parse_bound(range.substr(0, dots), 0, {family, 0, 0});
        const std::optional<Release> high =
            parse_bound(dots == std::string_view::npos ? range : range.substr(dots + 2), most, {family, most, most});
        if (!low || !high || *high < *low) {
            return std::nullopt;
        }
        selected.insert(among.lower_bound(*low), among.upper_bound(*high));
    }
    return selected;
}

std::string format_releases(const ReleaseSet& releases, const ReleaseSet& among) {
    std::string text = replaced(replaced(describe_ranges(releases, among), "-", ".."), " ", "");
    if (!releases.empty() && *releases.rbegin() == *among.rbegin()) {
        const std::size_t last = text.rfind(',') + 1;
        text = text.substr(0, text.find("..", last)) + "..";
    }
    return text;
}

} // namespace gpucompat
