#pragma once

#include "build/reading/make_rules.h"
#include "build/reading/readers.h"

namespace gpucompat::reading {

/// Adds the compilers' commands in an expanded line of a recipe, and follows it into any make that it starts, which
/// gets `inherited`.
void read_recipe(Evaluation& evaluation, const std::filesystem::path& folder, const RecipeLine& line,
                 const MakeArguments& inherited);

} // namespace gpucompat::reading
