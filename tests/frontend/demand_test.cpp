#include "frontend/parse/precompile/demand.h"
#include "knowledge/rules/rules.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;

namespace {

HeaderDemand demand_of(const std::map<const Unit*, std::size_t>& releases, const Overlay& overlay) {
    const Rules rules;
    IncludeGraph includes([&](std::string_view spelled) { return rules.history.family_of_header(spelled); }, "/project",
                          overlay);
    return HeaderDemand(releases, includes);
}

} // namespace

TEST_CASE("every unit counts once towards its headers, whatever the size of the tree") {
    const std::size_t count = GENERATE(8, 2000);
    const std::vector<std::string> in_turn = {"cuda.h", "cuda_fp16.h", "cooperative_groups.h", "cublas_v2.h"};
    Overlay overlay = {{"/project/rare.h", "#pragma once\n"}};
    std::vector<Unit> units;
    for (std::size_t i = 0; i < count; ++i) {
        units.push_back({.file = fmt::format("/project/{}.cu", i), .language = Language::cuda});
        overlay[units.back().file] =
            fmt::format("{}#include <{}>\n", i + 3 >= count ? "#include \"rare.h\"\n" : "", in_turn[i % 4]);
    }
    std::map<const Unit*, std::size_t> releases;
    for (const Unit& unit : units) {
        releases[&unit] = 2;
    }

    const HeaderDemand demand = demand_of(releases, overlay);

    CHECK(demand.units_starting_with(units[0], {}) == count);
    for (const std::string& header : in_turn) {
        CHECK(demand.units_starting_with(units[0], {&header, 1}) == count / 4);
    }
}

TEST_CASE("the standard headers are precompiled for one unit only if it is parsed for several releases") {
    const Unit unit{.file = "/project/a.cu", .language = Language::cuda};
    const Overlay overlay = {{unit.file, "int a;\n"}};

    CHECK_FALSE(demand_of({{&unit, 2}}, overlay).wants_standard_headers(unit));
    CHECK(demand_of({{&unit, 4}}, overlay).wants_standard_headers(unit));
    CHECK_FALSE(demand_of({{&unit, 4}}, overlay).wants_standard_headers({.language = Language::hip}));
}

TEST_CASE("past a missing header, only those of the SDK's that follow it directly are hoisted") {
    const Rules rules;
    IncludeGraph includes([&](std::string_view spelled) { return rules.history.family_of_header(spelled); }, "/project",
                          {{"/project/main.cpp", "#include <cuda.h>\n#include <absent/library.h>\n#include <nvml.h>\n"
                                                 "#include \"own.h\"\n#include <cublas_v2.h>\n"},
                           {"/project/own.h", "AbsentType value;\n"}});
    CHECK(leading_headers({.file = "/project/main.cpp"}, includes).ordered ==
          std::vector<std::string>{"cuda.h", "nvml.h"});
}
