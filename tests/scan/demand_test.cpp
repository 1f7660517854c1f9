#include "rules/rules.h"
#include "scan/demand.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;

TEST_CASE("every unit counts once towards its headers, whatever the size of the tree") {
    const std::size_t count = GENERATE(8, 200, 204, 2000);
    const std::vector<std::string> in_turn = {"cuda.h", "cuda_fp16.h", "cooperative_groups.h", "cublas_v2.h"};
    Overlay overlay = {{"/project/rare.h", "#pragma once\n"}};
    std::vector<Unit> units;
    for (std::size_t i = 0; i < count; ++i) {
        units.push_back({.file = fmt::format("/project/{}.cu", i), .language = Language::cuda});
        overlay[units.back().file] =
            fmt::format("{}#include <{}>\n", i + 3 >= count ? "#include \"rare.h\"\n" : "", in_turn[i % 4]);
    }
    std::vector<HeaderDemand::Order> orders;
    for (const Unit& unit : units) {
        orders.insert(orders.end(), 2, {&unit});
    }
    const Rules rules{std::vector<std::filesystem::path>()};
    const HeaderDemand demand(orders, overlay, rules.history, 2);

    CHECK(demand.units_starting_with(units[0], {}) == count);
    for (const std::string& header : in_turn) {
        CHECK(demand.units_starting_with(units[0], {&header, 1}) == count / 4);
    }
    CHECK(demand.units_opening_with(units[0], {.subject = "\"/project/rare.h\""}) == 3);
}

TEST_CASE("the standard headers are precompiled for one unit only if it is parsed for several releases") {
    const Unit unit{.file = "/project/a.cu", .language = Language::cuda};
    const Overlay overlay = {{unit.file, "int a;\n"}};
    const Rules rules{std::vector<std::filesystem::path>()};
    CHECK_FALSE(HeaderDemand({{&unit, 2}}, overlay, rules.history, 1).wants_standard_headers(unit));
    CHECK(HeaderDemand({{&unit, 2}, {&unit, 2}}, overlay, rules.history, 1).wants_standard_headers(unit));
    CHECK_FALSE(
        HeaderDemand({{&unit, 4}}, overlay, rules.history, 1).wants_standard_headers({.language = Language::hip}));
}
