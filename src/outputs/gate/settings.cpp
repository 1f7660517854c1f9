#include "outputs/gate/settings.h"

#include "base/io/file.h"
#include "base/model/printable.h"
#include "base/model/report_names.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

constexpr std::size_t max_settings_bytes = std::size_t{1} << 20U;

void refuse_unknown_keys(const Json& settings, const std::string& name) {
    const Json known = resource_json("schema/settings.schema.json").at("properties");
    for (const auto& [key, value] : settings.items()) {
        if (known.contains(key)) {
            continue;
        }
        const std::string shown = printable(key.substr(0, 60));
        std::set<std::pair<std::size_t, std::string>> by_distance;
        for (const auto& [candidate, schema] : known.items()) {
            by_distance.emplace(edit_distance(shown, candidate), candidate);
        }
        throw Error(fmt::format(R"({} has the unknown key "{}"; the nearest known key is "{}")", name, shown,
                                by_distance.begin()->second));
    }
}

void check_value(const Json& value, const std::vector<std::string>& allowed, const std::string& where) {
    if (!value.is_string() || std::ranges::count(allowed, value.get<std::string>()) == 0) {
        throw Error(fmt::format("{} is {}, and must be one of \"{}\"", where, printable(value.dump().substr(0, 60)),
                                fmt::join(allowed, "\", \"")));
    }
}

/// The schema refuses these too, but its message does not say what is allowed.
void check_choices(const Json& settings, const std::string& name) {
    check_value(settings.value("fail_on", Json("error")), {"error", "warning"}, name + ": \"fail_on\"");
    const Json severities = settings.value("severities", Json::object());
    for (const auto& [rule, level] : severities.items()) {
        check_value(level, {"error", "warning", "note", "off"},
                    fmt::format("{}: the severity of \"{}\"", name, printable(rule)));
    }
}

std::vector<std::string> list_at(const Json& settings, const char* key) {
    const Json value = settings.value(key, Json::array());
    return value.is_string() ? std::vector{value.get<std::string>()} : value.get<std::vector<std::string>>();
}

/// Flags are shared by every file and every working folder, so a relative path in one starts at the root.
std::vector<std::string> anchored(std::vector<std::string> flags, const fs::path& root) {
    for (std::size_t i = 0; i < flags.size(); ++i) {
        for (const std::string_view option : {"-I", "-isystem", "-iquote", "-include"}) {
            if (flags[i] == option && i + 1 < flags.size()) {
                ++i;
                flags[i] = (root / flags[i]).string();
                break;
            }
            if (flags[i].starts_with(option)) {
                flags[i] = std::string(option) + (root / flags[i].substr(option.size())).string();
                break;
            }
        }
    }
    return flags;
}

} // namespace

Settings load_settings(const fs::path& root) {
    const std::string name = (root / settings_file_name).string();
    if (!fs::exists(fs::symlink_status(name))) {
        return {};
    }
    const Json json = parse_written_json(read_file(name, max_settings_bytes), name);
    if (json.is_object() && json.value("schema", Json(settings_schema_version)) == settings_schema_version) {
        refuse_unknown_keys(json, name);
        check_choices(json, name);
    }
    validate_versioned(json, "settings", settings_schema_version, name);
    Settings settings{.targets = join(list_at(json, "targets"), ","),
                      .exclude = list_at(json, "exclude"),
                      .flags = anchored(list_at(json, "flags"), root),
                      .policy = policy_from_json(json),
                      .gpus = list_at(json, "gpus"),
                      .driver = json.value("driver", "")};
    for (const std::string& directory : list_at(json, "rules")) {
        if (!fs::is_directory(root / directory)) {
            throw Error(fmt::format("{} names the rule folder \"{}\", and there is none; its path starts at {}", name,
                                    printable(directory), root.string()));
        }
        settings.rule_directories.push_back(fs::canonical(root / directory));
    }
    return settings;
}

void apply_settings(const Settings& settings, ScanOptions& options) {
    if (options.targets.empty()) {
        options.targets = settings.targets;
    }
    options.exclude.insert(options.exclude.begin(), settings.exclude.begin(), settings.exclude.end());
    options.flags.insert(options.flags.begin(), settings.flags.begin(), settings.flags.end());
    options.rule_directories.insert(options.rule_directories.begin(), settings.rule_directories.begin(),
                                    settings.rule_directories.end());
}

Json to_json(const Policy& policy) {
    Json severities = Json::object();
    for (const auto& [rule, severity] : policy.severities) {
        severities[rule] = severity ? name_of(*severity) : "off";
    }
    return {{"severities", severities},
            {"fail_on", name_of(policy.fail_on)},
            {"allow_incomplete", policy.incomplete == Incomplete::allowed}};
}

Policy policy_from_json(const Json& settings) {
    Policy policy{.fail_on = value_named<Severity>(settings.value("fail_on", "error")),
                  .incomplete = settings.value("allow_incomplete", false) ? Incomplete::allowed : Incomplete::fails};
    const Json severities = settings.value("severities", Json::object());
    for (const auto& [rule, level] : severities.items()) {
        policy.severities[rule] = level == "off" ? std::nullopt : std::optional(value_named<Severity>(level));
    }
    return policy;
}

} // namespace gpucompat
