#include "tools/binary/bytes.h"
#include "tools/binary/containers.h"

#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

namespace gpucompat::binary {
namespace {

/// Fills as much of `out` as it can, and returns how much that was.
std::size_t unpack(Packing packing, std::string_view stored, char* out, std::size_t size) {
    if (packing == Packing::zstd) {
        const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
        ZSTD_inBuffer input = {stored.data(), stored.size(), 0};
        ZSTD_outBuffer output = {out, size, 0};
        // It stops when the output is full, the input is spent or the frame ends.
        return ZSTD_isError(ZSTD_decompressStream(context.get(), &output, &input)) != 0 ? 0 : output.pos;
    }
    if (packing == Packing::lz4) {
        const int length = static_cast<int>(size);
        return static_cast<std::size_t>(std::max(
            0, LZ4_decompress_safe_partial(stored.data(), out, static_cast<int>(stored.size()), length, length)));
    }
    uLongf length = size;
    const int status = uncompress(reinterpret_cast<Bytef*>(out), &length, reinterpret_cast<const Bytef*>(stored.data()),
                                  stored.size());
    return status == Z_OK || status == Z_BUF_ERROR ? length : 0;
}

} // namespace

std::unique_ptr<char[]> unpacked_start(Packing packing, std::string_view stored, std::uint64_t size) {
    if (size > max_image_bytes || stored.size() > max_image_bytes) {
        throw Error(fmt::format("it has compressed code of more than the limit of {} MiB", max_image_bytes >> 20U));
    }
    // Left unfilled, a size that a damaged header gives costs nothing.
    std::unique_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(size);
    if (unpack(packing, stored, bytes.get(), size) != size) {
        fail_as_damaged("its compressed code does not unpack");
    }
    return bytes;
}

} // namespace gpucompat::binary
