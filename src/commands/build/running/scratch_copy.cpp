#include "commands/build/running/scratch_copy.h"

#include "base/io/descriptor.h"
#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/io/signals.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

namespace gpucompat {
namespace {

/// A day after the epoch, since build tools take 0 for a missing file.
constexpr timespec long_ago = {86400, 0};
constexpr std::size_t max_linked_entries = 20000;

bool is_python_environment(const fs::path& folder) {
    return is_present(folder / "pyvenv.cfg") || is_present(folder / "conda-meta");
}

bool is_git_object_store(const fs::path& folder) {
    return folder.filename() == "objects" && is_present(folder.parent_path() / "HEAD") && is_present(folder / "info");
}

/// It remembers the real compiler.
bool is_configured_build(const fs::path& folder) {
    return (is_present(folder / "CMakeCache.txt") || is_present(folder / "meson-private")) &&
           !is_present(folder / "CMakeLists.txt") && !is_present(folder / "meson.build");
}

/// CMake's state in the source folder, and lists of the real toolkit's headers.
bool remembers_toolkit(const fs::path& path) {
    std::string first_line;
    if (path.extension() == ".d" && fs::is_regular_file(path)) {
        std::getline(std::ifstream(path), first_line);
    }
    return path.filename() == "CMakeCache.txt" || path.filename() == "CMakeFiles" || contains(first_line, ".o:") ||
           contains(first_line, ".o ");
}

bool is_build_product(const fs::path& path, std::string_view start) {
    static const std::set<fs::path> extensions = {".o", ".lo", ".ptx", ".cubin", ".fatbin", ".hsaco", ".gch"};
    return start.starts_with("\177ELF") || start.starts_with("!<arch>") || start.starts_with("!<thin>") ||
           extensions.contains(path.extension());
}

bool clone_file(const fs::path& from, const Descriptor& to) {
    const Descriptor source(::open(from.c_str(), O_RDONLY | O_CLOEXEC));
    return ::ioctl(to.get(), FICLONE, source.get()) == 0;
}

std::vector<fs::directory_entry> readable_entries(const fs::path& folder) {
    std::error_code ignored;
    return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

enum class Linked { copied, emptied, read_in_place };

/// What to do about a file or folder outside the project, to which a link in it leads.
Linked way_to_take(const fs::path& target) {
    if (is_within(target, "/usr") || is_within(target, "/dev") || is_python_environment(target)) {
        return Linked::read_in_place;
    }
    std::size_t entries = 0;
    std::uintmax_t bytes = 0;
    bool has_objects = is_configured_build(target);
    std::error_code failure;
    for (fs::recursive_directory_iterator entry(target, fs::directory_options::skip_permission_denied, failure), end;
         entry != end; entry.increment(failure)) {
        has_objects |= is_build_product(entry->path(), "");
        bytes += entry->is_regular_file(failure) ? entry->file_size(failure) : 0;
        if (++entries > max_linked_entries || bytes > ScratchCopy::large_files_budget) {
            return has_objects ? Linked::emptied : Linked::read_in_place;
        }
    }
    return Linked::copied;
}

} // namespace

bool may_be_script(const fs::path& path) {
    return !is_includable(path.native()) || path.extension() == ".inc";
}

void add_included_names(std::string_view text, std::set<std::string>& names) {
    for (std::size_t at = text.find("include"); at != std::string_view::npos; at = text.find("include", at + 1)) {
        const std::size_t open = text.find_first_not_of(" \t", at + std::strlen("include"));
        if (open != std::string_view::npos && (text[open] == '"' || text[open] == '<')) {
            const std::string_view name = text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1);
            names.emplace(name.substr(name.rfind('/') + 1));
        }
    }
}

std::string state_of_tree(const fs::path& root) {
    std::string state;
    for (const fs::directory_entry& entry : readable_entries(root)) {
        struct stat status = {};
        ::lstat(entry.path().c_str(), &status);
        if (!S_ISDIR(status.st_mode)) {
            state += fmt::format("{} {} {} {}\n", entry.path().filename().native(), status.st_size,
                                 status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
        } else if (!is_python_environment(entry) && !is_git_object_store(entry) && !is_configured_build(entry)) {
            state += entry.path().filename().native() + state_of_tree(entry);
        }
    }
    return digest_of(state);
}

ScratchCopy::ScratchCopy(const ScratchPaths& paths, const Overlay& overlay) : paths_(paths), overlay_(overlay) {
    folders_ = {paths.writable, paths.temporary, paths.copy.parent_path()};
    add_folder(paths.root, paths.copy);
    for (const auto& [path, content] : overlay) {
        if (const fs::path to = paths.copy / path.lexically_relative(paths.root);
            is_within(path, paths.root) && folders_.contains(to.parent_path())) {
            files_[to].original = path;
        }
    }
    fs::create_directories(paths.temporary);
    add_large_files();
    restore();
}

ScratchCopy::~ScratchCopy() {
    unlock_folders();
}

/// Nothing could be removed from one that a build has made read-only.
void ScratchCopy::unlock_folders() const {
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(paths_.writable, ignored), end; entry != end;
         entry.increment(ignored)) {
        if (!entry->is_symlink(ignored) && entry->is_directory(ignored)) {
            fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, ignored);
        }
    }
}

