#pragma once

#include "frontend/parse/parse.h"
#include "frontend/parse/precompile/project_part.h"

#include <cstdint>
#include <span>
#include <unordered_map>

namespace gpucompat {

/// Whether the analysis could act on a diagnostic as an error.
using CountsAsError = std::function<bool(const Diagnostic&)>;

/// A precompiled header, with what a parse would have shown of the files in it. It points into its summary.
///
/// They come in layers. The lowest holds standard headers, which a source need not include. Each one above adds headers
/// of the SDK's, which it must, and its summary covers the layers below too. The last may add the header of the
/// project's that the source opens with.
class Precompiled {
public:
    enum class Origin {
        forced,   ///< Read before the source's first line.
        standard, ///< Hoisted into the lowest layer.
        sdk,      ///< Hoisted with a header of the SDK's.
        project,  ///< Read for the project's header, in whichever layer it lies.
    };

    struct File {
        std::string_view path;
        Origin origin = Origin::forced;
        std::vector<std::size_t> includes;
        std::size_t inclusion = 0; ///< For `Origin::project`: how many #includes of the project's part had begun.
    };

    struct Macro {
        std::string_view name;
        std::string_view definition;
        std::size_t file = no_file; ///< None for the compiler's and the command's.
    };

    static constexpr std::size_t no_file = 0xFFFFU;

    explicit Precompiled(std::string_view summary);

    /// False if it has an error that matters, or holds a file of the project's and was not meant to.
    bool is_usable() const { return is_usable_; }
    const std::vector<std::string_view>& layers() const { return layers_; } ///< Their paths. Its own is the last.
    const std::vector<File>& files() const { return files_; }
    const std::vector<std::string_view>& sdk_headers() const { return sdk_headers_; } ///< In their order, as spelled.
    const std::vector<std::string_view>& spelled_includes() const { return spelled_includes_; }
    const std::vector<std::string_view>& probed_includes() const { return probed_includes_; } ///< By __has_include.
    const std::vector<Macro>& macros() const { return macros_; }                              ///< Not the project's.
    const ProjectPart* project_part() const { return project_part_ ? &*project_part_ : nullptr; }

    /// The index in `files`, or `no_file`.
    std::size_t index_of(std::string_view path) const;
    /// In the order of their definition.
    std::span<const Macro> macros_named(std::string_view name) const;
    /// The hoisted files that spell an identifier. "std::x" finds those that bring the C library's x into std.
    std::vector<std::size_t> files_naming(std::string_view name) const;

    /// Sorted. Each is a name's hash, with a file's index in its low bits.
    const std::vector<std::uint64_t>& mentions() const { return mentions_; }
    static std::uint64_t mention(std::string_view name, std::size_t file);

private:
    bool is_usable_ = false;
    std::vector<std::string_view> layers_;
    std::vector<File> files_;
    std::unordered_map<std::string_view, std::size_t> indices_;
    std::vector<std::string_view> sdk_headers_;
    std::vector<std::string_view> spelled_includes_;
    std::vector<std::string_view> probed_includes_;
    std::vector<Macro> macros_; ///< Sorted by name.
    std::optional<ProjectPart> project_part_;
    std::vector<std::uint64_t> mentions_;
};

/// What to put in a layer.
struct LayerRequest {
    const Precompiled* below = nullptr;
    Precompiled::Origin origin = Precompiled::Origin::standard;
    /// As #include takes them, without brackets unless it is the project's. The SDK's come with those of the layers
    /// below.
    std::vector<std::string> headers;
    std::filesystem::path draft; ///< Where it is written.
    std::filesystem::path path;  ///< Where it will be used from.
};

/// Parses the request's forced includes and then the layer's headers, saves that, and returns the summary for
/// `Precompiled`. The request's own file is not read. Throws `Error`.
std::string precompile(const ParseRequest& request, const LayerRequest& layer, const CountsAsError& counts_as_error);

/// `arguments`, with those that make clang start from `precompiled`.
std::vector<std::string> arguments_after(const Precompiled& precompiled, std::vector<std::string> arguments);

/// What `parse` gives, only sooner; or nothing, if the precompiled header may have made a difference. An error may
/// still have hidden another. The request has no questions. Throws `Error`.
std::optional<Facts> parse_after(const Precompiled& precompiled, const ParseRequest& request,
                                 const CountsAsError& counts_as_error);

} // namespace gpucompat
