#pragma once

#include "knowledge/rules/rules.h"

#include <ostream>

namespace gpucompat {

enum class ListingFormat { text, json };

/// The curated rules, then each breaking change in the history with whether it has a fix, advice or neither.
void list_rules(const Rules& rules, ListingFormat format, std::ostream& out);

/// What differs between two releases of one family. Throws `Error` if either is unknown.
void diff_releases(const Rules& rules, const std::string& from, const std::string& to, ListingFormat format,
                   std::ostream& out);

/// Validates these rule files and folders, or with none everything that is built in. Throws `Error` on the first fault.
void check_rules(const std::vector<std::filesystem::path>& paths, std::ostream& out);

} // namespace gpucompat
