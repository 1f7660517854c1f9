#pragma once

#include "base/cache/fingerprints.h"
#include "base/io/drafts.h"
#include "frontend/parse/precompile/precompiled.h"
#include <memory>

namespace gpucompat {

/// A layer's summary, as it was found to be up to date.
struct CheckedLayer {
    Precompiled precompiled;
    std::set<std::string> directories; ///< Those in which nothing shadows its headers.
    std::string own_files;             ///< The fingerprint of what it and the layers below are stored in.
};

/// Where layers are kept, and those that this process has read. It takes headers to stay as they are during a scan.
struct LayerStore {
    std::filesystem::path folder;
    const Drafts& drafts;
    Fingerprints headers;
    std::filesystem::file_time_type started = std::filesystem::file_time_type::clock::now();
    std::map<std::string, std::shared_ptr<CheckedLayer>> checked;
};

/// One layer of precompiled headers in the cache: NAME.pch, NAME.summary, and NAME.lock, which its builder holds
/// and whose date is that of its last use.
class StoredLayer {
public:
    /// `key` stands for all that the layer depends on but the contents of files and folders.
    StoredLayer(LayerStore& store, ParseRequest request, const std::string& key);
    StoredLayer(const StoredLayer&) = delete;
    StoredLayer& operator=(const StoredLayer&) = delete;

    /// Whether it is there and up to date, be it usable or not.
    bool load();

    /// Builds it, or waits for the worker that does. Throws `Error`.
    void build(LayerRequest layer);

    /// Null unless it was loaded or built, and is usable.
    const Precompiled* get() const;

private:
    std::string seal(const Precompiled& precompiled, std::string_view summary) const;
    std::string own_files(const Precompiled& precompiled) const;
    void remember(std::shared_ptr<CheckedLayer> layer);

    LayerStore& store_;
    ParseRequest request_;
    std::string stem_;
    std::shared_ptr<CheckedLayer> layer_;
};

} // namespace gpucompat
