#include "frontend/parse/invocation.h"
#include "machine/sdk/folders.h"

#include <clang/Basic/Version.h>

#include <dlfcn.h>

namespace gpucompat {
namespace {

/// The portable archive and a conda environment can be anywhere, and keep the headers beside the library.
std::string find_resource_directory() {
    const std::filesystem::path at_build_time = GPUCOMPAT_CLANG_RESOURCE_DIR;
    Dl_info library = {};
    if (::dladdr(reinterpret_cast<void*>(&clang::getClangFullVersion), &library) == 0) {
        return at_build_time;
    }
    const std::filesystem::path beside = resolved(library.dli_fname).parent_path() / "clang" / GPUCOMPAT_CLANG_MAJOR;
    return is_present(beside / "include") ? beside : at_build_time;
}

} // namespace

std::string_view clang_resource_directory() {
    static const std::string directory = find_resource_directory();
    return directory;
}

} // namespace gpucompat
