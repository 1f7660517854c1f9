#include "knowledge/predict/generated_headers.h"

#include "base/io/build_info.h"
#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/io/resource.h"
#include "knowledge/predict/projection.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>

namespace gpucompat {
namespace {

constexpr const char* seal_name = "gpucompat.seal";

/// Covers the name and the bytes of each file, and where each link leads.
std::string seal_of(const fs::path& folder) {
    std::set<std::string> parts;
    for (const fs::directory_entry& item : fs::recursive_directory_iterator(folder)) {
        if (item.path().filename() != seal_name && (item.is_symlink() || !item.is_directory())) {
            parts.insert(item.path().lexically_relative(folder).string() +
                         (item.is_symlink() ? fs::read_symlink(item).string() : digest_of(read_file(item))));
        }
    }
    return digest_of(fmt::format("{}", fmt::join(parts, "\n")));
}

/// A cache can be damaged, and an empty header would hide every error.
bool is_intact(const fs::path& folder) {
    static std::set<fs::path> verified;
    try {
        return fs::exists(folder / seal_name) &&
               (verified.contains(folder) ||
                (read_file(folder / seal_name) == seal_of(folder) && verified.insert(folder).second));
    } catch (const std::runtime_error&) {
        return false;
    }
}

void write_generated(const Rules& rules, const HeaderOrder& order, const fs::path& folder) {
    const Release release = order.release;
    const History& history = rules.history;
    std::map<const HistoryHeader*, std::vector<ProjectedEntry>> projections;
    std::set<const HistoryHeader*> included;
    for (const HistoryHeader& header : history.headers(release.family)) {
        if (!header.is_generated || order.left_out.contains(header.component->layout->name) ||
            (order.only != nullptr && !order.only->contains(header.path))) {
            continue;
        }
        projections[&header] = project_header(history, header, release);
        for (const ProjectedEntry& projected : projections[&header]) {
            if (projected.entry->kind == EntryKind::include) {
                included.insert(included_header(history, *projected.entry));
            }
        }
    }
    for (const auto& [header, entries] : projections) {
        // A header that is dated later may hold older declarations, so it stays if another one includes it.
        if (header_presence(history, *header, release) != Presence::absent ||
            (included.contains(header) && !entries.empty())) {
            fs::create_directories((folder / header->path).parent_path());
            write_file(folder / header->path, header_text(entries, release, rules.catalog));
        }
    }
    write_file(folder / generated_prelude, resource("prelude/generated.h"));
}

/// The paths at which `release` has the header or folder that an #include spells so. Nothing if no release has it.
std::optional<std::set<fs::path>> places_on(const History& history, Release release, const std::string& spelled) {
    std::optional<std::set<fs::path>> places;
    for (const HistoryHeader& header : history.headers(release.family)) {
        const std::string_view own = spelling_of_header(header.path);
        if (!is_within(own, spelled)) {
            continue;
        }
        places = places.value_or(std::set<fs::path>());
        if (!header.is_generated && header_presence(history, header, release) != Presence::absent) {
            places->insert(header.path.substr(0, header.path.size() - own.size()) + spelled);
        }
    }
    return places;
}

/// Links what `source` has under `path` and the history cannot write, unless it knows that `release` lacks it.
void link_borrowed(const History& history, Release release, const fs::path& source, const fs::path& path,
                   const fs::path& folder) {
    const FamilyLayout& layout = layout_of(release.family);
    for (const fs::directory_entry& item : fs::directory_iterator(source / path)) {
        const fs::path relative = path / item.path().filename();
        if (relative == cccl_folder || fs::is_directory(fs::symlink_status(folder / relative))) {
            link_borrowed(history, release, source, relative, folder);
            continue;
        }
        const std::string spelled(spelling_of_header(relative.native()));
        const std::string pattern = item.is_directory() ? spelled + "/*" : spelled;
        if (layout.component_of(pattern) == nullptr && !matches_any(pattern, layout.other_headers)) {
            continue;
        }
        for (const fs::path& place : places_on(history, release, spelled).value_or(std::set<fs::path>{spelled})) {
            if (!fs::exists(fs::symlink_status(folder / place))) {
                fs::create_directories((folder / place).parent_path());
                fs::create_symlink(item.path(), folder / place);
            }
        }
    }
}

} // namespace

bool can_predict(const History& history, Release release) {
    return !history.is_past_headers(release) || history.catalog.releases(release.family).contains(release);
}

std::set<std::string> headers_lacking_in(const Toolkit& toolkit, const History& history,
                                         const std::set<std::string>& left_out) {
    std::set<std::string> lacking;
    for (const HistoryHeader& header : history.headers(toolkit.release.family)) {
        if (header.is_generated && !left_out.contains(header.component->layout->name) &&
            !has_header(toolkit, header.path) &&
            header_presence(history, header, toolkit.release) == Presence::present) {
            lacking.insert(header.path);
        }
    }
    return lacking;
}

std::set<std::string> needless_components(Family family, const std::set<std::string>& included,
                                          const std::vector<fs::path>& real) {
    const FamilyLayout& layout = layout_of(family);
    std::set<std::string> needless;
    for (const Component& component : layout.components) {
        const auto is_own = [&](const std::string& header) {
            const std::string_view moved = layout.moved_to(header);
            return matches_any(moved.empty() ? header : moved, component.headers);
        };
        if ((component.is_large && std::ranges::none_of(included, is_own)) ||
            std::ranges::any_of(real, [&](const fs::path& folder) { return is_present(folder / component.marker); })) {
            needless.insert(component.name);
        }
    }
    return needless;
}

fs::path generated_include_directory(const Rules& rules, const HeaderOrder& order, const fs::path& parent,
                                     const Drafts& drafts) {
    const Release release = order.release;
    std::string key = build_identity() + (order.only != nullptr ? fmt::format("{}", fmt::join(*order.only, " ")) : "");
    key += fmt::format("|{}", fmt::join(order.left_out, " "));
    for (const fs::path& directory : order.lenders) {
        key += fmt::format("|{}|{}", directory.string(), fs::last_write_time(directory).time_since_epoch().count());
    }
    fs::path folder =
        parent / fmt::format("{}-{}-{}", id_of(release.family), version_of(release), digest_of(key).substr(0, 16));
    if (is_intact(folder)) {
        return folder;
    }
    const fs::path draft = drafts.path_for(folder);
    fs::create_directory(draft);
    write_generated(rules, order, draft);
    for (const fs::path& directory : order.lenders) {
        link_borrowed(rules.history, release, directory, {}, draft);
    }
    // CI often keeps the cache inside the project, where these would be scanned as its own.
    write_file(draft / ".gitignore", "*\n");
    write_file(draft / seal_name, seal_of(draft));
    // It fails if another worker was quicker, whose folder is the same.
    std::error_code failure;
    fs::rename(draft, folder, failure);
    if (!is_intact(folder)) {
        fs::remove_all(folder);
        fs::rename(draft, folder);
    }
    return folder;
}

} // namespace gpucompat
