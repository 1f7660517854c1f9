#pragma once

#include "base/io/json.h"
#include "gpucompat/report.h"

namespace gpucompat {

inline constexpr int report_schema_version = 1;

/// Every field, as rules/schema/report.schema.json describes. Strings keep their bytes, UTF-8 or not.
Json to_json(const Report& report);
Json to_json(const Finding& finding);
Json to_json(const ReleaseSet& releases);

/// The reverse of `to_json`. Both throw `Error` on anything else.
Report report_from_json(const Json& json);
ReleaseSet releases_from_json(const Json& json);

/// Indented text that ends in a newline, with U+FFFD for bytes that are not UTF-8. It is all printable ASCII, so it is
/// safe on a terminal.
std::string json_text(const Json& json);

} // namespace gpucompat
