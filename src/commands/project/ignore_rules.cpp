#include "commands/project/ignore_rules.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"

#include <fmt/format.h>
#include <git2.h>
#include <git2/sys/repository.h>

namespace gpucompat {
namespace {

void require(int status) {
    if (status < 0) {
        const git_error* const error = git_error_last();
        throw Error(
            fmt::format("cannot set up the ignore patterns: {}", error != nullptr ? error->message : "libgit2"));
    }
}

std::shared_ptr<git_repository> repository_in_memory() {
    static const int started = git_libgit2_init();
    require(started);
    git_repository* repository = nullptr;
    require(git_repository_new(&repository));
    std::shared_ptr<git_repository> owner(repository, git_repository_free);
    git_config* config = nullptr;
    require(git_config_new(&config));
    git_repository_set_config(repository, config);
    git_config_free(config);
    return owner;
}

/// In a worktree or a submodule, .git is a file that names the real folder.
fs::path index_path(const fs::path& root) {
    std::error_code ignored;
    if (!fs::is_regular_file(root / ".git", ignored)) {
        return root / ".git/index";
    }
    return root / trimmed(replaced(read_file(root / ".git"), "gitdir:", "")) / "index";
}

} // namespace

IgnoreRules::IgnoreRules(const fs::path& root) : prefix_(root / ""), repository_(repository_in_memory()) {
    require(git_repository_set_workdir(repository_.get(), root.c_str(), 0));
    const fs::path path = index_path(root);
    std::error_code ignored;
    git_index* index = nullptr;
    if (fs::is_regular_file(path, ignored) && git_index_open(&index, path.c_str()) == 0) {
        index_.reset(index, git_index_free);
    }
}

IgnoreRules::IgnoreRules(const fs::path& root, const std::vector<std::string>& patterns) : prefix_(root / "") {
    if (!patterns.empty()) {
        repository_ = repository_in_memory();
        // The first line keeps the user's global ignore file out of it.
        require(git_ignore_add_rule(repository_.get(), fmt::format("!*\n{}\n", fmt::join(patterns, "\n")).c_str()));
    }
}

bool IgnoreRules::ignores(std::string_view path) const {
    if (!repository_ || !path.starts_with(prefix_) || path == prefix_) {
        return false;
    }
    const std::string relative(path.substr(prefix_.size()));
    std::size_t position = 0;
    if (index_ && (path.ends_with('/') ? git_index_find_prefix(&position, index_.get(), relative.c_str())
                                       : git_index_find(&position, index_.get(), relative.c_str())) == 0) {
        return false;
    }
    int ignored = 0;
    return git_ignore_path_is_ignored(&ignored, repository_.get(), relative.c_str()) == 0 && ignored != 0;
}

bool IgnoreRules::ignores_with_parents(std::string_view file) const {
    for (std::size_t slash = file.find('/', prefix_.size()); slash != std::string_view::npos;
         slash = file.find('/', slash + 1)) {
        if (ignores(file.substr(0, slash + 1))) {
            return true;
        }
    }
    return ignores(file);
}

} // namespace gpucompat
