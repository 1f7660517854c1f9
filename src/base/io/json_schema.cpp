// The part of JSON Schema (draft 7) that rules/schema uses. Any other keyword is refused, so none is passed over.
#include "base/io/json.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace gpucompat {
namespace {

bool has_schema_type(const Json& value, const Json& type) {
    if (type.is_array()) {
        return std::ranges::any_of(type, [&](const Json& each) { return has_schema_type(value, each); });
    }
    return type == "integer" ? value.is_number_integer() : type == value.type_name();
}

std::size_t code_points_in(const std::string& text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

/// The library's matcher takes stack for each character.
bool matches_schema_pattern(const std::string& text, const std::string& pattern) {
    constexpr std::size_t longest = 1000;
    return text.size() <= longest && std::regex_search(text, std::regex(pattern));
}

struct SchemaCheck {
    Json root;
    std::string_view schema_name;
    std::string_view name;

    void check(const Json& value, const Json& schema, const std::string& where) const {
        if (schema == false) {
            fail(where, "no such key is known");
        }
        // A wrong type explains every other fault.
        if (schema.contains("type") && !has_schema_type(value, schema["type"])) {
            fail(where, "its type must be " + schema["type"].dump());
        }
        for (Json::const_iterator rule = schema.begin(); schema.is_object() && rule != schema.end(); ++rule) {
            if (!check_bound(value, rule.key(), *rule, where)) {
                check_parts(value, schema, rule.key(), where);
            }
        }
    }

    /// Whether `keyword` is one that judges the value as a whole, or says nothing about it.
    bool check_bound(const Json& value, std::string_view keyword, const Json& bound, const std::string& where) const {
        const std::string* const text = value.get_ptr<const std::string*>();
        const auto demand = [&](bool fits, std::string_view words) {
            if (!fits) {
                fail(where, fmt::format("{} {}", words, bound.dump()));
            }
        };
        if (keyword == "const") {
            demand(value == bound, "it must be");
        } else if (keyword == "enum") {
            demand(std::find(bound.begin(), bound.end(), value) != bound.end(), "it must be one of");
        } else if (keyword == "minimum") {
            demand(!value.is_number() || value >= bound, "it must be at least");
        } else if (keyword == "maximum") {
            demand(!value.is_number() || value <= bound, "it must be at most");
        } else if (keyword == "minItems") {
            demand(!value.is_array() || value.size() >= bound, "the number of its items must be at least");
        } else if (keyword == "maxItems") {
            demand(!value.is_array() || value.size() <= bound, "the number of its items must be at most");
        } else if (keyword == "minLength") {
            demand(text == nullptr || code_points_in(*text) >= bound, "its length must be at least");
        } else if (keyword == "maxLength") {
            demand(text == nullptr || code_points_in(*text) <= bound, "its length must be at most");
        } else if (keyword == "pattern") {
            demand(text == nullptr || matches_schema_pattern(*text, bound), "it must match");
        } else {
            return keyword == "type" || keyword == "description" || keyword == "title" || keyword == "$schema" ||
                   keyword == "definitions";
        }
        return true;
    }

    /// For the keywords that lead to other schemas, or to the value's members.
    void check_parts(const Json& value, const Json& schema, const std::string& keyword,
                     const std::string& where) const {
        const Json& rule = schema[keyword];
        if (keyword == "$ref") {
            check(value, root.at(Json::json_pointer(rule.get<std::string>().substr(1))), where);
        } else if (keyword == "allOf") {
            for (const Json& part : rule) {
                check(value, part, where);
            }
        } else if (keyword == "items") {
            for (std::size_t i = 0; value.is_array() && i < value.size(); ++i) {
                check(value[i], rule, fmt::format("{}[{}]", where, i));
            }
        } else if (keyword == "required") {
            for (const Json& key : rule) {
                if (value.is_object() && !value.contains(key.get_ref<const std::string&>())) {
                    fail(where, "it lacks the key " + key.dump());
                }
            }
        } else if (keyword == "dependencies") {
            for (const auto& [key, needed] : rule.items()) {
                if (value.is_object() && value.contains(key)) {
                    check(value, {{"required", needed}}, where);
                }
            }
        } else if (keyword == "properties" || keyword == "additionalProperties") {
            for (Json::const_iterator member = value.begin(); value.is_object() && member != value.end(); ++member) {
                const bool is_listed = schema.contains("properties") && schema["properties"].contains(member.key());
                if (is_listed == (keyword == "properties")) {
                    check(*member, is_listed ? rule[member.key()] : rule, fmt::format("{}[{}]", where, member.key()));
                }
            }
        } else {
            throw Error(fmt::format("the {} schema uses the unknown keyword {}", schema_name, keyword));
        }
    }

    [[noreturn]] void fail(const std::string& where, std::string_view why) const {
        throw Error(fmt::format("{} does not fit the {} schema at {}: {}", name, schema_name,
                                where.empty() ? "its top level" : where, why));
    }
};

} // namespace

void validate_json(const Json& document, std::string_view schema, std::string_view name) {
    const SchemaCheck checker{resource_json(fmt::format("schema/{}.schema.json", schema)), schema, name};
    checker.check(document, checker.root, "");
}

} // namespace gpucompat
