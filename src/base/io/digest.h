#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpucompat {

/// A quick hash that is the same on every machine and in every release.
std::uint64_t hash_of(std::string_view bytes);

/// 32 hexadecimal digits of such a hash.
std::string digest_of(std::string_view bytes);

} // namespace gpucompat
