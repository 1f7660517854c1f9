#include "commands/build/reading/build_files.h"

#include "base/io/encoding.h"
#include "base/io/file.h"
#include "commands/project/file_tree.h"
#include "knowledge/rules/components.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::reading {

const fs::path& BuildFiles::real_path(const fs::path& path) {
    const auto known = real_paths_.find(path.native());
    return (known != real_paths_.end() ? known : real_paths_.emplace(path.native(), resolved(path)).first)->second;
}

bool BuildFiles::exists(const fs::path& path) {
    const auto [slot, is_new] = present_.try_emplace(path.native());
    slot->second = is_new ? is_present(path) : slot->second;
    return slot->second;
}

const std::vector<fs::path>& BuildFiles::matches(const fs::path& folder, const fs::path& pattern, Depth depth) {
    const auto [slot, is_new] = matches_.try_emplace({folder.native(), pattern.native(), depth});
    const std::size_t fixed = pattern.native().rfind('/', pattern.native().find_first_of("*?[")) + 1;
    const fs::path start = pattern.native().substr(0, fixed);
    const fs::path whole = real_path(folder / start);
    if (!is_new || !exists(whole)) {
        return slot->second;
    }
    const std::vector<std::string> name = {"*/" + pattern.filename().native()};
    const auto fits = [&](std::string_view path) { return matches_any(path.substr(path.rfind('/')), name); };
    const std::set<std::string> deep =
        depth == Depth::tree ? list_files(root_, {whole}, fits).files : std::set<std::string>();
    for (const fs::path& path : depth == Depth::tree ? std::vector<fs::path>(deep.begin(), deep.end())
                                                     : matches_under(whole, pattern.native().substr(fixed))) {
        if (is_present(path)) {
            slot->second.push_back(start / path.lexically_relative(whole));
        }
    }
    std::ranges::sort(slot->second, {}, [](const fs::path& path) { return path.native(); });
    return slot->second;
}

const Text* BuildFiles::text_of(const fs::path& path) {
    const fs::path& file = real_path(path);
    const std::string name = display_path(file, root_);
    if (const auto known = by_name_.find(name); known != by_name_.end()) {
        return &known->second->text;
    }
    std::error_code ignored;
    if (!is_within(file, root_) || !fs::is_regular_file(file, ignored)) {
        return nullptr;
    }
    std::string content(
        checked_text(overlay_.contains(file) ? overlay_.at(file) : read_file(file, max_build_file_bytes), name));
    if (next_origin_ + content.size() > max_build_bytes) {
        throw Error(fmt::format("the build files pass the limit of {} MiB at {}", max_build_bytes >> 20U, name));
    }
    File& entry = files_[next_origin_] = {name, std::move(content), {0}};
    entry.text.reserve(entry.content.size());
    for (std::size_t i = 0; i < entry.content.size(); ++i) {
        if (entry.content[i] != '\r') {
            entry.text.push_back({.c = entry.content[i], .origin = next_origin_ + static_cast<Origin>(i)});
        }
        if (entry.content[i] == '\n') {
            entry.line_starts.push_back(i + 1);
        }
    }
    next_origin_ += static_cast<Origin>(entry.content.size()) + 1;
    by_name_[name] = &entry;
    return &entry.text;
}

Place BuildFiles::place_of(Doubt origin) const {
    origin = std::max(origin & ~foreign_mark, Origin{1});
    const auto next = files_.upper_bound(origin);
    if (next == files_.begin()) {
        return {};
    }
    const auto& [first, file] = *std::prev(next);
    const auto line = std::ranges::upper_bound(file.line_starts, origin - first);
    return {file.name, static_cast<unsigned>(line - file.line_starts.begin()),
            static_cast<unsigned>(origin - first - line[-1] + 1)};
}

std::string BuildFiles::line_at(const Place& place) const {
    const auto found = by_name_.find(place.file);
    if (found == by_name_.end() || place.line == 0) {
        return {};
    }
    const std::string& content = found->second->content;
    const std::size_t start = found->second->line_starts.at(place.line - 1);
    return content.substr(start, content.find_first_of("\r\n", start) - start);
}

} // namespace gpucompat::reading
