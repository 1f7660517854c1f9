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

    /// Those of the map's files that can be read, in its order.
    template <typename Value>
    std::vector<const SourceFile*> find_all(const std::map<std::string, Value>& by_path) {
        std::vector<const SourceFile*> found;
        for (const auto& [path, value] : by_path) {
            if (const SourceFile* const file = find(path)) {
                found.push_back(file);
            }
        }
        return found;
    }

    const Overlay& overlay() const { return overlay_; }

private:
    Overlay overlay_;
    Tables tables_;
    std::unordered_map<std::string, std::unique_ptr<SourceFile>> files_;
};

} // namespace gpucompat
