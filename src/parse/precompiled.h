#pragma once

#include "parse/parse.h"

#include <cstdint>
#include <span>

namespace gpucompat {

/// Whether the analysis could act on a diagnostic as an error.
using IsWeighty = std::function<bool(const Diagnostic&)>;

/// Parses the request's forced includes and then `headers`, saves that at `path`, and returns the summary for
/// `Precompiled`. The request's own file is not read. Throws `Error`.
std::string precompile(const ParseRequest& request, const std::vector<std::string>& headers,
                       const std::filesystem::path& path, const IsWeighty& is_weighty);

/// A precompiled header, with what a parse would have shown of the files in it. It points into its summary.
class Precompiled {
public:
    struct File {
        std::string_view path;
        bool is_forced = false; ///< Read before the source's first line. The others are hoisted.
        std::vector<std::size_t> includes;
    };

    struct Macro {
        std::string_view name;
        std::string_view definition;
        std::size_t file = 0; ///< Past the last file for the compiler's and the command's.
    };

    Precompiled(std::filesystem::path path, std::string_view summary);

    /// False if it has an error that matters, or holds a file of the project's.
    bool is_usable() const { return is_usable_; }
    const std::filesystem::path& path() const { return path_; }
    const std::vector<File>& files() const { return files_; }
    const std::vector<std::string_view>& headers() const { return headers_; } ///< As given to `precompile`.
    const std::vector<std::string_view>& spelled_includes() const { return spelled_includes_; }
    const std::vector<std::string_view>& probed_includes() const { return probed_includes_; } ///< By __has_include.
    const std::vector<Macro>& macros() const { return macros_; }

    /// The index in `files`, or their number.
    std::size_t index_of(std::string_view path) const;
    /// In the order of their definition.
    std::span<const Macro> macros_named(std::string_view name) const;
    /// The hoisted files that spell an identifier.
    std::vector<std::size_t> files_naming(std::string_view name) const;

    /// For each file, how many of the project's inclusions a plain parse carries out until it has read that file;
    /// `no_index` if it never does. A last entry, 0, is for the command's macros.
    std::vector<std::size_t> arrivals(const std::vector<Inclusion>& inclusions) const;

private:
    std::filesystem::path path_;
    bool is_usable_ = false;
    std::vector<File> files_; ///< Sorted.
    std::vector<std::string_view> headers_;
    std::vector<std::string_view> spelled_includes_;
    std::vector<std::string_view> probed_includes_;
    std::vector<Macro> macros_;           ///< Sorted by name.
    std::vector<std::uint64_t> mentions_; ///< Sorted. Each is a name's hash, with a file's index in its low bits.
};

/// What `parse` gives, only sooner; or nothing, if the precompiled header may have made a difference. The request has
/// no questions. Throws `Error`.
std::optional<Facts> parse_after(const Precompiled& precompiled, const ParseRequest& request,
                                 const IsWeighty& is_weighty);

} // namespace gpucompat
