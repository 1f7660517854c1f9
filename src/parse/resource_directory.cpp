#include "parse/invocation.h"

namespace gpucompat {

std::string_view clang_resource_directory() {
    return GPUCOMPAT_CLANG_RESOURCE_DIR;
}

} // namespace gpucompat
