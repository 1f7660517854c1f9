// https://clang.llvm.org/docs/ClangOffloadBundler.html. LLVM's own reader unpacks all of a compressed bundle, where the
// table at its start is enough.
#include "tools/binary/bytes.h"
#include "tools/binary/containers.h"

#include <zstd.h>

namespace gpucompat::binary {
namespace {

constexpr std::uint64_t max_table_bytes = 65536;

/// Adds the images that `table` lists, as parts of `whole`. Returns where the last one ends.
std::uint64_t read_table(std::string_view table, const Image& whole, Container& container) {
    if (!table.starts_with(bundle_magic)) {
        fail_as_damaged("an offload bundle's header is wrong");
    }
    std::uint64_t at = bundle_magic.size() + 8;
    std::uint64_t end = at;
    for (std::uint64_t left = number_at<std::uint64_t>(table, bundle_magic.size()); left > 0; --left) {
        const std::uint64_t offset = number_at<std::uint64_t>(table, at);
        const std::uint64_t size = number_at<std::uint64_t>(table, at + 8);
        const std::string_view id = slice(table, at + 24, number_at<std::uint64_t>(table, at + 16));
        if (offset > whole.size || size > whole.size - offset || id.empty()) {
            fail_as_damaged("an entry of an offload bundle has no name, or lies outside it");
        }
        at += 24 + id.size();
        end = std::max({end, at, offset + size});
        if (std::optional<Image> image = bundled_image(id)) {
            image->packing = whole.packing;
            image->stored = whole.stored;
            image->offset = offset;
            image->size = size;
            container.images.push_back(std::move(*image));
        }
    }
    return end;
}

Container read_compressed_bundle(std::string_view bytes) {
    const unsigned version = number_at<std::uint16_t>(bytes, 4);
    const unsigned method = number_at<std::uint16_t>(bytes, 6);
    // The first version does not say where it ends, and only zstd's frames do.
    if (version < 1 || version > 3 || method > 1 || (version == 1 && method == 0)) {
        throw Error(fmt::format("it has an offload bundle of version {} and method {}, which gpucompat cannot unpack",
                                version, method));
    }
    const std::size_t header_size = version == 1 ? 20 : version == 2 ? 24 : 32;
    const std::string_view rest = bytes.substr(slice(bytes, 0, header_size).size());
    const std::uint64_t stored_size = version == 1   ? ZSTD_findFrameCompressedSize(rest.data(), rest.size())
                                      : version == 2 ? number_at<std::uint32_t>(bytes, 8) - header_size
                                                     : number_at<std::uint64_t>(bytes, 8) - header_size;
    const Image whole{.packing = method == 1 ? Packing::zstd : Packing::zlib,
                      .stored = slice(rest, 0, stored_size),
                      .size = version == 3 ? number_at<std::uint64_t>(bytes, 16)
                                           : number_at<std::uint32_t>(bytes, header_size - 12)};
    Container container{.family = Family::rocm, .bytes = bytes.substr(0, header_size + stored_size)};
    const std::uint64_t table_size = std::min(whole.size, max_table_bytes);
    read_table({unpacked_start(whole.packing, whole.stored, table_size).get(), table_size}, whole, container);
    return container;
}

} // namespace

std::optional<Image> bundled_image(std::string_view id) {
    if (id.starts_with("host-")) {
        return std::nullopt;
    }
    if (id.ends_with("-amdgcnspirv")) {
        return Image{.kind = ImageKind::spirv, .target = "amdgcnspirv"};
    }
    const std::size_t processor = id.find("-gfx");
    return processor == std::string_view::npos
               ? Image{.target = std::string(id)}
               : Image{.kind = ImageKind::machine_code, .target = std::string(id.substr(processor + 1))};
}

Container read_bundle(std::string_view bytes) {
    if (bytes.starts_with(compressed_bundle_magic)) {
        return read_compressed_bundle(bytes);
    }
    Container container{.family = Family::rocm};
    container.bytes = bytes.substr(0, read_table(bytes, {.stored = bytes, .size = bytes.size()}, container));
    return container;
}

} // namespace gpucompat::binary
