#pragma once

#include "knowledge/predict/projection.h"

namespace gpucompat {

/// The name under which generated headers include rules/prelude/generated.h.
inline constexpr std::string_view generated_prelude = "gpucompat_generated.h";

/// A header that declares these entries, for C, C++, CUDA and HIP alike.
std::string header_text(const std::vector<ProjectedEntry>& entries, Release release, const Catalog& catalog);

} // namespace gpucompat