void ScratchCopy::add_folder(const fs::path& from, const fs::path& to) {
    throw_if_interrupted();
    folders_.insert(to);
    if (is_git_object_store(from)) {
        folders_.insert(to / "info");
        files_[to / "info/alternates"].original = from;
        return;
    }
    if (from != paths_.root && is_configured_build(from)) {
        return;
    }
    for (const fs::directory_entry& entry : readable_entries(from)) {
        if (entry.path() != paths_.scratch && ::access(entry.path().c_str(), R_OK) == 0 && !remembers_toolkit(entry)) {
            add_entry(entry, to / entry.path().filename());
        }
    }
}

void ScratchCopy::add_entry(const fs::directory_entry& from, const fs::path& to) {
    if (from.is_symlink()) {
        add_link(from, to);
    } else if (from.is_directory() && is_python_environment(from)) {
        links_[to] = from;
    } else if (from.is_directory() && walked_.insert(to).second) {
        add_folder(from, to);
    } else if (from.is_regular_file() && from.file_size() > large_file_bytes) {
        large_files_.emplace(from.file_size(), std::pair(from.path(), to));
    } else if (from.is_regular_file()) {
        files_[to].original = from;
    }
}

void ScratchCopy::add_link(const fs::path& from, const fs::path& to) {
    const fs::path target = resolved(from);
    if (is_within(target, paths_.root)) {
        links_[to] = paths_.copy / target.lexically_relative(paths_.root);
        return;
    }
    const fs::path redirected = paths_.inward(target);
    const Linked linked = redirected != target || is_within(paths_.root, target) || is_within(paths_.scratch, target)
                              ? Linked::read_in_place
                              : way_to_take(target);
    const fs::path copied = paths_.outside / target.relative_path();
    links_[to] = linked == Linked::read_in_place ? redirected : copied;
    if (linked == Linked::read_in_place) {
        return;
    }
    for (fs::path above = linked == Linked::emptied ? copied : copied.parent_path(); above != paths_.writable;
         above = above.parent_path()) {
        folders_.insert(above);
    }
    if (linked == Linked::copied) {
        add_entry(fs::directory_entry(target), copied);
    }
}

