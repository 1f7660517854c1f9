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

class SchemaCheck {
public:
    SchemaCheck(std::string_view schema, std::string_view name)
        : root_(resource_json(fmt::format("schema/{}.schema.json", schema))), schema_(schema), name_(name) {}

    void run(const Json& document) const { check(document, root_, ""); }

private:
    void check(const Json& value, const Json& schema, const std::string& where) const {
        if (schema == false) {
            fail(where, "no such key is known");
        }
        // A wrong type explains every other fault.
        if (schema.contains("type") && !has_schema_type(value, schema["type"])) {
            fail(where, "its type must be " + schema["type"].dump());
        }
        for (Json::const_iterator rule = schema.begin(); schema.is_object() && rule != schema.end(); ++rule) {
            if (!check_bound(value, rule.key(), *rule, where) && !check_parts(value, schema, rule.key(), where)) {
                throw Error(fmt::format("the {} schema uses the unknown keyword {}", schema_, rule.key()));
            }
        }
    }

    /// Whether `keyword` is one that judges the value as a whole, or says nothing about it.
    bool check_bound(const Json& value, std::string_view keyword, const Json& bound, const std::string& where) const {
        const std::string* const text = value.get_ptr<const std::string*>();
        bool fits = true;
        std::string_view demand;
        if (keyword == "const") {
            fits = value == bound;
            demand = "it must be";
        } else if (keyword == "enum") {
            fits = std::find(bound.begin(), bound.end(), value) != bound.end();
            demand = "it must be one of";
        } else if (keyword == "minimum") {
            fits = !value.is_number() || value >= bound;
            demand = "it must be at least";
        } else if (keyword == "maximum") {
            fits = !value.is_number() || value <= bound;
            demand = "it must be at most";
        } else if (keyword == "minItems") {
            fits = !value.is_array() || value.size() >= bound;
            demand = "the number of its items must be at least";
        } else if (keyword == "maxItems") {
            fits = !value.is_array() || value.size() <= bound;
            demand = "the number of its items must be at most";
        } else if (keyword == "minLength") {
            fits = text == nullptr || code_points_in(*text) >= bound;
            demand = "its length must be at least";
        } else if (keyword == "maxLength") {
            fits = text == nullptr || code_points_in(*text) <= bound;
            demand = "its length must be at most";
        } else if (keyword == "pattern") {
            fits = text == nullptr || matches_schema_pattern(*text, bound);
            demand = "it must match";
        } else {
            return keyword == "type" || keyword == "description" || keyword == "title" || keyword == "$schema" ||
                   keyword == "definitions";
        }
        if (!fits) {
            fail(where, fmt::format("{} {}", demand, bound.dump()));
        }
        return true;
    }

    /// Whether `keyword` is one that leads to other schemas, or to the value's members.
    bool check_parts(const Json& value, const Json& schema, const std::string& keyword,
                     const std::string& where) const {
        const Json& rule = schema[keyword];
        if (keyword == "$ref") {
            check(value, root_.at(Json::json_pointer(rule.get<std::string>().substr(1))), where);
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
            return false;
        }
        return true;
    }

    [[noreturn]] void fail(const std::string& where, std::string_view why) const {
        throw Error(fmt::format("{} does not fit the {} schema at {}: {}", name_, schema_,
                                where.empty() ? "its top level" : where, why));
    }

    Json root_;
    std::string_view schema_;
    std::string_view name_;
};

} // namespace

void validate_json(const Json& document, std::string_view schema, std::string_view name) {
    SchemaCheck(schema, name).run(document);
}

} // namespace gpucompat
