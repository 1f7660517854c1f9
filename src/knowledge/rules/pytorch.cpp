#include "knowledge/rules/pytorch.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/release_range.h"

namespace gpucompat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RefusedArgument, macros, method, from)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PyTorchFacts::Removal, names, from)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PyTorchFacts, headers, include_folders, sdk_headers, flags, cuda_flags, hip_flags,
                                   usual_standards, needed_standards, removals, refused_arguments, architectures,
                                   checks_toolkit_from, wheels)

const PyTorchFacts& pytorch_facts() {
    static const PyTorchFacts facts = resource_json("pytorch.json");
    return facts;
}

Release pytorch_release(std::string_view version) {
    return parse_version(Family::torch, version).value();
}

bool is_about_pytorch(const Finding& finding) {
    return finding.rule.starts_with(id_of(Family::torch));
}

bool is_pytorch_header(std::string_view spelled) {
    return matches_any(spelled, pytorch_facts().headers);
}

std::optional<Release> removal_from_pytorch(std::string_view name, Release release) {
    for (const PyTorchFacts::Removal& removal : pytorch_facts().removals) {
        if (matches_any(name, removal.names)) {
            const std::optional<Release> from = parse_version(Family::torch, removal.from);
            return from <= release ? from : std::nullopt;
        }
    }
    return std::nullopt;
}

std::pair<Release, std::string> standard_in(const std::map<std::string, std::string>& table, Release release) {
    std::pair<Release, std::string> found;
    for (const auto& [from, number] : table) {
        found = pytorch_release(from) <= release ? std::max(found, {pytorch_release(from), number}) : found;
    }
    return found;
}

ReleaseSet wheels_of(Release release) {
    ReleaseSet toolkits;
    if (const auto row = pytorch_facts().wheels.find(version_of(release)); row != pytorch_facts().wheels.end()) {
        std::ranges::transform(row->second, std::inserter(toolkits, toolkits.end()),
                               [](const std::string& id) { return parse_release(id).value(); });
    }
    return toolkits;
}

ReleaseSet pytorch_releases_with(std::string_view architecture, const Catalog& catalog) {
    for (const auto& [names, range] : pytorch_facts().architectures) {
        if (std::ranges::count(split(names, ' '), architecture) > 0) {
            return select_releases(range, catalog.releases(Family::torch)).value();
        }
    }
    return {};
}

} // namespace gpucompat
