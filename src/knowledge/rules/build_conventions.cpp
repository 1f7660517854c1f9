#include "knowledge/rules/build_conventions.h"

#include "base/io/json.h"

#include <fnmatch.h>

namespace gpucompat {
namespace {

/// The platform's part of that name, and the common one.
std::vector<const Json*> parts_named(const std::string& name, Family platform) {
    static const Json rules = resource_json("build-files.json");
    std::vector<const Json*> parts;
    for (const Json* const section : {&rules.at(id_of(platform)), &rules.at("common")}) {
        if (const auto found = section->find(name); found != section->end()) {
            parts.push_back(&*found);
        }
    }
    return parts;
}

bool fits(const std::string& pattern, const std::string& name) {
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

} // namespace

bool is_listed(const char* list, std::string_view name, Family platform) {
    return std::ranges::any_of(parts_named(list, platform), [whole = std::string(name)](const Json* patterns) {
        return std::ranges::any_of(*patterns,
                                   [&](const Json& each) { return fits(each.get_ref<const std::string&>(), whole); });
    });
}

std::optional<std::string> build_fact(const std::string& section, const std::string& name, Family platform) {
    std::optional<std::string> value;
    std::size_t longest = 0;
    for (const Json* const facts : parts_named(section, platform)) {
        for (const auto& [pattern, fact] : facts->get_ref<const Json::object_t&>()) {
            if (pattern == name) {
                return fact.get<std::string>();
            }
            if (pattern.size() > longest && fits(pattern, name)) {
                longest = pattern.size();
                value = fact.get<std::string>();
            }
        }
    }
    return value;
}

} // namespace gpucompat
