#include "commands/build/running/sandbox_kernel.h"

#include "base/io/descriptor.h"
#include "base/io/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h> // Before glibc 2.36, <sys/mount.h> cannot stand beside it.
#include <mntent.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

namespace gpucompat::kernel {
namespace {

// From linux/landlock.h, which the headers of the oldest supported systems lack.
constexpr long create_ruleset = 444;
constexpr long add_rule = 445;
constexpr long restrict_self = 446;
constexpr unsigned ask_version = 1;
constexpr int rule_for_path = 1;
constexpr std::uint64_t write_to_file = 1U << 1U;
constexpr std::uint64_t remove_and_make = 0x1ff0;
constexpr std::uint64_t move_between_folders = 1U << 13U; // From version 2. Version 1 forbids it everywhere.
constexpr std::uint64_t truncate_file = 1U << 14U;        // From version 3.
constexpr std::uint64_t signal_scope = 1U << 1U;          // From version 6.

struct Ruleset {
    std::uint64_t files = 0;
    std::uint64_t network = 0;
    std::uint64_t scopes = 0;
};

struct [[gnu::packed]] PathRule {
    std::uint64_t allowed = 0;
    std::int32_t descriptor = -1;
};

bool tell_kernel(const char* file, std::string_view text) {
    return Descriptor(::open(file, O_WRONLY | O_CLOEXEC)).write_all(text);
}

std::vector<std::string> mount_points() {
    std::vector<std::string> points;
    if (FILE* const table = ::setmntent("/proc/self/mounts", "r")) {
        while (const mntent* const entry = ::getmntent(table)) {
            // It holds no files, and looking at it would mount it.
            if (std::string_view(entry->mnt_type) != "autofs") {
                points.emplace_back(entry->mnt_dir);
            }
        }
        ::endmntent(table);
    }
    return points;
}

bool make_read_only(const std::string& point) {
    struct statvfs status = {};
    if (::statvfs(point.c_str(), &status) != 0 || (status.f_flag & ST_RDONLY) != 0) {
        return true; // What cannot be reached cannot be written.
    }
    // These three may not be dropped, and have the same values in both calls.
    const unsigned long kept = status.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    // EINVAL: another mount hides it.
    return ::syscall(SYS_mount, nullptr, point.c_str(), nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, nullptr) ==
               0 ||
           (errno == EINVAL && point != "/");
}

} // namespace

bool lies_in(int descriptor, const Folders& folders) {
    std::error_code ignored;
    const fs::path path = fs::read_symlink(fmt::format("/proc/self/fd/{}", descriptor), ignored);
    return std::ranges::any_of(folders, [&path](const fs::path& folder) { return is_within(path, folder); });
}

bool mount_read_only_but(const Folders& writable) {
    const std::string user = fmt::format("{0} {0} 1", ::geteuid());
    const std::string group = fmt::format("{0} {0} 1", ::getegid());
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC) != 0 || !tell_kernel("/proc/self/setgroups", "deny") ||
        !tell_kernel("/proc/self/uid_map", user) || !tell_kernel("/proc/self/gid_map", group) ||
        ::syscall(SYS_mount, nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) {
        return false;
    }
    const std::vector<std::string> points = mount_points();
    const auto mount_apart = [](const fs::path& folder) {
        return ::syscall(SYS_mount, folder.c_str(), folder.c_str(), nullptr, MS_BIND, nullptr) == 0;
    };
    return std::ranges::count(points, "/") > 0 && std::ranges::all_of(writable, mount_apart) &&
           std::ranges::all_of(points, make_read_only);
}

bool drop_privileges() {
    __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
    if (::syscall(SYS_capget, &header, sets) != 0) {
        return false;
    }
    // Root in a container reads a user's files by this one.
    const std::uint32_t kept = sets[0].permitted & (1U << CAP_DAC_OVERRIDE);
    sets[0] = {kept, kept, 0};
    sets[1] = {};
    return ::syscall(SYS_capset, &header, sets) == 0 && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

int landlock_version() {
    return static_cast<int>(std::max(0L, ::syscall(create_ruleset, nullptr, 0, ask_version)));
}

bool landlock_all_but(const Folders& writable, int version) {
    const Ruleset handled = {.files = write_to_file | remove_and_make | (version >= 2 ? move_between_folders : 0) |
                                      (version >= 3 ? truncate_file : 0),
                             .scopes = version >= 6 ? signal_scope : 0};
    const Descriptor ruleset(static_cast<int>(::syscall(create_ruleset, &handled, sizeof handled, 0)));
    const auto allow = [&ruleset](const fs::path& path, std::uint64_t rights) {
        const Descriptor place(::open(path.c_str(), O_PATH | O_CLOEXEC));
        const PathRule rule = {rights, place.get()};
        return ::syscall(add_rule, ruleset.get(), rule_for_path, &rule, 0) == 0;
    };
    for (const char* const device : {"/dev/null", "/dev/zero", "/dev/full"}) {
        allow(device, write_to_file);
    }
    return std::ranges::all_of(writable, [&](const fs::path& folder) { return allow(folder, handled.files); }) &&
           ::syscall(restrict_self, ruleset.get(), 0) == 0;
}

} // namespace gpucompat::kernel
