#pragma once

#include "base/io/json.h"

namespace gpucompat {

/// `validate_json`, but a document whose "schema" is newer than `version` is refused for that reason.
void validate_versioned(const Json& document, std::string_view schema, int version, std::string_view name);

} // namespace gpucompat
