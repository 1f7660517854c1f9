#include "commands/compdb/refusals.h"

namespace gpucompat {

std::optional<ReleaseSet> releases_taking(ValueKind kind, const std::string& name, const Catalog& catalog) {
    return kind == ValueKind::architecture ? catalog.releases_with_architecture(name)
           : kind == ValueKind::standard   ? catalog.releases_with_standard(name)
           : kind == ValueKind::library    ? catalog.releases_with_library(name)
                                           : catalog.releases_with_option(name);
}

bool refuses(Release release, Compiler compiler, const FlagValue& value, const Catalog& catalog) {
    const bool is_for_nvcc = compiler == Compiler::nvcc && release.family == Family::cuda;
    const std::optional<ReleaseSet> having = releases_taking(value.kind, value.name, catalog);
    switch (value.kind) {
    case ValueKind::architecture:
        // For HIP the list may also hold "native", or a family of GPUs that only the build system knows.
        return (value.name.starts_with("gfx") ? release.family == Family::rocm : is_for_nvcc) &&
               (!value.is_overridden || catalog.checks_overridden_architecture(release)) &&
               catalog.refuses_architecture(value.name, release);
    case ValueKind::standard:
        return is_for_nvcc && catalog.refuses_standard(value.name, release);
    case ValueKind::library:
        return catalog.platform_of_library(value.name) == release.family && catalog.refuses(having, release);
    default:
        return is_for_nvcc && catalog.refuses(having, release);
    }
}

std::vector<Refusal> refusals_in(Compiler compiler, std::span<const FlagValue> values, Release release,
                                 const Catalog& catalog) {
    std::vector<Refusal> refusals;
    for (const FlagValue& value : values) {
        if (refuses(release, compiler, value, catalog)) {
            refusals.push_back({value.kind, value.name});
        }
    }
    return refusals;
}

} // namespace gpucompat
