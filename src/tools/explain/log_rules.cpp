#include "tools/explain/log_rules.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/release_range.h"
#include "tools/explain/log_text.h"

#include <algorithm>

namespace gpucompat {
namespace {

void add_patterns(LogRules& rules, const Json& patterns, PatternMeaning meaning) {
    for (const std::string pattern : patterns) {
        meaning.is_bare_name = std::ranges::all_of(pattern, is_name_character);
        rules.patterns.add(clean_log_line(pattern));
        rules.meanings.push_back(meaning);
    }
}

/// An entry with the id of a fault of rules/toolchain.json adds to that fault.
void add_fault(LogRules& rules, const Json& entry, const Catalog& catalog) {
    auto fault = std::ranges::find(rules.faults, entry.at("id").get<std::string>(), &KnownFault::id);
    if (fault == rules.faults.end()) {
        fault = rules.faults.insert(
            fault, {.id = entry.at("id"),
                    .summary = entry.at("summary"),
                    .advice = entry.at("advice"),
                    .certainty = entry.value("likely", false) ? Certainty::likely : Certainty::certain});
    }
    fault->places = entry.value("places", std::vector<std::string>());
    fault->platform = parse_family(entry.value("platform", ""));
    if (entry.contains("builds_on")) {
        fault->builds_on = catalog.parse_targets(entry.at("builds_on").get<std::string>());
    }
    add_patterns(rules, entry.at("messages"),
                 {.kind = MessageKind::fault, .fault = static_cast<std::size_t>(fault - rules.faults.begin())});
}

void add_signs(LogRules& rules, const Json& faults) {
    for (std::size_t index = 0; index < faults.size(); ++index) {
        for (const Json& sign : faults[index].at("signs")) {
            PatternMeaning meaning{.kind = MessageKind::fault, .fault = index};
            for (const std::string part : sign) {
                meaning.also.push_back(clean_log_line(part));
            }
            add_patterns(rules, Json::array({*std::ranges::max_element(meaning.also, {}, &std::string::size)}),
                         meaning);
        }
    }
}

void add_removed_library(LogRules& rules, const Json& library, const Json& messages, const Catalog& catalog) {
    const std::string name = library.at("name");
    const ReleaseSet without = catalog.parse_targets("cuda@" + library.at("cuda").get<std::string>());
    ReleaseSet with = catalog.releases(Family::cuda);
    std::erase_if(with, [&](Release release) { return without.contains(release); });
    for (const std::string message : messages) {
        add_patterns(rules, Json::array({replaced(message, "NAME", name)}),
                     {.kind = MessageKind::fault, .fault = rules.faults.size()});
    }
    rules.faults.push_back({.id = name + "-removed",
                            .summary = "The library " + name + " was removed in " + title_of(*without.begin()),
                            .advice = {library.at("advice").get<std::string>()},
                            .certainty = Certainty::likely,
                            .builds_on = with});
}

void add_faults(LogRules& rules, const Json& document, const Catalog& catalog) {
    const Json toolchain = resource_json("toolchain.json");
    for (const Json& fault : toolchain.at("faults")) {
        std::string summary = as_sentence(fault.at("message"));
        summary.pop_back();
        rules.faults.push_back(
            {.id = fault.at("id"),
             .summary = summary,
             .advice = {fault.at("advice").get<std::string>(), document.at("toolchain_advice").get<std::string>()}});
    }
    for (const Json& library : toolchain.at("removed_libraries")) {
        add_removed_library(rules, library, document.at("missing_library"), catalog);
    }
    for (const Json& fault : document.at("faults")) {
        add_fault(rules, fault, catalog);
    }
    add_signs(rules, toolchain.at("faults"));
    for (const auto& [ranges, gcc] : toolchain.at("newest_gcc").items()) {
        for (const Release release : select_releases(ranges, catalog.releases(Family::cuda)).value_or(ReleaseSet())) {
            rules.newest_gcc[release] = gcc.get<std::size_t>();
        }
    }
}

ComponentAdvice read_advice(const Json& entry, const ComponentAdvice& usual) {
    return {.guard_macro = entry.value("guard_macro", usual.guard_macro),
            .library = entry.value("library", usual.library),
            .undeclared = entry.value("undeclared", usual.undeclared),
            .not_found = entry.value("not_found", usual.not_found),
            .outdated = entry.value("outdated", usual.outdated),
            .removed = entry.value("removed", usual.removed)};
}

void add_family(LogRules& rules, Family family, const Json& entry) {
    add_patterns(rules, entry.at("stated_version"), {.kind = MessageKind::stated_version, .family = family});
    add_patterns(rules, entry.at("path_version"), {.kind = MessageKind::path_version, .family = family});
    add_patterns(rules, entry.at("signs"), {.kind = MessageKind::platform, .family = family});
    const ComponentAdvice usual = read_advice(entry, {});
    rules.components[{family, ""}] = usual;
    for (const auto& [name, component] : entry.at("components").items()) {
        rules.components[{family, name}] = read_advice(component, usual);
    }
}

} // namespace

LogRules::LogRules(const Catalog& catalog) {
    static constexpr std::pair<std::string_view, MessageKind> kinds[] = {
        {"host_only", MessageKind::host_only},
        {"device_only", MessageKind::device_only},
        {"missing_member", MessageKind::missing_member},
        {"missing_name", MessageKind::missing_name},
        {"too_few_arguments", MessageKind::too_few_arguments},
        {"too_many_arguments", MessageKind::too_many_arguments},
        {"mismatch", MessageKind::mismatch},
        {"redefinition", MessageKind::redefinition},
        {"deprecated", MessageKind::deprecated},
        {"missing_header", MessageKind::missing_header},
        {"missing_symbol", MessageKind::missing_symbol},
        {"architecture", MessageKind::architecture},
        {"standard", MessageKind::standard}};
    const Json document = resource_json("log-patterns.json");
    // Of two patterns that overlap the earlier wins, and a fault says more than the kind of its message does.
    add_faults(*this, document, catalog);
    for (const auto& [key, kind] : kinds) {
        add_patterns(*this, document.at("messages").at(key), {.kind = kind});
    }
    for (const Family family : all_families) {
        add_family(*this, family, document.at("families").at(id_of(family)));
    }
    document.at("failures").get_to(failures);
    document.at("failed_steps").get_to(failed_steps);
    document.at("windows_signs").get_to(windows_signs);
    sdk_prefixes = document.at("sdk_prefixes").get<std::vector<std::string>>();
    toolkit_folders = document.at("toolkit_folders").get<std::vector<std::string>>();
}

ComponentAdvice LogRules::advice_for(Family family, const std::string& component) const {
    const auto found = components.find({family, component});
    return found == components.end() ? components.at({family, ""}) : found->second;
}

} // namespace gpucompat
