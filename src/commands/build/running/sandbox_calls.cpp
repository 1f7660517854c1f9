#include "commands/build/running/sandbox_kernel.h"

#include "base/io/descriptor.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdint>

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace gpucompat::kernel {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t own_architecture = 0;
#endif

// From linux/seccomp.h and asm/unistd.h, as the headers of the oldest supported systems lack them.
struct Notification {
    std::uint64_t id = 0;
    std::uint32_t process = 0;
    std::uint32_t flags = 0;
    seccomp_data call = {};
};

struct Response {
    std::uint64_t id = 0;
    std::int64_t value = 0;
    std::int32_t error = 0;
    std::uint32_t flags = 0;
};

constexpr std::uint32_t ask_listener = 0x7fc00000;
constexpr unsigned with_listener = 1U << 3U;
constexpr std::uint32_t let_call_continue = 1;
constexpr unsigned long receive_notification = _IOWR('!', 0, Notification);
constexpr unsigned long send_response = _IOWR('!', 1, Response);
constexpr std::uint32_t io_uring_setup_call = 425;
constexpr long pidfd_open_call = 434;
constexpr std::uint32_t openat2_call = 437;
constexpr std::uint32_t fchmodat2_call = 452;

constexpr std::uint32_t failing_with(std::uint32_t error) {
    return SECCOMP_RET_ERRNO | error;
}

/// A seccomp program. The first rule that fits a call decides, and a call that none fits is allowed.
class Filter {
public:
    /// The calls of another architecture have other numbers.
    Filter() {
        code_ = {load(offsetof(seccomp_data, arch)), BPF_JUMP(BPF_JMP | BPF_JEQ, own_architecture, 1, 0),
                 decide(failing_with(ENOSYS))};
    }

    void on(std::uint32_t call, std::uint32_t action) {
        code_.insert(code_.end(), {load(0), BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1), decide(action)});
    }

    void from(std::uint32_t first_call, std::uint32_t action) {
        code_.insert(code_.end(), {load(0), BPF_JUMP(BPF_JMP | BPF_JGE, first_call, 0, 1), decide(action)});
    }

    /// Where the bits `mask` of an argument are `value`.
    void on(std::uint32_t call, std::size_t argument, std::uint32_t mask, std::uint32_t value, std::uint32_t action) {
        code_.insert(code_.end(),
                     {load(0), BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 4),
                      load(offsetof(seccomp_data, args) + argument * sizeof(std::uint64_t)),
                      BPF_STMT(BPF_ALU | BPF_AND, mask), BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 1), decide(action)});
    }

    /// Negative on failure.
    int install(unsigned flags) {
        code_.push_back(decide(SECCOMP_RET_ALLOW));
        const sock_fprog program = {static_cast<unsigned short>(code_.size()), code_.data()};
        return own_architecture == 0
                   ? -1
                   : static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
    }

private:
    static sock_filter load(std::size_t offset) {
        return BPF_STMT(BPF_LD | BPF_ABS, static_cast<std::uint32_t>(offset));
    }
    static sock_filter decide(std::uint32_t action) { return BPF_STMT(BPF_RET, action); }

    std::vector<sock_filter> code_;
};

/// A call that changes a file without opening it for writing, and which of its arguments say which file.
struct AttributeCall {
    int number = 0;
    int descriptor = -1;
    int path = -1;
    int flags = -1;
    bool follows_link = true;
};

constexpr AttributeCall attribute_calls[] = {
    {SYS_fchmod, 0},         {SYS_fchown, 0},       {SYS_fchmodat, 0, 1},
    {SYS_fchownat, 0, 1, 4}, {SYS_truncate, -1, 0}, {SYS_utimensat, 0, 1, 3},
#ifdef SYS_chmod
    {SYS_chmod, -1, 0},      {SYS_chown, -1, 0},    {SYS_utime, -1, 0},
    {SYS_utimes, -1, 0},     {SYS_futimesat, 0, 1}, {SYS_lchown, -1, 0, -1, false},
#endif
};

