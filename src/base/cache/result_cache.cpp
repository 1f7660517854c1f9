#include "base/cache/result_cache.h"

#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/model/report_json.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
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

void ResultCache::trim(const fs::path& folder, std::uintmax_t limit) {
    std::error_code ignored;
    std::vector<std::tuple<fs::file_time_type, fs::path, std::uintmax_t>> items;
    std::uintmax_t total = 0;
    for (const char* const part : {"results", "headers"}) {
        for (const fs::directory_entry& item : fs::directory_iterator(folder / part, ignored)) {
            // About what a release's generated headers take, which saves a walk through them.
            constexpr std::uintmax_t folder_bytes = std::uintmax_t{3} << 20U;
            const std::uintmax_t size = item.is_directory(ignored) ? folder_bytes : item.file_size(ignored);
            if (!ignored) {
                items.emplace_back(item.last_write_time(ignored), item.path(), size);
                total += size;
            }
        }
    }
    std::ranges::sort(items);
    for (auto item = items.begin(); total > limit; ++item) {
        fs::remove_all(std::get<fs::path>(*item), ignored);
        total -= std::get<std::uintmax_t>(*item);
    }
}

} // namespace gpucompat
