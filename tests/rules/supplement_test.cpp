#include "rules/supplement.h"

#include "io/json.h"
#include "io/resource.h"
#include "rules/catalog.h"

#include <catch2/catch.hpp>

using namespace gpucompat;

TEST_CASE("the supplement's files fit their schema", "[supplement]") {
    const auto files = resources_under("supplement/");
    REQUIRE_FALSE(files.empty());
    for (const auto& [name, text] : files) {
        CHECK_NOTHROW(validate_json(parse_json(text, name), "supplement", name));
    }
}

TEST_CASE("a fact is found by its symbol, in its own family", "[supplement]") {
    const auto facts = Supplement().facts(Family::cuda, "cudaGraphExecKernelNodeSetParams");
    REQUIRE(facts.size() == 1);
    CHECK(facts[0].change == DatedChange::added);
    CHECK(id_of(facts[0].after) == "cuda@10.0");
    CHECK(id_of(facts[0].by) == "cuda@10.1");
    CHECK(Supplement().facts(Family::rocm, "cudaGraphExecKernelNodeSetParams").empty());
}
