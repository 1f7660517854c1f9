#pragma once

#include "base/io/descriptor.h"
#include "gpucompat/scan.h"

#include <sys/types.h>

namespace gpucompat {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

/// Starts programs that can change only what lies in some folders, and writes there on their behalf. It needs no root.
class Sandbox {
public:
    /// `writable` are canonical, and exist whenever a program starts. Throws `Error` if the kernel offers no means.
    Sandbox(Confinement confinement, std::vector<std::filesystem::path> writable);

    /// Whether the programs may write to `path`, by where its links lead now.
    bool allows(const std::filesystem::path& path) const;

    /// Puts a new file in the place of `path`. False if that fails, or if the programs could not have done it.
    bool write(const std::filesystem::path& path, std::string_view content, mode_t mode = 0644) const;

    /// Runs a program in a session of its own, with no other descriptors than these. The caller reaps the process that
    /// it is given, which leads that session and ends as the program does. Throws `Error`.
    pid_t start(const std::vector<std::string>& words, const std::filesystem::path& directory,
                const Environment& environment, const Descriptor& input, const Descriptor& output) const;

private:
    enum class Means { none, read_only_mounts, landlock };

    /// Confines the calling process for good. With Landlock, a process stays behind to guard it.
    bool enter(Means means) const;
    bool can_enter(Means means) const;

    Confinement confinement_;
    std::vector<std::filesystem::path> writable_;
    int landlock_version_;
    Means means_ = Means::none;
};

} // namespace gpucompat
