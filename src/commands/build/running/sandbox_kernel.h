#pragma once

#include <filesystem>
#include <vector>

// The kernel's means of confinement. Each acts on the calling process, which has one thread, and on all that it starts.
// Those that return false leave the cause in errno.

namespace gpucompat::kernel {

using Folders = std::vector<std::filesystem::path>;

/// Whether what the descriptor stands for lies in one of the folders.
bool lies_in(int descriptor, const Folders& folders);

/// Makes every mount but these folders read-only, in namespaces of the process's own.
bool mount_read_only_but(const Folders& writable);

/// Gives up those of root's powers that could lift a restriction, and the means to gain any.
bool drop_privileges();

/// The version of Landlock's interface, or 0.
int landlock_version();

/// Forbids making, writing and removing files outside these folders. It does not cover a file's mode, owner and times.
bool landlock_all_but(const Folders& writable, int version);

enum class Sockets { none, internet };

/// Forbids sockets that could reach another program.
bool filter_sockets(Sockets allowed);

/// Forbids outside these folders what that version of Landlock does not. It returns in a new process; the caller's
/// stays to judge each such call, and ends as the new one does.
bool guard_attributes(const Folders& writable, int landlock_version);

} // namespace gpucompat::kernel
