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

inline constexpr std::uint64_t max_image_bytes = std::uint64_t{1} << 30U;

/// The first `size` bytes that `stored` unpacks to. Throws `Error` if there are fewer, or past `max_image_bytes`.
std::unique_ptr<char[]> unpacked_start(Packing packing, std::string_view stored, std::uint64_t size);

/// A bare cubin or AMD code object as a container. Throws `Error`.
Container read_code_object(std::string_view bytes);

/// Opens the images to find damage and the toolkit: all, or past `checked_image_bytes` a few throughout the file.
void check_images(Binary& binary);

// Each finds the containers and the linkage of a program, a shared library or an object. They throw `Error`.
Binary read_elf_file(std::string_view bytes);
Binary read_windows_file(std::string_view bytes);

} // namespace gpucompat::binary
