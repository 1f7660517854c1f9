#pragma once

#include "gpucompat/release.h"

#include <optional>
#include <string>

namespace gpucompat {

// What build tools do unasked, from rules/build-files.json.

/// Whether a pattern in the list of that name matches. The platform's list adds to the common one.
bool is_listed(const char* list, std::string_view name, Family platform);

/// What a section says of a name, on x86-64 Linux with only `platform` installed. The longest pattern that matches
/// decides. The value may hold <major> and <minor>, or be <unknown>, <foreign> or <unset>.
std::optional<std::string> build_fact(const std::string& section, const std::string& name, Family platform);

} // namespace gpucompat
