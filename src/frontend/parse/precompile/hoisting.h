#pragma once

#include "frontend/parse/precompile/include_order.h"

namespace gpucompat {

/// A parse that started from a precompiled header.
struct HoistedParse {
    const TranslationUnit& unit;
    const std::vector<CXCursor>& top_level;
    Locator& locator;
    const ParseRequest& request;
    const Facts& facts;
    const IncludeOrder& include_order;
};

/// Whether the source includes all the precompiled headers of the SDK's, and means the same with every precompiled
/// header read before its first line.
bool hoisting_is_harmless(const HoistedParse& parse);

/// Whether a plain parse might not give this diagnostic, or give it elsewhere.
bool may_come_of_hoisting(const Diagnostic& diagnostic, const IncludeOrder& include_order);

} // namespace gpucompat
