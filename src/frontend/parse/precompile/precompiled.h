#pragma once

#include "frontend/parse/parse.h"
#include "frontend/parse/reuse/name_table.h"

namespace gpucompat {

/// A precompiled header, with what a parse would have shown of the files in it.
///
/// They come in layers. The lowest holds standard headers, which a source need not include. Each one above adds headers
/// of the SDK's or of a library's, which it must, in that order. A layer's summary covers those below too.
struct Precompiled {
    enum class Origin : std::uint8_t {
        forced, ///< Read before the source's first line.
        standard,
        ordered,
    };
    struct File {
        std::string path;
        Origin origin = Origin::forced;
        std::vector<std::size_t> includes; ///< In `files`.
        std::vector<Digest> macros;        ///< The names that it defines.
        std::vector<Digest> identifiers;   ///< All that it spells, sorted.

        bool spells(Digest name) const { return std::ranges::binary_search(identifiers, name); }
    };

    bool is_usable = false;           ///< Not if it has an error that matters, or holds a file of the project's.
    std::vector<std::string> layers;  ///< Their paths. Its own is the last.
    std::vector<std::string> headers; ///< The ordered ones, as they are spelled.
    std::vector<File> files;
    std::vector<std::string> spelled_includes;
    std::vector<std::string> probed_includes; ///< By __has_include.
    Origin origin = Origin::standard;         ///< Of its own layer.
    StoredNames names;

    std::string to_bytes() const;
    /// `bytes` are trusted to come from `to_bytes`.
    static Precompiled from_bytes(std::string_view bytes);
};

/// What to put in a layer.
struct LayerRequest {
    const Precompiled* below = nullptr;
    Precompiled::Origin origin = Precompiled::Origin::standard;
    std::vector<std::string> headers; ///< Ordered ones come with those of the layers below.
    std::filesystem::path draft;      ///< Where it is written.
    std::filesystem::path path;       ///< Where it will be used from.
};

/// Parses the request's forced includes and then the layer's headers, and saves that. The request's own file is not
/// read. Throws `Error`.
Precompiled precompile(const ParseRequest& request, const LayerRequest& layer);

/// What `parse` gives; or nothing, if the precompiled header may have made a difference. An error may still have hidden
/// another. Throws `Error`.
std::optional<Facts> parse_after(const Precompiled& precompiled, const ParseRequest& request);

/// Whether the analysis could act on it as an error. The CUDA toolkit's headers have some that only nvcc is spared.
bool can_matter(const Diagnostic& diagnostic, const ParseRequest& request);

} // namespace gpucompat
