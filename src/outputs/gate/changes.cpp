#include "outputs/gate/changes.h"

#include "base/io/file.h"
#include "gpucompat/error.h"
#include "knowledge/rules/components.h"

#include <fmt/format.h>
#include <git2.h>

#include <algorithm>
#include <memory>

namespace gpucompat {
namespace {

/// Files that decide how others are compiled or judged.
const std::vector<std::string> build_files = {"CMakeLists.txt",
                                              "*.cmake",
                                              "CMakePresets.json",
                                              "meson.build",
                                              "meson*options*",
                                              "*[Mm]akefile*",
                                              "*.mk",
                                              "*.mak",
                                              "*.make",
                                              "Make.*",
                                              "make.*",
                                              "setup.py",
                                              "setup.cfg",
                                              "pyproject.toml",
                                              "configure*",
                                              "*.m4",
                                              ".gpucompat*",
                                              ".gitignore",
                                              "compile_commands.json"};

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

struct Library {
    Library() { git_libgit2_init(); }
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library() { git_libgit2_shutdown(); }
};

/// Calls a libgit2 function that gives an object through its first parameter.
template <typename Object, typename Make, typename... Arguments>
Owned<Object> make(void (*release)(Object*), std::string_view failure, Make function, Arguments... arguments) {
    Object* object = nullptr;
    if (function(&object, arguments...) < 0) {
        const git_error* const error = git_error_last();
        throw Error(fmt::format("{} ({})", failure, error != nullptr ? error->message : "no cause given"));
    }
    return {object, release};
}

Owned<git_tree> tree_at_fork(git_repository* repository, const std::string& reference) {
    const std::string failure = fmt::format(
        "--changed-since needs a commit, and '{}' names none here; a shallow clone must fetch it first", reference);
    const Owned<git_object> named = make(git_object_free, failure, git_revparse_single, repository, reference.c_str());
    const Owned<git_object> peeled = make(git_object_free, failure, git_object_peel, named.get(), GIT_OBJECT_COMMIT);
    git_oid head = {};
    git_oid fork = {};
    // A shallow clone may not reach back to the fork. All that differs from the reference itself serves as well.
    if (git_reference_name_to_id(&head, repository, "HEAD") < 0 ||
        git_merge_base(&fork, repository, &head, git_object_id(peeled.get())) < 0) {
        fork = *git_object_id(peeled.get());
    }
    const Owned<git_commit> commit = make(git_commit_free, failure, git_commit_lookup, repository, &fork);
    return make(git_tree_free, failure, git_commit_tree, commit.get());
}

bool affects_all(const fs::path& path, const std::vector<fs::path>& rule_directories) {
    return fs::is_directory(path) || matches_any(path.filename().native(), build_files) ||
           std::ranges::any_of(rule_directories,
                               [&](const fs::path& each) { return is_within(path, fs::weakly_canonical(each)); });
}

} // namespace

Changes changes_in(const std::vector<fs::path>& files, const fs::path& root,
                   const std::vector<fs::path>& rule_directories) {
    Changes changes;
    for (const fs::path& file : files) {
        const fs::path path = fs::weakly_canonical(fs::absolute(file));
        // Nothing reaches a deleted header, so its includers cannot be told from other files.
        if (!fs::exists(path)) {
            changes.reason_to_scan_all = display_path(path, root) + " is gone";
        } else if (affects_all(path, rule_directories)) {
            changes.reason_to_scan_all = display_path(path, root) + " changed";
        }
        changes.files.insert(path);
    }
    return changes;
}

Changes changes_since(const std::string& reference, const fs::path& root,
                      const std::vector<fs::path>& rule_directories) {
    const Library library;
    const Owned<git_repository> repository =
        make(git_repository_free, fmt::format("--changed-since cannot open a git work tree at {}", root.string()),
             git_repository_open, root.c_str());
    const Owned<git_tree> tree = tree_at_fork(repository.get(), reference);
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_INCLUDE_TYPECHANGE;
    const Owned<git_diff> diff = make(git_diff_free, "--changed-since cannot compare the work tree",
                                      git_diff_tree_to_workdir_with_index, repository.get(), tree.get(), &options);
    std::vector<fs::path> files(git_diff_num_deltas(diff.get()));
    for (std::size_t i = 0; i < files.size(); ++i) {
        files[i] = root / git_diff_get_delta(diff.get(), i)->new_file.path;
    }
    return changes_in(files, root, rule_directories);
}

} // namespace gpucompat
