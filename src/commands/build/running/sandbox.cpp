#include "commands/build/running/sandbox.h"

#include "base/io/file.h"
#include "base/io/signals.h"
#include "commands/build/running/sandbox_kernel.h"
#include "machine/sdk/folders.h"
#include "machine/toolchain/machine.h"

#include <fmt/format.h>

#include <cstring>

#include <fcntl.h>
#include <sys/wait.h>

namespace gpucompat {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1, nullptr);
    std::ranges::transform(words, pointers.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    return pointers;
}

/// One that gpucompat inherited may be open for writing, or be a socket.
void close_all_but_streams() {
    std::error_code ignored;
    const std::vector<fs::directory_entry> open(fs::directory_iterator("/proc/self/fd", ignored), {});
    for (const fs::directory_entry& entry : open) {
        if (const int number = std::stoi(entry.path().filename()); number > STDERR_FILENO) {
            ::close(number);
        }
    }
}

} // namespace

Environment current_environment() {
    return Machine::current().environment;
}

Sandbox::Sandbox(Confinement confinement, std::vector<fs::path> writable)
    : confinement_(confinement), writable_(std::move(writable)), landlock_version_(kernel::landlock_version()) {
    std::ranges::for_each(writable_, [](const fs::path& folder) { fs::create_directories(folder); });
    if (confinement == Confinement::none) {
        return;
    }
    // Docker and Ubuntu 24.04 refuse the first, and kernels before 5.13 lack the second.
    for (const Means means : {Means::read_only_mounts, Means::landlock}) {
        if (can_enter(means)) {
            means_ = means;
            return;
        }
    }
    throw Error("the build was not run, as it cannot be confined here: that takes user namespaces or Landlock, and "
                "seccomp. If you trust it with your files and your network, add --build-unconfined");
}

bool Sandbox::enter(Means means) const {
    const kernel::Sockets sockets =
        confinement_ == Confinement::sandbox ? kernel::Sockets::none : kernel::Sockets::internet;
    if (means == Means::read_only_mounts) {
        // Landlock adds devices, pipes and signals, but its first version would stop files from being moved.
        return kernel::mount_read_only_but(writable_) && kernel::drop_privileges() &&
               (landlock_version_ < 2 || kernel::landlock_all_but(writable_, landlock_version_)) &&
               kernel::filter_sockets(sockets);
    }
    return means == Means::none ||
           (landlock_version_ > 0 && kernel::drop_privileges() &&
            kernel::guard_attributes(writable_, landlock_version_) &&
            kernel::landlock_all_but(writable_, landlock_version_) && kernel::filter_sockets(sockets));
}

bool Sandbox::can_enter(Means means) const {
    const pid_t trial = ::fork();
    if (trial == 0) {
        ::_exit(enter(means) && ::utimensat(AT_FDCWD, writable_.front().c_str(), nullptr, 0) == 0 ? 0 : 1);
    }
    int status = 1;
    return trial > 0 && TEMP_FAILURE_RETRY(::waitpid(trial, &status, 0)) == trial && status == 0;
}

bool Sandbox::allows(const fs::path& path) const {
    const fs::path real = resolved(path);
    return means_ == Means::none || is_within(path, "/dev") ||
           std::ranges::any_of(writable_, [&real](const fs::path& folder) { return is_within(real, folder); });
}

bool Sandbox::write(const fs::path& path, std::string_view content, mode_t mode) const {
    if (resolved(path) == "/dev/null") {
        return true;
    }
    // The folder is held open, so that no link that is changed meanwhile can lead elsewhere.
    const Descriptor folder(::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!kernel::lies_in(folder.get(), writable_) && (means_ != Means::none || is_within(path, "/dev"))) {
        return false;
    }
    ::unlinkat(folder.get(), path.filename().c_str(), 0);
    const Descriptor file(
        ::openat(folder.get(), path.filename().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    return file.get() >= 0 && file.write_all(content);
}

pid_t Sandbox::start(const std::vector<std::string>& words, const fs::path& directory, const Environment& environment,
                     const Descriptor& input, const Descriptor& output) const {
    std::vector<std::string> settings;
    for (const auto& [name, value] : environment) {
        settings.push_back(name + "=" + value);
    }
    const pid_t process = ::fork();
    if (process < 0) {
        throw Error(fmt::format("cannot start {}: {}", words.front(), std::strerror(errno)));
    }
    if (process > 0) {
        return process;
    }
    ::setsid();
    for (const int signal : ending_signals) {
        std::signal(signal, SIG_DFL);
    }
    ::dup2(input.get(), STDIN_FILENO);
    ::dup2(output.get(), STDOUT_FILENO);
    ::dup2(output.get(), STDERR_FILENO);
    close_all_but_streams();
    // The folder is entered last, as the one that is writable is a mount of its own.
    if (enter(means_) && ::chdir(directory.c_str()) == 0) {
        ::execvpe(words.front().c_str(), null_terminated(words).data(), null_terminated(settings).data());
    }
    Descriptor(STDERR_FILENO)
        .write_all(fmt::format("cannot run {} in {}: {}\n", words.front(), directory.string(), std::strerror(errno)));
    ::_exit(127);
}

} // namespace gpucompat
