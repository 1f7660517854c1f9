#include "gpucompat/error.h"
#include "outputs/gate/settings.h"

#include <fmt/format.h>

namespace gpucompat {

void validate_versioned(const Json& document, std::string_view schema, int version, std::string_view name) {
    if (const auto found = document.find("schema"); found != document.end() && found->is_number() && *found > version) {
        throw Error(fmt::format("{} has schema {}, and this gpucompat reads schema {}; install a newer gpucompat", name,
                                found->dump(), version));
    }
    validate_json(document, schema, name);
}

} // namespace gpucompat
