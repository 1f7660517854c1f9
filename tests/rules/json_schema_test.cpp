#include "base/io/json.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;

TEST_CASE("a document that does not fit its schema is told where and why") {
    const auto [schema, text, reason] = GENERATE(table<std::string, std::string, std::string>({
        {"settings", "[]", "at its top level: its type must be \"object\""},
        {"settings", R"({"flags": ["-DA", 1]})", "at [flags][1]: its type must be \"string\""},
        {"settings", R"({"schema": 7})", "at [schema]: it must be 1"},
        {"settings", R"({"severities": {"a": "loud"}})", "at [severities][a]: it must be one of"},
        {"settings", R"({"other": 1})", "at [other]: no such key"},
        {"supplement", R"({"complete_to": "13.5"})", "it lacks the key \"complete_to_sources\""},
        {"baseline", R"({"schema": 1})", "it lacks the key \"findings\""},
    }));
    CHECK_THROWS_WITH(validate_json(Json::parse(text), schema, "the file"), Contains(reason));
}

TEST_CASE("references, patterns and bounds are followed") {
    const Json good = resource_json("behaviour/cudnn.json");
    CHECK_NOTHROW(validate_json(good, "behaviour", "the file"));
    const auto [key, value, reason] = GENERATE(table<std::string, std::string, std::string>({
        {"id", "\"no family\"", "must match"},
        {"symbols", R"(["not a name"])", "[symbols][0]: it must match"},
    }));
    Json bad = good;
    bad["behaviour"][0][key] = Json::parse(value);
    CHECK_THROWS_WITH(validate_json(bad, "behaviour", "the file"), Contains(reason));
}
