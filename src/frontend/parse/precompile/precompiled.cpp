#include "frontend/parse/precompile/precompiled.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// Calls `copy` with each run of bytes in the value, in one order for writing and for reading.
template <typename Value, typename Copy>
void transfer(Value& value, const Copy& copy) {
    const auto each = [&copy](auto&... members) { (transfer(members, copy), ...); };
    if constexpr (std::is_scalar_v<Value>) {
        copy(&value, sizeof value);
    } else if constexpr (requires { value.layers; }) {
        each(value.is_usable, value.layers, value.headers, value.files, value.spelled_includes, value.probed_includes,
             value.origin, value.names.keys, value.names.so_far, value.names.ends, value.names.mentions);
    } else if constexpr (requires { value.origin; }) {
        each(value.path, value.origin, value.includes, value.macros, value.identifiers);
    } else {
        std::size_t size = value.size();
        copy(&size, sizeof size);
        if constexpr (!std::is_const_v<Value>) {
            value.resize(size);
        }
        if constexpr (std::is_scalar_v<typename Value::value_type>) {
            copy(value.data(), size * sizeof value[0]);
        } else {
            std::ranges::for_each(value, each);
        }
    }
}

} // namespace

std::string Precompiled::to_bytes() const {
    std::string bytes;
    transfer(*this,
             [&bytes](const void* from, std::size_t size) { bytes.append(static_cast<const char*>(from), size); });
    return bytes;
}

Precompiled Precompiled::from_bytes(std::string_view bytes) {
    Precompiled precompiled;
    transfer(precompiled,
             [&bytes](void* to, std::size_t size) { bytes.remove_prefix(bytes.copy(static_cast<char*>(to), size)); });
    return precompiled;
}

bool can_matter(const Diagnostic& diagnostic, const ParseRequest& request) {
    const auto is_own = [](const SourceOffset& at) { return at.owner == Owner::project; };
    return diagnostic.is_error &&
           (request.judges_sdk_headers || diagnostic.at.owner != Owner::sdk || diagnostic.is_instantiated ||
            is_refusal(diagnostic) || diagnostic.meaning == Meaning::missing_header ||
            std::ranges::any_of(diagnostic.macro_bodies, is_own) ||
            std::ranges::any_of(diagnostic.notes, is_own, &DiagnosticNote::at));
}

} // namespace gpucompat
