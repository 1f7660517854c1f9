#pragma once

#include "frontend/parse/locator.h"
#include "frontend/parse/precompile/precompiled.h"

namespace gpucompat {

/// The file in memory that includes a layer's headers.
inline constexpr const char* hoisting_source = "/gpucompat-built-in/hoisted.h";

struct LayerOutcome {
    bool is_usable = false;
    std::optional<ProjectPart> project_part;
};

/// Writes down, for `Precompiled`, what a later parse cannot ask libclang for without loading all of the layer.
std::string summarise(const TranslationUnit& unit, const std::vector<CXCursor>& top_level, Locator& locator,
                      const LayerRequest& layer, const LayerOutcome& outcome);

} // namespace gpucompat
