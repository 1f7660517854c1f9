#include "rules/build_conventions.h"

#include "io/json.h"
#include "rules/conventions.h"

namespace gpucompat {
namespace {

const Json& build_file_rules() {
    static const Json rules = resource_json("build-files.json");
    return rules;
}

} // namespace

const BuildConventions& build_conventions() {
    const Json& rules = build_file_rules();
    static const BuildConventions all = {
        rules.at("packages"),       rules.at("runtime_libraries"),      rules.at("set_by_cmake"),
        rules.at("flag_variables"), rules.at("architecture_variables"), rules.at("named_architectures")};
    return all;
}

std::optional<std::string> build_fact(const char* language, const std::string& name, Family platform) {
    const auto under = [&](const std::string& section) -> std::optional<std::string> {
        const Json& facts = build_file_rules().at(section).at(language);
        const auto found = facts.find(name);
        return found == facts.end() ? std::nullopt : std::optional(found->get<std::string>());
    };
    for (const Family each : all_platforms) {
        if (const std::optional<std::string> value = under(id_of(each))) {
            return each == platform ? *value : "";
        }
    }
    return under("host");
}

} // namespace gpucompat
