#include "knowledge/rules/supplement.h"

#include "base/io/json.h"
#include "base/io/resource.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace gpucompat {
namespace {

struct FamilyFacts {
    std::map<std::string, std::vector<DatedFact>, std::less<>> by_symbol;
    std::map<std::string, Release, std::less<>> complete_from;
    std::map<std::string, Release, std::less<>> complete_to;
};

DatedChange read_change(const std::string& word) {
    static const std::map<std::string, DatedChange> changes = {{"added", DatedChange::added},
                                                               {"removed", DatedChange::removed},
                                                               {"changed", DatedChange::changed},
                                                               {"deprecated", DatedChange::deprecated}};
    return changes.at(word);
}

Release read_release(Family family, const Json& version) {
    return parse_version(family, version.get<std::string>()).value();
}

std::string read_sources(const Json& keys, const Json& descriptions) {
    std::string sources;
    for (const std::string key : keys) {
        sources += (sources.empty() ? "" : "; ") + descriptions.at(key).get<std::string>();
    }
    return sources;
}

void read_facts(const Json& file, Family family, FamilyFacts& into) {
    if (file.contains("complete_from")) {
        into.complete_from[file.at("component")] = read_release(family, file.at("complete_from"));
    }
    if (file.contains("complete_to")) {
        into.complete_to[file.at("component")] = read_release(family, file.at("complete_to"));
    }
    for (const Json& group : file.at("facts")) {
        const DatedFact shared{.symbol = {},
                               .change = read_change(group.at("change")),
                               .after = read_release(family, group.at("after")),
                               .by = read_release(family, group.at("by")),
                               .before = {},
                               .header = group.value("header", ""),
                               .source = read_sources(group.at("sources"), file.at("sources")),
                               .component = file.at("component")};
        for (const Json& entry : group.at("symbols")) {
            DatedFact fact = shared;
            fact.symbol = (entry.is_string() ? entry : entry.at(0)).get<std::string>();
            if (entry.is_array()) {
                fact.before = entry.at(1).get<std::string>();
            }
            std::vector<DatedFact>& facts = into.by_symbol[fact.symbol];
            const auto later = std::ranges::upper_bound(facts, fact.by, {}, &DatedFact::by);
            facts.insert(later, std::move(fact));
        }
    }
}

/// Most runs ask about one family or none, so each is read when it is first needed.
const FamilyFacts& facts_of(Family family) {
    static FamilyFacts families[std::size(all_families)];
    static std::once_flag loaded[std::size(all_families)];
    const std::size_t index = static_cast<std::size_t>(family);
    std::call_once(loaded[index], [&] {
        for (const auto& [name, text] : resources_under(fmt::format("supplement/{}/", id_of(family)))) {
            read_facts(parse_json(text, name), family, families[index]);
        }
    });
    return families[index];
}

} // namespace

std::vector<DatedFact> Supplement::facts(Family family, std::string_view symbol) const {
    const FamilyFacts& known = facts_of(family);
    const auto found = known.by_symbol.find(symbol);
    return found == known.by_symbol.end() ? std::vector<DatedFact>() : found->second;
}

std::vector<DatedFact> Supplement::facts(Family family) const {
    std::vector<DatedFact> all;
    for (const auto& [symbol, facts] : facts_of(family).by_symbol) {
        all.insert(all.end(), facts.begin(), facts.end());
    }
    return all;
}

bool Supplement::is_complete(Release release, std::string_view component) const {
    const FamilyFacts& known = facts_of(release.family);
    const auto found = known.complete_from.find(component);
    return found != known.complete_from.end() && found->second <= release;
}

bool Supplement::is_complete_up_to(Release release, std::string_view component) const {
    const FamilyFacts& known = facts_of(release.family);
    const auto found = known.complete_to.find(component);
    return found != known.complete_to.end() && release <= found->second;
}

} // namespace gpucompat
