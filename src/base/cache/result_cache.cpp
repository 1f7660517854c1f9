#include "base/cache/result_cache.h"

#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/model/report_json.h"

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

constexpr std::size_t digest_length = 32;

fs::path entry_path(const std::string& key) {
    return cache_directory() / "results" / digest_of(key);
}

/// Each word is ended by a zero byte, and the list by a byte 1 in place of a word. CBOR would be read byte by byte.
std::string joined(const std::set<std::string>& words) {
    std::string text;
    for (const std::string& word : words) {
        text.append(word).push_back('\0');
    }
    return text.append("\1", 2);
}

/// Takes such a list off the front of `text`.
std::set<std::string> take_words(std::string_view& text) {
    std::set<std::string> words;
    for (;;) {
        const std::string_view word = text.substr(0, text.find('\0'));
        text = text.substr(word.size() + 1);
        if (word == "\1") {
            return words;
        }
        words.emplace_hint(words.end(), word);
    }
}

/// Files whose names differ only in their extension belong together, and are as new as the newest.
void trim_folder(const fs::path& folder, std::uintmax_t limit) {
    struct Group {
        fs::file_time_type used = fs::file_time_type::min();
        std::uintmax_t bytes = 0;
        std::vector<fs::path> paths;
    };
    std::error_code ignored;
    std::map<fs::path, Group> by_stem;
    std::uintmax_t total = 0;
    for (const fs::directory_entry& item : fs::directory_iterator(folder, ignored)) {
        // About what a release's generated headers take, which saves a walk through them.
        constexpr std::uintmax_t folder_bytes = std::uintmax_t{3} << 20U;
        const bool is_folder = item.is_directory(ignored);
        const std::uintmax_t size = is_folder ? folder_bytes : item.file_size(ignored);
        if (!ignored) {
            Group& group = by_stem[is_folder ? item.path() : item.path().stem()];
            group.used = std::max(group.used, item.last_write_time(ignored));
            group.bytes += size;
            group.paths.push_back(item.path());
            total += size;
        }
    }
    std::vector<Group> groups(std::views::values(by_stem).begin(), std::views::values(by_stem).end());
    std::ranges::sort(groups, {}, &Group::used);
    for (auto group = groups.begin(); total > limit; total -= (group++)->bytes) {
        for (const fs::path& path : group->paths) {
            fs::remove_all(path, ignored);
        }
    }
}

} // namespace

std::string to_bytes(const Report& report) {
    std::string bytes;
    Json::to_cbor(to_json(report), bytes);
    return bytes;
}

Report report_from_bytes(std::string_view bytes) {
    return report_from_json(Json::from_cbor(bytes));
}

std::optional<Report> ResultCache::find(const std::string& key) {
    try {
        const std::string bytes = read_file(entry_path(key));
        std::string_view body = std::string_view(bytes).substr(std::min(digest_length, bytes.size()));
        if (!bytes.starts_with(digest_of(body))) {
            return std::nullopt;
        }
        const Inputs inputs = {take_words(body), take_words(body), take_words(body)};
        return body.starts_with(fingerprints_.of(inputs)) ? std::optional(report_from_bytes(body.substr(digest_length)))
                                                          : std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

void ResultCache::keep(const std::string& key, const Report& report, const Inputs& dependencies,
                       fs::file_time_type started, const Drafts& drafts) {
    try {
        const std::string fingerprint = after_parses_.of(dependencies);
        for (const std::string& file : dependencies.files) {
            if (has_changed_since(file, started) && !is_within(file, cache_directory())) {
                return;
            }
        }
        const std::string body = joined(dependencies.files) + joined(dependencies.directories) +
                                 joined(dependencies.spellings) + fingerprint + to_bytes(report);
        fs::create_directories(entry_path(key).parent_path());
        drafts.write(entry_path(key), digest_of(body) + body);
    } catch (const std::exception&) {
        return;
    }
}

void ResultCache::trim(const fs::path& folder, Budgets budgets) {
    trim_folder(folder / "results", budgets.results);
    trim_folder(folder / "headers", budgets.headers);
}

} // namespace gpucompat
