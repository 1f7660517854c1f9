#include "knowledge/rules/components.h"

#include "base/io/json.h"

#include <algorithm>

#include <fnmatch.h>

namespace gpucompat {
namespace {

using Strings = std::vector<std::string>;

FamilyLayout read_layout(const Json& entry, Family family) {
    FamilyLayout layout;
    if (entry.contains("moved_headers")) {
        layout.moved_headers = entry["moved_headers"].at("paths");
        layout.last_at_top = parse_version(family, entry["moved_headers"].at("last_at_top").get<std::string>()).value();
    }
    for (const Json& component : entry.at("components")) {
        layout.components.push_back({.name = component.at("name"),
                                     .title = component.value("title", component.at("name")),
                                     .marker = component.at("marker"),
                                     .detail = component.contains("detail") ? Detail::names : Detail::declarations,
                                     .headers = component.at("headers"),
                                     .parse = component.at("parse"),
                                     .namespaces = component.value("namespaces", Strings()),
                                     .is_host_only = component.value("host_only", false),
                                     .is_large = component.value("large", false)});
    }
    for (const Json& configuration : entry.at("configurations")) {
        layout.configurations.push_back({configuration.at("language"), configuration.value("architecture", ""),
                                         configuration.value("defines", Strings())});
    }
    layout.other_headers = entry.value("other_headers", Strings());
    layout.compiler_checks = entry.value("compiler_checks", Strings());
    layout.c_library_headers = entry.value("c_library_headers", Strings());
    layout.launch_macros = entry.value("launch_macros", Strings());
    layout.stand_ins = entry.value("stand_ins", std::map<std::string, std::string>());
    layout.deprecation_switches = entry.value("deprecation_switches", Strings());
    layout.foreign_headers = entry.value("foreign_headers", std::map<std::string, std::string>());
    return layout;
}

} // namespace

bool matches_any(std::string_view path, const Strings& patterns) {
    const std::string terminated(path);
    return std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), terminated.c_str(), 0) == 0; });
}

std::string_view spelling_of_header(std::string_view path) {
    const bool in_folder = path.starts_with(cccl_folder) && path.substr(cccl_folder.size()).starts_with('/');
    return in_folder ? path.substr(cccl_folder.size() + 1) : path;
}

std::string_view FamilyLayout::moved_to(std::string_view spelled) const {
    const auto found = std::ranges::find(moved_headers, spelled,
                                         [](std::string_view path) { return path.substr(path.find('/') + 1); });
    return found == moved_headers.end() ? std::string_view() : *found;
}

const Component* FamilyLayout::component_of(std::string_view header) const {
    const auto found = std::ranges::find_if(components, [&](const Component& component) {
        return matches_any(spelling_of_header(header), component.headers);
    });
    return found == components.end() ? nullptr : &*found;
}

const FamilyLayout& layout_of(Family family) {
    static const std::map<Family, FamilyLayout> layouts = [] {
        const Json document = resource_json("extraction.json");
        std::map<Family, FamilyLayout> all;
        for (const Family each : all_families) {
            all[each] = read_layout(document.at("families").at(id_of(each)), each);
        }
        return all;
    }();
    return layouts.at(family);
}

} // namespace gpucompat
