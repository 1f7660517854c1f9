#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpucompat {

/// The bytes of a file in an https:, http: or file: folder, through the proxy that the environment names. Throws
/// `Error` if they cannot be had whole, or are more than `limit`. It names only the file: any part of an address can be
/// secret.
std::string download(const std::string& folder, const std::string& file, std::size_t limit);

/// The same for a file whose size and SHA-256 sum, in lowercase hexadecimal, must be those that a manifest gives.
std::string checked_download(const std::string& folder, const std::string& file, std::size_t size,
                             std::string_view sha256);

/// What another program said, with each address cut down to its scheme.
std::string without_addresses(std::string_view text);

} // namespace gpucompat
