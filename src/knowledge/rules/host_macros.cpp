#include "knowledge/rules/host_macros.h"
#include "base/io/json.h"
#include "base/syntax/text.h"

namespace gpucompat {
namespace {

const Json& identity_macros() {
    static const Json macros = resource_json("host-macros.json");
    return macros;
}

} // namespace

std::map<std::string, std::optional<std::string>, std::less<>> gcc_identity(int major) {
    std::map<std::string, std::optional<std::string>, std::less<>> macros;
    for (const auto& [name, value] : identity_macros().items()) {
        macros[name] =
            value.is_null() ? std::nullopt : std::optional(replaced(value, "{major}", std::to_string(major)));
    }
    return macros;
}

bool is_identity_macro(std::string_view name) {
    return name.starts_with("__") && identity_macros().contains(name);
}

std::string project_alias_of(std::string_view macro) {
    return "_H" + std::string(macro.substr(2));
}

} // namespace gpucompat
