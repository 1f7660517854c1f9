#pragma once

#include "tools/binary/binary.h"

#include <functional>

namespace gpucompat::binary {

/// An archive may unpack to this many times its size, and to the allowance more.
inline constexpr std::uint64_t max_unpacking_ratio = 200;
inline constexpr std::uint64_t unpacking_allowance = std::uint64_t{256} << 20U;

struct Unreadable {
    std::string name;
    std::string reason;
};

/// Hands `take` each binary in a file, a wheel, a conda package, or a folder of any of those. Returns the files in
/// there that cannot be read. Throws `Error` if `path` itself cannot.
std::vector<Unreadable> collect_binaries(const std::filesystem::path& path, const std::function<void(Binary)>& take);

} // namespace gpucompat::binary
