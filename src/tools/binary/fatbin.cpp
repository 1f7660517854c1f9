// NVIDIA does not document the fatbin. The tests hold these offsets against what each nvcc writes.
#include "tools/binary/bytes.h"
#include "tools/binary/containers.h"

namespace gpucompat::binary {
namespace {

constexpr std::uint64_t flag_lz4 = 0x2000;
constexpr std::uint64_t flag_zstd = 0x8000;
constexpr std::uint64_t flag_obfuscated = 0x10000;
constexpr std::uint64_t flag_specific = 0x100000;
constexpr std::uint64_t flag_family = 0x200000;

ImageKind kind_of_entry(unsigned number) {
    switch (number) {
    case 1:
        return ImageKind::ptx;
    case 2:
        return ImageKind::machine_code;
    case 8:
        return ImageKind::link_time;
    default:
        return ImageKind::unknown;
    }
}

Image fatbin_image(std::string_view header, std::string_view payload) {
    const std::uint64_t flags = number_at<std::uint64_t>(header, 40);
    Image image = nvidia_image(kind_of_entry(number_at<std::uint16_t>(header, 0)), number_at<std::uint32_t>(header, 28),
                               flags & flag_specific ? 'a'
                               : flags & flag_family ? 'f'
                                                     : '\0');
    if (image.kind == ImageKind::ptx) {
        image.ptx_version = number_at<std::uint16_t>(header, 26) * 10 + number_at<std::uint16_t>(header, 24);
    }
    image.packing = flags & flag_obfuscated ? Packing::obfuscated
                    : flags & flag_zstd     ? Packing::zstd
                    : flags & flag_lz4      ? Packing::lz4
                                            : Packing::none;
    const bool is_compressed = image.packing == Packing::zstd || image.packing == Packing::lz4;
    image.stored = is_compressed ? slice(payload, 0, number_at<std::uint32_t>(header, 16)) : payload;
    image.size = is_compressed ? number_at<std::uint64_t>(header, 56) : payload.size();
    return image;
}

} // namespace

Image nvidia_image(ImageKind kind, unsigned sm, char suffix) {
    if (sm > 999) {
        fail_as_damaged(fmt::format("an image is for the architecture {}", sm));
    }
    return {.kind = kind,
            .target = fmt::format("sm_{}{}", sm, std::string(suffix != 0 ? 1 : 0, suffix)),
            .sm = static_cast<int>(sm),
            .suffix = suffix};
}

Container read_fatbin(std::string_view bytes) {
    const std::size_t header_size = number_at<std::uint16_t>(bytes, 6);
    if (!bytes.starts_with(fatbin_magic) || number_at<std::uint16_t>(bytes, 4) != 1 || header_size < 16) {
        fail_as_damaged("a fatbin's header is wrong");
    }
    std::string_view entries = slice(bytes, header_size, number_at<std::uint64_t>(bytes, 8));
    Container container{.family = Family::cuda, .bytes = bytes.substr(0, header_size + entries.size())};
    while (!entries.empty()) {
        const std::string_view header = slice(entries, 0, number_at<std::uint32_t>(entries, 4));
        const std::string_view payload = slice(entries, header.size(), number_at<std::uint64_t>(header, 8));
        container.images.push_back(fatbin_image(header, payload));
        entries.remove_prefix(header.size() + payload.size());
    }
    return container;
}

} // namespace gpucompat::binary
