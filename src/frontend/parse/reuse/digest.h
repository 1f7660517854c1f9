#pragma once

#include <bit>
#include <cstdint>

namespace gpucompat {

/// A hash that stands for a name, a file or a piece of code.
using Digest = std::uint64_t;

/// The digest of the one followed by the other.
constexpr Digest mix(Digest first, Digest second) {
    const Digest product = (std::rotl(first, 27) + second + 0x9E3779B97F4A7C15U) * 0xBF58476D1CE4E5B9U;
    return (product ^ (product >> 31U)) * 0x94D049BB133111EBU;
}

} // namespace gpucompat
