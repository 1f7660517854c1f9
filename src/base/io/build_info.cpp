#include "base/io/build_info.h"

#include <filesystem>

namespace gpucompat {

std::string_view program_version() {
    return GPUCOMPAT_VERSION;
}

const std::string& build_identity() {
    constexpr const char* self = "/proc/self/exe";
    static const std::string identity =
        std::string(program_version()) + '-' + std::to_string(std::filesystem::file_size(self)) + '-' +
        std::to_string(std::filesystem::last_write_time(self).time_since_epoch().count());
    return identity;
}

} // namespace gpucompat
