#include "io/build_info.h"

namespace gpucompat {

std::string_view program_version() {
    return GPUCOMPAT_VERSION;
}

std::string_view clang_resource_directory() {
    return GPUCOMPAT_CLANG_RESOURCE_DIR;
}

} // namespace gpucompat
