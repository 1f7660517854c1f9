#pragma once

#include "tools/binary/binary.h"

namespace gpucompat::binary {

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
inline constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr std::string_view compressed_bundle_magic = "CCOB";

// Each reads the container that `bytes` start with, as far as its headers go. They throw `Error`.
Container read_fatbin(std::string_view bytes);
Container read_bundle(std::string_view bytes);

/// The containers that fill a section or a file, with zeros between them.
std::vector<Container> read_containers(std::string_view bytes, Family family);

Image nvidia_image(ImageKind kind, unsigned sm, char suffix);

/// The image that a bundle's entry with this id holds. Nothing for the host's entry.
std::optional<Image> bundled_image(std::string_view id);

} // namespace gpucompat::binary
