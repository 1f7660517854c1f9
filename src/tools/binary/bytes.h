#pragma once

#include "gpucompat/error.h"

#include <fmt/format.h>
#include <llvm/Support/Error.h>

#include <cstring>
#include <string_view>

namespace gpucompat::binary {

[[noreturn]] inline void fail_as_damaged(std::string_view what) {
    throw Error(fmt::format("it is cut short or damaged: {}", what));
}

/// Throws `Error` unless all of the part is there.
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
    if (offset > bytes.size() || size > bytes.size() - offset) {
        fail_as_damaged(
            fmt::format("a header asks for {} bytes at {}, where there are {}", size, offset, bytes.size()));
    }
    return bytes.substr(offset, size);
}

/// The formats are little-endian, as are the processors that gpucompat runs on.
template <class Number>
Number number_at(std::string_view bytes, std::uint64_t offset) {
    Number number = 0;
    const std::string_view part = slice(bytes, offset, sizeof number);
    std::memcpy(&number, part.data(), part.size());
    return number;
}

inline void require(llvm::Error error) {
    if (error) {
        fail_as_damaged(llvm::toString(std::move(error)));
    }
}

template <class Value>
Value value_of(llvm::Expected<Value> result) {
    require(result.takeError());
    return std::move(*result);
}

} // namespace gpucompat::binary