void ScratchCopy::add_large_files() {
    const fs::path trial = paths_.temporary / "clone";
    std::uintmax_t sum = 0;
    for (const auto& [size, ends] : large_files_) {
        const Descriptor clone(::open(trial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
        sum += size;
        if (sum <= large_files_budget || clone_file(ends.first, clone)) {
            files_[ends.second].original = ends.first;
        } else {
            left_out_.push_back(ends.first);
        }
    }
}

void ScratchCopy::copy(const fs::path& to, File& file) {
    struct stat status = {.st_mode = S_IFREG | S_IRUSR};
    ::stat(file.original.c_str(), &status);
    const auto replacement = overlay_.find(file.original);
    const bool is_large = replacement == overlay_.end() && std::cmp_greater(status.st_size, large_file_bytes);
    std::string text(8, '\0');
    if (S_ISDIR(status.st_mode)) {
        text = file.original.native() + "\n";
    } else if (is_large) {
        std::ifstream(file.original).read(text.data(), std::ssize(text));
    } else {
        text = replacement != overlay_.end() ? replacement->second : read_file(file.original);
    }
    const bool is_product = is_build_product(to, text);
    if (!is_large && !is_product && S_ISREG(status.st_mode) && text.find('\0') == std::string::npos) {
        add_included_names(text, included_names_);
        file.is_script = may_be_script(to);
        text = file.is_script ? paths_.inward(std::move(text)) : std::move(text);
    }
    const Descriptor out(::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (out.get() < 0 || (!is_large && !out.write_all(text))) {
        throw Error(fmt::format("cannot copy {} to {}: {}; set TMPDIR to a folder with room for the project",
                                file.original.string(), to.string(), std::strerror(errno)));
    }
    if (is_large && !clone_file(file.original, out)) {
        fs::copy_file(file.original, to, fs::copy_options::overwrite_existing);
    }
    const timespec times[] = {long_ago, is_product ? long_ago : status.st_mtim};
    ::fchmod(out.get(), (status.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
    ::futimens(out.get(), times);
    ::fstat(out.get(), &file.copied);
}

bool ScratchCopy::is_unchanged(const fs::path& path) const {
    struct stat now = {};
    ::lstat(path.c_str(), &now);
    if (const auto link = links_.find(path); link != links_.end()) {
        return S_ISLNK(now.st_mode) && fs::read_symlink(path) == link->second;
    }
    const auto state = [](const struct stat& status) {
        return std::tuple(status.st_ino, status.st_mode, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    };
    const auto file = files_.find(path);
    return file != files_.end() ? now.st_mode != 0 && state(now) == state(file->second.copied)
                                : S_ISDIR(now.st_mode) && folders_.contains(path);
}

std::vector<fs::path> ScratchCopy::written_files() const {
    std::vector<fs::path> written;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(paths_.writable, fs::directory_options::skip_permission_denied)) {
        if ((entry.is_symlink() || entry.is_regular_file()) && !is_unchanged(entry)) {
            written.push_back(entry);
        }
    }
    return written;
}

std::vector<fs::path> ScratchCopy::scripts_read() const {
    std::vector<fs::path> all;
    std::vector<fs::path> read;
    for (const auto& [path, file] : files_) {
        struct stat now = {};
        if (file.is_script && !contains(path.native(), "/.git/")) {
            all.push_back(file.original);
            if (::lstat(path.c_str(), &now) != 0 || now.st_atim.tv_sec != long_ago.tv_sec) {
                read.push_back(file.original);
            }
        }
    }
    return read.empty() ? all : read;
}

void ScratchCopy::restore() {
    unlock_folders();
    std::vector<fs::path> strays;
    for (fs::recursive_directory_iterator entry(paths_.writable), end; entry != end; ++entry) {
        if (!is_unchanged(*entry)) {
            strays.push_back(*entry);
        }
    }
    std::ranges::for_each(strays, [](const fs::path& path) { fs::remove_all(path); });
    std::ranges::for_each(folders_, [](const fs::path& path) { fs::create_directory(path); });
    for (const auto& [path, target] : links_) {
        if (!is_unchanged(path)) {
            fs::create_symlink(target, path);
        }
    }
    for (auto& [path, file] : files_) {
        throw_if_interrupted();
        if (!is_unchanged(path)) {
            copy(path, file);
        } else if (file.is_script) {
            const timespec times[] = {long_ago, {0, UTIME_OMIT}};
            ::utimensat(AT_FDCWD, path.c_str(), times, 0);
        }
    }
}

} // namespace gpucompat
