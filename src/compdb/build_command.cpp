#include "compdb/build_command.h"

namespace gpucompat {

std::optional<ReleaseSet> releases_taking(const BuildValue& value, const Catalog& catalog) {
    switch (value.kind) {
    case ValueKind::architecture:
        return catalog.releases_with_architecture(value.name);
    case ValueKind::standard:
        return catalog.releases_with_standard(value.name);
    case ValueKind::library:
        return catalog.releases_with_library(value.name);
    case ValueKind::option:
        return catalog.releases_with_option(value.name.substr(0, value.name.find('=')));
    default:
        return std::nullopt;
    }
}

} // namespace gpucompat
