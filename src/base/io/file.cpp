#include "base/io/file.h"

#include "base/io/descriptor.h"
#include "base/io/signal_delay.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <random>

#include <fcntl.h>
#include <sys/stat.h>

namespace gpucompat {
namespace {

[[noreturn]] void fail(std::string_view action, const fs::path& path) {
    throw Error(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(errno)));
}

fs::path xdg_directory(const char* variable, const char* under_home) {
    const char* const named = std::getenv(variable);
    if (named != nullptr && named[0] == '/') {
        return fs::path(named) / "gpucompat";
    }
    const char* const home = std::getenv("HOME");
    return fs::path(home != nullptr ? home : "/nonexistent") / under_home / "gpucompat";
}

} // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
    // O_NONBLOCK, because opening a named pipe would wait for a writer.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status = {};
    if (file.get() < 0 || ::fstat(file.get(), &status) != 0) {
        fail("read", path);
    }
    if (!S_ISREG(status.st_mode)) {
        throw Error(fmt::format("cannot read {}: it is not a regular file", path.string()));
    }
    if (static_cast<std::size_t>(status.st_size) > limit) {
        throw Error(fmt::format("cannot read {}: it has {} bytes, and the limit is {} MiB", path.string(),
                                status.st_size, limit >> 20U));
    }
    std::string content;
    content.reserve(static_cast<std::size_t>(status.st_size));
    ssize_t count = 0;
    while ((count = file.read_into(content)) > 0) {
    }
    if (count < 0) {
        fail("read", path);
    }
    return content;
}

void write_file(const fs::path& path, std::string_view content) {
    const SignalDelay until_draft_is_gone;
    const fs::path draft = fmt::format("{}.gpucompat-{}", path.string(), ::getpid());
    const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file.get() < 0) {
        fail("write", path);
    }
    struct stat old = {};
    const bool mode_kept = ::stat(path.c_str(), &old) != 0 || ::fchmod(file.get(), old.st_mode & 07777U) == 0;
    if (!mode_kept || !file.write_all(content) || ::rename(draft.c_str(), path.c_str()) != 0) {
        const int cause = errno;
        ::unlink(draft.c_str());
        errno = cause;
        fail("write", path);
    }
}

bool is_within(PathText path, PathText folder) {
    std::string_view prefix = folder.text;
    if (prefix.ends_with('/')) {
        prefix.remove_suffix(1);
    }
    const std::string_view whole = path.text;
    return !folder.text.empty() && whole.starts_with(prefix) &&
           (whole.size() == prefix.size() || whole[prefix.size()] == '/');
}

std::string display_path(const fs::path& path, const fs::path& root) {
    return is_within(path, root) ? path.lexically_relative(root).string() : path.string();
}

fs::path cache_directory() {
    return xdg_directory("XDG_CACHE_HOME", ".cache");
}

fs::path data_directory() {
    return xdg_directory("XDG_DATA_HOME", ".local/share");
}

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
    // Unlike mkdtemp's, the name has no capitals: some builds put their own paths into lower case.
    std::random_device random;
    const fs::path name = parent / fmt::format("gpucompat-{:08x}{:08x}", random(), random());
    if (::mkdir(name.c_str(), S_IRWXU) != 0) {
        fail("make a folder in", parent);
    }
    path_ = fs::canonical(name);
}

TemporaryDirectory::~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace gpucompat
