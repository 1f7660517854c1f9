#pragma once

#include "base/io/json.h"
#include "gpucompat/scan.h"
#include "outputs/report/outcome.h"

namespace gpucompat {

inline constexpr std::string_view settings_file_name = ".gpucompat.json";
/// The baseline that applies unasked. Settings cannot name another, so they never choose a file to write.
inline constexpr std::string_view baseline_file_name = ".gpucompat-baseline.json";
inline constexpr int settings_schema_version = 1;

/// The severity for each rule pattern; nothing for "off".
using Severities = std::map<std::string, std::optional<Severity>>;

/// What a project makes of findings.
struct Policy {
    Severities severities;
    Severity fail_on = Severity::error;
    Incomplete incomplete = Incomplete::fails;
};

struct Settings {
    std::string targets;
    std::vector<std::string> exclude;
    std::vector<std::string> flags;
    std::vector<std::filesystem::path> rule_directories;
    Policy policy;
    std::vector<std::string> gpus; ///< With `driver`, what `inspect` judges for.
    std::string driver;
};

/// What `root`/.gpucompat.json says, or the defaults if there is none. Throws `Error`.
Settings load_settings(const std::filesystem::path& root);

/// Keeps the targets of `options` if it has any, and puts the settings' lists before its own.
void apply_settings(const Settings& settings, ScanOptions& options);

/// The policy's keys as the settings file has them.
Json to_json(const Policy& policy);
Policy policy_from_json(const Json& settings);

/// `validate_json`, but a document whose "schema" is newer than `version` is refused for that reason.
void validate_versioned(const Json& document, std::string_view schema, int version, std::string_view name);

} // namespace gpucompat
