#pragma once

#include "base/syntax/source_file.h"
#include "gpucompat/scan.h"

#include <memory>
#include <unordered_map>

namespace gpucompat {

/// Reads and lexes each file once, taking it from the overlay if it is there.
class Sources {
public:
    explicit Sources(Overlay overlay = {}, Tables tables = Tables::kept)
        : overlay_(std::move(overlay)), tables_(tables) {}

    /// Null if it cannot be read. The result lives as long as this object.
    const SourceFile* find(const std::string& path);

    const Overlay& overlay() const { return overlay_; }

private:
    Overlay overlay_;
    Tables tables_;
    std::unordered_map<std::string, std::unique_ptr<SourceFile>> files_;
};

} // namespace gpucompat
