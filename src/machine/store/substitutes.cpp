#include "machine/store/substitutes.h"

#include "base/io/json.h"

#include <algorithm>

namespace gpucompat {

std::vector<Substitute> substitutes_among(Release release, const std::vector<std::string>& packages) {
    static const Json facts = resource_json("substitutes.json");
    std::vector<Substitute> substitutes;
    for (const Json& row : facts.at("substitutes")) {
        const std::vector<std::string> holding = row.at("packages");
        if (row.at("release") == id_of(release) && std::ranges::find_first_of(packages, holding) != packages.end()) {
            substitutes.push_back({row.at("title"), row.at("version"), row.at("own"), row.at("headers"),
                                   row.at("differing"), row.value("includes_less", false)});
        }
    }
    return substitutes;
}

} // namespace gpucompat
