#pragma once

#include "tools/probe/outcome.h"
#include "tools/probe/platform.h"

#include <string>
#include <type_traits>

namespace gpucompat::probe {

/// Any of the vendors' opaque handles, or a device address: all are passed as one 64-bit word.
using Handle = void*;
static_assert(sizeof(Handle) == 8, "the GPU drivers are 64-bit only");

/// A function that a vendor's library exports, with its C signature.
template <class Signature>
struct Entry {
    const char* name;
    Version since; ///< Not known for one that every supported release has.
};

/// Declares an entry by its exported name. The tests compare each one with the vendors' headers.
#define GPUCOMPAT_ENTRY(name, major, minor, ...) inline constexpr Entry<__VA_ARGS__> name = {#name, {major, minor}}

/// A vendor's shared library. It stays loaded until the process ends, as drivers do not survive unloading.
class Library {
public:
    using ErrorNamer = std::string (*)(const Library&, int code);

    /// `file` is a path or a name for the dynamic loader. Without `namer`, its error codes have no names. Throws `Stop`
    /// with the loader's reason.
    explicit Library(const std::string& file, ErrorNamer namer = nullptr);

    /// The file that was loaded, with links resolved.
    std::string path() const;

    /// Null if the library does not export `name`.
    void* find(const char* name) const;

    /// Lets a missing entry be told apart: `unsupported` if it is newer than `version`, else a failure.
    void set_version(Version version) { version_ = version; }

    /// Returns what the entry returns. Throws `Stop` if it is missing.
    template <class Result, class... Parameters>
    Result invoke(const Entry<Result(Parameters...)>& entry, std::type_identity_t<Parameters>... arguments) const {
        return reinterpret_cast<Result (*)(Parameters...)>(require(entry.name, entry.since))(arguments...);
    }

    /// Throws `Stop` with a failure unless the entry returns success.
    template <class... Parameters>
    void call(const Entry<int(Parameters...)>& entry, std::type_identity_t<Parameters>... arguments) const {
        check(entry.name, invoke(entry, arguments...));
    }

    /// `call` for an entry that gives a value through its first parameter.
    template <class Value, class... Parameters>
    Value get(const Entry<int(Value*, Parameters...)>& entry, std::type_identity_t<Parameters>... arguments) const {
        Value value = {};
        call(entry, &value, arguments...);
        return value;
    }

    /// Throws `failure(function, code)` unless `code` is success.
    void check(const char* function, int code) const;

    Outcome failure(const char* function, int code) const;

private:
    void* require(const char* name, Version since) const;

    void* handle_;
    ErrorNamer namer_;
    Version version_;
};

} // namespace gpucompat::probe
