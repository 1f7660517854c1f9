#include "machine/store/listing.h"

#include "base/io/json.h"
#include "machine/sdk/folders.h"
#include "machine/store/store.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {

std::string describe_components(const Toolkit& toolkit) {
    std::vector<std::string> parts;
    parts.reserve(toolkit.components.size());
    for (const auto& [name, version] : toolkit.components) {
        parts.push_back(name + ' ' + version);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string list_as_text(const std::vector<Toolkit>& toolkits) {
    std::string text = toolkits.empty() ? "No toolkit was found.\n" : "";
    for (const Toolkit& toolkit : toolkits) {
        text += fmt::format("{:<11} {}  ({})\n{:<11} {}\n", id_of(toolkit.release), toolkit.root.string(),
                            toolkit.origin, "", describe_components(toolkit));
    }
    for (const std::filesystem::path& part : matches_under(store_directory() / "parts", "*")) {
        text += fmt::format("{:<11} {}  (--fetch)\n", "", part.string());
    }
    std::map<std::pair<Family, std::string>, std::vector<std::string>> offers;
    for (const auto& [release, way] : packaged_releases()) {
        if (std::ranges::count(toolkits, release, &Toolkit::release) == 0) {
            offers[{release.family, way}].push_back(version_of(release));
        }
    }
    text += offers.empty() ? "" : "\n`gpucompat sdk install FAMILY@VERSION` can get:\n";
    for (const auto& [source, versions] : offers) {
        text += fmt::format("  {:<6} through {:<6} {}\n", id_of(source.first), source.second, fmt::join(versions, " "));
    }
    return text;
}

std::string list_as_json(const std::vector<Toolkit>& toolkits) {
    Json document = {{"schema", 1}, {"toolkits", Json::array()}, {"installable", Json::array()}};
    for (const Toolkit& toolkit : toolkits) {
        const std::vector<std::string> folders(toolkit.include_directories.begin(), toolkit.include_directories.end());
        document["toolkits"].push_back({{"id", id_of(toolkit.release)},
                                        {"root", toolkit.root.string()},
                                        {"origin", toolkit.origin},
                                        {"include_directories", folders},
                                        {"components", toolkit.components}});
    }
    for (const auto& [release, way] : packaged_releases()) {
        document["installable"].push_back({{"id", id_of(release)}, {"through", way}});
    }
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace gpucompat
