#pragma once

#include "gpucompat/release.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpucompat::binary {

enum class ImageKind {
    machine_code, ///< A cubin or an AMD code object.
    ptx,
    spirv,
    link_time, ///< LTO IR or bitcode, which only a linker can turn into machine code.
    unknown,
};

enum class Packing { none, lz4, zstd, zlib, obfuscated };

/// The code of one container for one target.
struct Image {
    ImageKind kind = ImageKind::unknown;
    std::string target;  ///< "sm_90a", "gfx90a:xnack-".
    int sm = 0;          ///< 0 for AMD.
    char suffix = 0;     ///< 'a', 'f' or 0.
    int ptx_version = 0; ///< 84 for 8.4.
    Packing packing = Packing::none;
    std::string_view stored;
    /// Where it lies in `stored`, once that is unpacked. The images of a compressed bundle share their `stored`.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

enum class Role {
    whole,
    relocatable, ///< An input of a device link.
    device_link, ///< The result of one.
};

/// A fatbin, an offload bundle, or an image alone. A GPU loads one image of each.
struct Container {
    Family family = Family::cuda;
    Role role = Role::whole;
    std::string object; ///< The member of a static library that holds it.
    std::string_view bytes;
    std::vector<Image> images;
};

/// What a program or shared library asks of the loader, and offers to it.
struct Linkage {
    int processor = 0; ///< ELF's number for it; 0 for Windows.
    std::string soname;
    std::vector<std::string> needed;
    std::string rpath;
    std::string runpath;
    std::vector<std::string_view> imports; ///< Without the weak ones.
    std::vector<std::string_view> exports;
};

enum class BinaryKind { program, shared_library, objects, gpu_code };

struct Binary {
    std::string name;           ///< Its path as shown, through any archives.
    std::filesystem::path path; ///< Empty inside an archive.
    BinaryKind kind = BinaryKind::objects;
    std::vector<Container> containers;
    Linkage linkage;
    std::optional<Release> toolkit;                   ///< The newest CUDA release that an opened cubin names.
    std::vector<std::shared_ptr<const void>> storage; ///< What the views point into.
};

/// Whether a file that starts so is one for `read_binary`.
bool starts_like_binary(std::string_view start);

/// Reads an ELF or Windows file, a static library, or bare GPU code. The result points into `bytes`. Throws `Error` if
/// it is none of those or is damaged. All headers are checked, and so is all the code, up to `checked_image_bytes`.
Binary read_binary(std::string_view bytes);
inline constexpr std::uint64_t checked_image_bytes = std::uint64_t{16} << 20U;

/// The same for a file, which is mapped and not copied.
Binary read_binary_file(const std::filesystem::path& path);

/// Only the linkage of an ELF file. Throws `Error`.
Binary read_linkage(const std::filesystem::path& path);

/// The symbols of the container's kernels. Nothing if no image can be read. Throws `Error` on a damaged one.
std::optional<std::vector<std::string>> kernels_of(const Container& container);

/// The name of a mangled function, without its scope, template arguments and parameters.
std::string function_name(const std::string& symbol);

} // namespace gpucompat::binary
