#pragma once

#include "base/io/descriptor.h"

#include <filesystem>

#include <fcntl.h>

namespace gpucompat {

/// Makes a folder the current one for as long as it lives; an empty path changes nothing. A child is started in a
/// folder this way too, as glibc 2.28 has no spawn action for that.
class WorkingFolder {
public:
    explicit WorkingFolder(const std::filesystem::path& folder) {
        if (!folder.empty()) {
            before_ = Descriptor(::open(".", O_PATH | O_CLOEXEC));
            failure_ = ::chdir(folder.c_str()) == 0 ? 0 : errno;
        }
    }
    WorkingFolder(const WorkingFolder&) = delete;
    WorkingFolder& operator=(const WorkingFolder&) = delete;
    ~WorkingFolder() {
        if (before_.get() >= 0) {
            [[maybe_unused]] const int ignored = ::fchdir(before_.get());
        }
    }

    /// The errno of a failure to enter the folder, or 0.
    int failure() const { return failure_; }

private:
    Descriptor before_;
    int failure_ = 0;
};

} // namespace gpucompat