/// 0 if the call is about a file in one of the folders, or else the error to give.
int error_for(const Notification& asked, const Folders& writable) {
    const AttributeCall& call = *std::ranges::find(attribute_calls, asked.call.nr, &AttributeCall::number);
    const auto argument = [&asked](int index) { return index < 0 ? 0 : asked.call.args[index]; };
    const std::string process = fmt::format("/proc/{}/", asked.process);
    char name[PATH_MAX + 1] = {};
    if (argument(call.path) != 0) {
        const Descriptor memory(::open((process + "mem").c_str(), O_RDONLY | O_CLOEXEC));
        if (::pread(memory.get(), name, PATH_MAX, static_cast<off_t>(argument(call.path))) <= 0) {
            return EPERM;
        }
    }
    const int start = call.descriptor < 0 ? AT_FDCWD : static_cast<int>(argument(call.descriptor));
    const std::string_view own = "/proc/self/";
    std::string path = name;
    const bool follows = path.empty() || (call.follows_link && (argument(call.flags) & AT_SYMLINK_NOFOLLOW) == 0);
    if (path.starts_with(own)) {
        path.replace(0, own.size(), process);
    } else if (!path.starts_with('/')) {
        path = process + (start == AT_FDCWD ? "cwd" : fmt::format("fd/{}", start)) + (path.empty() ? "" : "/") + path;
    }
    const Descriptor file(::open(path.c_str(), O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW)));
    return file.get() < 0 ? errno : lies_in(file.get(), writable) ? 0 : EPERM;
}

[[noreturn]] void guard_until_end_of(pid_t guarded, const Descriptor& told, const Folders& writable) {
    const int ending = static_cast<int>(::syscall(pidfd_open_call, guarded, 0));
    int listener = -1;
    if (::read(told.get(), &listener, sizeof listener) != sizeof listener || ending < 0) {
        ::kill(guarded, SIGKILL);
    }
    for (pollfd waiting[] = {{ending, POLLIN, 0}, {listener, POLLIN, 0}};
         ending >= 0 && TEMP_FAILURE_RETRY(::poll(waiting, 2, -1)) > 0 && waiting[0].revents == 0;) {
        if (Notification asked;
            (waiting[1].revents & POLLIN) != 0 && ::ioctl(listener, receive_notification, &asked) == 0) {
            const int error = error_for(asked, writable);
            Response response = {.id = asked.id, .error = -error, .flags = error == 0 ? let_call_continue : 0};
            ::ioctl(listener, send_response, &response);
        }
    }
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(guarded, &status, 0));
    ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

} // namespace

bool filter_sockets(Sockets allowed) {
    Filter filter;
    if (allowed == Sockets::internet) {
        // The resolver asks over netlink which kinds of address the machine has.
        for (const std::uint32_t family : {AF_INET, AF_INET6, AF_NETLINK}) {
            filter.on(SYS_socket, 0, ~0U, family, SECCOMP_RET_ALLOW);
        }
    }
    filter.on(SYS_socket, failing_with(EACCES));
    // One of a pair of datagram sockets can send to any other.
    for (const std::uint32_t type : {SOCK_STREAM, SOCK_SEQPACKET}) {
        filter.on(SYS_socketpair, 1, 0xf, type, SECCOMP_RET_ALLOW);
    }
    filter.on(SYS_socketpair, failing_with(EACCES));
    // No filter sees what a ring does, or knows what newer calls do. Programs do without them, as on an older kernel.
    filter.on(io_uring_setup_call, failing_with(ENOSYS));
    filter.from(fchmodat2_call, failing_with(ENOSYS));
    return filter.install(0) == 0;
}

bool guard_attributes(const Folders& writable, int landlock_version) {
    Filter filter;
    for (const AttributeCall& call : attribute_calls) {
        filter.on(static_cast<std::uint32_t>(call.number), ask_listener);
    }
    for (const std::uint32_t call :
         {SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr}) {
        filter.on(call, failing_with(EOPNOTSUPP));
    }
    for (const unsigned long request : {FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR}) {
        filter.on(SYS_ioctl, 1, ~0U, static_cast<std::uint32_t>(request), failing_with(EOPNOTSUPP));
    }
    // Linux empties a file even if it is opened so only for reading.
    if (landlock_version < 3) {
#ifdef SYS_open
        filter.on(SYS_open, 1, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC, failing_with(EACCES));
#endif
        filter.on(SYS_openat, 2, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC, failing_with(EACCES));
        filter.on(openat2_call, failing_with(ENOSYS));
    }
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    // The two share their descriptors until the new one runs a program, so the listener is the guard's too.
    const pid_t guarded = static_cast<pid_t>(::syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0));
    if (guarded > 0) {
        guard_until_end_of(guarded, Descriptor(ends[0]), writable);
    }
    const int listener = guarded == 0 ? filter.install(with_listener) : -1;
    return ::write(ends[1], &listener, sizeof listener) == sizeof listener && listener >= 0;
}

} // namespace gpucompat::kernel
