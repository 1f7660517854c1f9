#include "commands/project/file_tree.h"

#include "base/io/file.h"
#include "commands/project/ignore_rules.h"
#include "machine/sdk/folders.h"

#include <algorithm>

namespace gpucompat {
namespace {

enum class Ignoring { on, off };

bool has_any(const fs::path& folder, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return is_present(folder / name); });
}

/// libgit2 would wait for ever on a .gitignore that is a named pipe.
bool has_odd_ignore_file(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_other(folder / ".gitignore", ignored);
}

Ignoring ignoring_at(const fs::path& start, const fs::path& root, const IgnoreRules& rules) {
    for (fs::path folder = start; folder != root && is_within(folder, root);) {
        folder = folder.parent_path();
        if (has_odd_ignore_file(folder)) {
            return Ignoring::off;
        }
    }
    return rules.ignores_with_parents((start / "").native()) ? Ignoring::off : Ignoring::on;
}

} // namespace

bool is_build_directory(const fs::path& folder) {
    return has_any(folder, {"CMakeCache.txt", "meson-private", "config.status"}) &&
           !has_any(folder, {"CMakeLists.txt", "meson.build", "configure"});
}

FileTree list_files(const fs::path& root, const std::vector<fs::path>& folders,
                    const std::function<bool(std::string_view)>& wanted) {
    const IgnoreRules rules(root);
    FileTree tree;
    std::set<std::string> seen;
    std::vector<std::pair<fs::path, Ignoring>> pending;
    pending.reserve(folders.size());
    for (const fs::path& folder : folders) {
        pending.emplace_back(folder, has_odd_ignore_file(folder) ? Ignoring::off : ignoring_at(folder, root, rules));
    }
    while (!pending.empty()) {
        const auto [folder, ignoring] = pending.back();
        pending.pop_back();
        if (!seen.insert(folder).second) {
            continue;
        }
        std::error_code failure;
        for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator();
             entry.increment(failure)) {
            const fs::path& path = entry->path();
            std::error_code ignored;
            if (!entry->is_directory(ignored)) {
                if (wanted(path.native()) && (ignoring == Ignoring::off || !rules.ignores(path.native()))) {
                    tree.files.insert(path);
                }
            } else if (entry->is_symlink(ignored) || path.filename() == ".git" ||
                       has_any(path, {"pyvenv.cfg", "conda-meta"})) {
                continue;
            } else if (is_build_directory(path)) {
                tree.build_directories.insert(path);
            } else if (ignoring == Ignoring::off || has_odd_ignore_file(path)) {
                pending.emplace_back(path, Ignoring::off);
            } else if (!rules.ignores(path.native() + '/')) {
                pending.emplace_back(path, Ignoring::on);
            }
        }
        if (failure) {
            tree.unreadable_folders.push_back({folder, "cannot list this folder: " + failure.message()});
        }
    }
    return tree;
}

} // namespace gpucompat
