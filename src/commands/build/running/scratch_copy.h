#pragma once

#include "commands/build/running/scratch_paths.h"
#include "gpucompat/scan.h"

#include <cstdint>
#include <map>
#include <set>

#include <sys/stat.h>

namespace gpucompat {

/// A copy of the project in which builds run, one after another. No file in it shares its bytes with the user's, and
/// what an earlier build left in the project looks out of date. What its links lead to is copied too, unless that is
/// installed software or a large folder with no objects in it.
class ScratchCopy {
public:
    static constexpr std::uintmax_t large_file_bytes = std::uintmax_t{4} << 20U;
    /// Large files are copied, smallest first, up to this sum. A file system that can clone them gets them all.
    static constexpr std::uintmax_t large_files_budget = std::uintmax_t{256} << 20U;

    /// `overlay` takes the place of files on disk. Throws `Error` and `Interrupted`.
    ScratchCopy(const ScratchPaths& paths, const Overlay& overlay);
    ScratchCopy(const ScratchCopy&) = delete;
    ScratchCopy& operator=(const ScratchCopy&) = delete;
    ~ScratchCopy();

    /// Whether this path in the copy is a file of the user's.
    bool is_original(const std::filesystem::path& path) const { return files_.contains(path); }

    /// The files and links that the last build made or changed.
    std::vector<std::filesystem::path> written_files() const;

    /// The user's text files, other than sources, that the last build read. All, if the file system does not tell.
    std::vector<std::filesystem::path> scripts_read() const;

    /// The last part of each name that an #include in the user's files spells.
    const std::set<std::string>& included_names() const { return included_names_; }

    /// Each link in the copy, and where it leads.
    const std::map<std::filesystem::path, std::filesystem::path>& links() const { return links_; }

    const std::vector<std::filesystem::path>& left_out() const { return left_out_; }

    /// Undoes the last build.
    void restore();

private:
    struct File {
        std::filesystem::path original;
        struct stat copied = {};
        bool is_script = false;
    };

    void add_folder(const std::filesystem::path& from, const std::filesystem::path& to);
    void add_entry(const std::filesystem::directory_entry& from, const std::filesystem::path& to);
    void add_link(const std::filesystem::path& from, const std::filesystem::path& to);
    void add_large_files();
    void unlock_folders() const;
    void copy(const std::filesystem::path& to, File& file);
    bool is_unchanged(const std::filesystem::path& path) const;

    const ScratchPaths& paths_;
    const Overlay& overlay_;
    std::set<std::filesystem::path> folders_;
    std::set<std::filesystem::path> walked_; ///< Links can form a circle.
    std::map<std::filesystem::path, File> files_;
    std::map<std::filesystem::path, std::filesystem::path> links_;
    std::multimap<std::uintmax_t, std::pair<std::filesystem::path, std::filesystem::path>> large_files_;
    std::set<std::string> included_names_;
    std::vector<std::filesystem::path> left_out_;
};

/// Whether a text file of this name may be part of the build, and not only a source.
bool may_be_script(const std::filesystem::path& path);

/// Adds the last part of each name that an #include in `text` spells.
void add_included_names(std::string_view text, std::set<std::string>& names);

/// Changes when a file that a copy of `root` would hold does.
std::string state_of_tree(const std::filesystem::path& root);

} // namespace gpucompat
