#pragma once

#include "knowledge/rules/catalog.h"

namespace gpucompat::advise {

/// What goes with "cuda@12.4", "rocm@6.4", "torch@2.6" or a GPU's name, for people. Nothing for any other topic. Throws
/// `Error` for a release that is not known.
std::optional<std::string> describe_pairings(std::string_view topic, const Catalog& catalog);

} // namespace gpucompat::advise
