#pragma once

#include "frontend/parse/declarations.h"
#include "knowledge/rules/components.h"

namespace gpucompat {

/// A release's headers as entries, by their path under the include folder.
using Outlines = std::map<std::string, std::vector<Entry>>;

struct ParsedHeader {
    const SourceFile* source = nullptr;
    HeaderDeclarations declarations;
};

/// Puts each header's directives among its declarations, and leaves out what no project can observe: macros that the
/// header takes back, and conditions with nothing under them.
Outlines make_outlines(const std::map<std::string, ParsedHeader>& headers, const FamilyLayout& layout);

} // namespace gpucompat
