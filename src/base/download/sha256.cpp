#include "base/download/sha256.h"

#include "gpucompat/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

namespace gpucompat {

std::string sha256_of(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> sum = {};
    if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), sum.data()) == nullptr) {
        throw Error("OpenSSL cannot compute a SHA-256 sum; check its configuration");
    }
    return fmt::format("{:02x}", fmt::join(sum, ""));
}

} // namespace gpucompat
