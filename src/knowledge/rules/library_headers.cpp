#include "knowledge/rules/library_headers.h"

#include "base/io/json.h"
#include "knowledge/rules/components.h"

namespace gpucompat {

std::string library_header_for(std::string_view name) {
    static const Json scopes = resource_json("library-headers.json");
    for (const auto& [scope, headers] : scopes.items()) {
        if (!name.starts_with(scope + "::")) {
            continue;
        }
        for (const auto& [header, patterns] : headers.items()) {
            if (matches_any(name.substr(scope.size() + 2), patterns)) {
                return header;
            }
        }
    }
    return "";
}

} // namespace gpucompat
