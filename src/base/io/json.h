#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <string_view>

namespace gpucompat {

using Json = nlohmann::json;

inline constexpr int max_json_depth = 64;
inline constexpr std::size_t max_json_bytes = std::size_t{1} << 30U;

/// Allows comments and a byte-order mark. Throws an `Error` that starts with `name` and gives the line.
Json parse_json(std::string_view text, std::string_view name);

Json read_json(const std::filesystem::path& path);

/// `parse_json` for what people write, in which a repeated key is an error too: one of its values would be lost.
Json parse_written_json(std::string_view text, std::string_view name);

/// Parses the built-in rules/`path`.
Json resource_json(std::string_view path);

/// Throws an `Error` that starts with `name` unless `document` fits rules/schema/`schema`.schema.json (draft 7).
void validate_json(const Json& document, std::string_view schema, std::string_view name);

} // namespace gpucompat
