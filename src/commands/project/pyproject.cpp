#include "commands/project/pyproject.h"

#include "base/io/json.h"
#include "gpucompat/error.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

namespace gpucompat {

std::vector<std::string> toml_settings(std::string_view text, const std::string& name) {
    std::ostringstream json;
    try {
        json << toml::json_formatter(toml::parse(text));
    } catch (const toml::parse_error& error) {
        throw Error(fmt::format("{}:{} is not valid TOML: {}", name, error.source().begin.line, error.description()));
    }
    std::vector<std::string> settings;
    const Json values = parse_json(json.str(), name).flatten();
    for (const auto& [path, value] : values.items()) {
        settings.push_back(path + '=' + value.dump());
    }
    return settings;
}

} // namespace gpucompat
