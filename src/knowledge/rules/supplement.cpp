#include "knowledge/rules/supplement.h"

#include "base/io/json.h"
#include "base/io/resource.h"
#include "base/model/report_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace gpucompat {
namespace {

struct FamilyFacts {
    std::map<std::string, std::vector<DatedFact>, std::less<>> by_symbol;
    std::map<std::string, Release, std::less<>> complete_from;
    std::map<std::string, Release, std::less<>> complete_to;
};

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
        const DatedFact shared{.change = value_named<ChangeKind>(group.at("change")),
                               .after = read_release(family, group.at("after")),
                               .by = read_release(family, group.at("by")),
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

std::span<const std::string_view> names_of(ChangeKind) {
    static constexpr std::string_view names[] = {"added", "removed", "changed", "deprecated"};
    return names;
}

std::vector<DatedFact> supplement_facts(Family family, std::string_view symbol) {
    const FamilyFacts& known = facts_of(family);
    const auto found = known.by_symbol.find(symbol);
    return found == known.by_symbol.end() ? std::vector<DatedFact>() : found->second;
}

std::vector<DatedFact> supplement_facts(Family family) {
    std::vector<DatedFact> all;
    for (const auto& [symbol, facts] : facts_of(family).by_symbol) {
        all.insert(all.end(), facts.begin(), facts.end());
    }
    return all;
}

bool is_supplement_complete(Release release, std::string_view component) {
    const FamilyFacts& known = facts_of(release.family);
    const auto found = known.complete_from.find(component);
    return found != known.complete_from.end() && found->second <= release;
}

bool is_supplement_complete_up_to(Release release, std::string_view component) {
    const FamilyFacts& known = facts_of(release.family);
    const auto found = known.complete_to.find(component);
    return found != known.complete_to.end() && release <= found->second;
}

} // namespace gpucompat
