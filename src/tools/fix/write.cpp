#include "base/io/descriptor.h"
#include "base/io/file.h"
#include "base/io/signal_delay.h"
#include "gpucompat/fix.h"

#include <fmt/format.h>

#include <cstring>
#include <list>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

namespace gpucompat {
namespace {

Error refusal(const ChangedFile& file, std::string_view why) {
    return Error(fmt::format("cannot write {}: {}. No file was changed.", file.file, why));
}

/// The file itself, so that a link to it stays a link.
fs::path checked_destination(const ChangedFile& file, const fs::path& root) {
    std::error_code error;
    fs::path path =
        file.is_new ? fs::weakly_canonical(root / file.file, error) : fs::canonical(root / file.file, error);
    if (error) {
        throw refusal(file, error.message());
    }
    if (!is_within(path, fs::canonical(root))) {
        throw refusal(file, "it leads out of the project's root");
    }
    if (file.is_new) {
        if (fs::exists(fs::symlink_status(path))) {
            throw refusal(file, "it is there already; run the command again");
        }
        return path;
    }
    // Replacing a file needs only its folder's permission, and root needs none, so the mode is asked too.
    constexpr fs::perms writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((fs::status(path).permissions() & writable) == fs::perms::none || ::access(path.c_str(), W_OK) != 0 ||
        ::access(path.parent_path().c_str(), W_OK) != 0) {
        throw refusal(file, "it or its folder is read-only; make it writable, or leave out --write to get a patch");
    }
    if (read_file(path) != file.before) {
        throw refusal(file, "it changed after it was read; run the command again");
    }
    return path;
}

/// Access control lists and security labels are among them. False with the cause in errno.
bool copy_extended_attributes(const fs::path& from, int to) {
    constexpr std::size_t longest = 65536;
    std::string names(longest, '\0');
    names.resize(static_cast<std::size_t>(std::max<ssize_t>(::listxattr(from.c_str(), names.data(), longest), 0)));
    std::string value(longest, '\0');
    for (std::size_t at = 0; at < names.size(); at += std::strlen(&names[at]) + 1) {
        const ssize_t size = ::getxattr(from.c_str(), &names[at], value.data(), longest);
        // The system labels a new file by itself, and may let nobody else do so.
        if (size >= 0 && ::fsetxattr(to, &names[at], value.data(), static_cast<std::size_t>(size), 0) != 0 &&
            !std::string_view(&names[at]).starts_with("security.")) {
            return false;
        }
    }
    return true;
}

/// A file's next text, beside it and alike in all else. It goes with this object unless it was put in place.
class Replacement {
public:
    Replacement(const ChangedFile& file, fs::path path)
        : file_(file), path_(std::move(path)), draft_(fmt::format("{}.gpucompat-{}", path_.string(), ::getpid())) {}
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;
    ~Replacement() { ::unlink(draft_.c_str()); }

    void prepare(std::string_view text) const {
        const Descriptor draft(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        struct stat old = {};
        const bool exists = ::stat(path_.c_str(), &old) == 0;
        if (draft.get() >= 0 && exists && ::fchown(draft.get(), old.st_uid, old.st_gid) != 0 && errno == EPERM) {
            throw refusal(file_, "it would not keep its owner; leave out --write to get a patch");
        }
        const bool is_alike = draft.get() >= 0 && (!exists || (::fchmod(draft.get(), old.st_mode & 07777U) == 0 &&
                                                               copy_extended_attributes(path_, draft.get())));
        if (!is_alike || !draft.write_all(text)) {
            throw refusal(file_, std::strerror(errno));
        }
    }

    void put_in_place() const {
        if (::rename(draft_.c_str(), path_.c_str()) != 0) {
            throw refusal(file_, std::strerror(errno));
        }
    }

    void undo() const {
        try {
            if (file_.is_new) {
                fs::remove(path_);
            } else {
                prepare(file_.before);
                put_in_place();
            }
        } catch (const std::exception&) {
            throw Error(fmt::format("a write failed, and {} could not be restored; it and the files before it in the "
                                    "patch are rewritten",
                                    file_.file));
        }
    }

private:
    const ChangedFile& file_;
    fs::path path_;
    fs::path draft_;
};

} // namespace

void write_fixes(const FixPlan& plan) {
    const SignalDelay until_drafts_are_gone;
    std::list<Replacement> replacements;
    for (const ChangedFile& file : plan.files) {
        replacements.emplace_back(file, checked_destination(file, plan.root)).prepare(file.after);
    }
    for (auto next = replacements.begin(); next != replacements.end(); ++next) {
        try {
            next->put_in_place();
        } catch (const Error&) {
            while (next != replacements.begin()) {
                (--next)->undo();
            }
            throw;
        }
    }
}

} // namespace gpucompat
