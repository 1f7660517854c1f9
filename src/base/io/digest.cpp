#include "base/io/digest.h"

#include <fmt/format.h>
// So that neither the programs nor the library's users need its shared library.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gpucompat {

std::uint64_t hash_of(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

std::string digest_of(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace gpucompat
