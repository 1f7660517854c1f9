#include "machine/toolchain/version.h"

#include <fmt/format.h>

#include <charconv>

namespace gpucompat {

Version leading_version(std::string_view text) {
    Version version;
    while (!text.empty() && text[0] != '-') {
        int number = 0;
        const char* const start = std::to_address(text.begin());
        const std::from_chars_result read = std::from_chars(start, start + text.size(), number);
        if (read.ec != std::errc()) {
            break;
        }
        version.push_back(number);
        text.remove_prefix(static_cast<std::size_t>(read.ptr - start));
        text = text.starts_with('.') ? text.substr(1) : "";
    }
    return version;
}

Version version_after(std::string_view text, std::string_view label) {
    const std::size_t at = text.find(label);
    return at == std::string_view::npos ? Version() : leading_version(text.substr(at + label.size()));
}

std::string dotted(const Version& version) {
    return fmt::format("{}", fmt::join(version, "."));
}

bool in_range(const Version& version, std::string_view range) {
    const std::size_t dots = range.find("..");
    const Version first = leading_version(range.substr(0, dots));
    const Version last = dots == std::string_view::npos ? first : leading_version(range.substr(dots + 2));
    Version start = version;
    start.resize(last.size());
    return !version.empty() && version >= first && start <= last;
}

Version numbers_of(Release release) {
    return {release.major, release.minor};
}

bool is_of(const Version& version, Release release) {
    return version.size() >= 2 && version[0] == release.major && version[1] == release.minor;
}

} // namespace gpucompat
