#include "base/syntax/sources.h"

#include "base/io/file.h"

namespace gpucompat {

const SourceFile* Sources::find(const std::string& path) {
    const auto [entry, is_new] = files_.try_emplace(path);
    if (is_new) {
        const auto replaced = overlay_.find(path);
        try {
            entry->second = std::make_unique<SourceFile>(
                path, replaced != overlay_.end() ? replaced->second : read_file(path), tables_);
        } catch (const Error&) {
            return nullptr;
        }
    }
    return entry->second.get();
}

} // namespace gpucompat
