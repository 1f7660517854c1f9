#pragma once

#include "frontend/parse/declarations.h"
#include "frontend/parse/locator.h"

namespace gpucompat {

/// Adds the entries for the declarations in those files that `locator` takes for the project's.
void read_entries(const clang::TranslationUnitDecl& unit, Locator& locator, Sources& sources,
                  std::map<std::string, HeaderDeclarations>& headers);

} // namespace gpucompat
