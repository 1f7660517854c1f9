#pragma once

#include "knowledge/rules/catalog.h"
#include "knowledge/rules/history.h"

#include <filesystem>

namespace gpucompat {

/// The facts about releases. Curated rules are loaded by those who need them, from `directories` too.
struct Rules {
    explicit Rules(std::vector<std::filesystem::path> own = {}) : directories(std::move(own)) {}

    std::vector<std::filesystem::path> directories; ///< A project's own rule folders.
    Catalog catalog;
    History history{catalog};
};

} // namespace gpucompat
