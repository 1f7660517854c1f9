#pragma once

#include "io/drafts.h"
#include "parse/precompile/precompiled.h"

namespace gpucompat {

/// One layer of precompiled headers in the cache: NAME.pch, NAME.summary, and NAME.lock, which its builder holds and
/// whose length counts the misses.
class StoredLayer {
public:
    /// `key` stands for all that the layer depends on but the contents of files and folders.
    StoredLayer(const std::filesystem::path& folder, const Drafts& drafts, ParseRequest request,
                const std::string& key);
    StoredLayer(const StoredLayer&) = delete;
    StoredLayer& operator=(const StoredLayer&) = delete;

    /// Whether it is there and up to date, be it usable or not.
    bool load();

    /// Counts a parse that has to do without it, and returns how many have.
    std::size_t count_miss() const;

    /// Builds it, or waits for the worker that does. Throws `Error`.
    void build(LayerRequest layer, const CountsAsError& counts_as_error);

    /// Null unless it was loaded or built, and is usable.
    const Precompiled* get() const { return precompiled_ && precompiled_->is_usable() ? &*precompiled_ : nullptr; }

private:
    std::string seal(const Precompiled& precompiled, std::string_view summary) const;

    const Drafts& drafts_;
    ParseRequest request_;
    std::string stem_;
    std::string stored_; ///< What `precompiled_` points into.
    std::optional<Precompiled> precompiled_;
};

} // namespace gpucompat
