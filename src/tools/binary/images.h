#pragma once

#include "tools/binary/binary.h"

namespace gpucompat::binary {

inline constexpr std::uint64_t max_image_bytes = std::uint64_t{1} << 30U;

/// The first `size` bytes that `stored` unpacks to. Throws `Error` if there are fewer, or past `max_image_bytes`.
std::unique_ptr<char[]> unpacked_start(Packing packing, std::string_view stored, std::uint64_t size);

/// A bare cubin or AMD code object as a container. Throws `Error`.
Container read_code_object(std::string_view bytes);

/// Opens the images to find damage and the toolkit: all, or past `checked_image_bytes` a few throughout the file.
void check_images(Binary& binary);

} // namespace gpucompat::binary
