#include "support/support.h"

namespace gpucompat::test {

std::filesystem::path source_directory() {
    return GPUCOMPAT_SOURCE_DIR;
}

std::filesystem::path build_directory() {
    return GPUCOMPAT_BUILD_DIR;
}

} // namespace gpucompat::test
