#include "gpucompat/error.h"
#include "knowledge/rules/release_range.h"
#include "knowledge/rules/rules.h"
#include "support/support.h"

#include <catch2/catch.hpp>

#include <random>

using namespace gpucompat;

TEST_CASE("a standard name that a header once specialised is not the SDK's to remove") {
    CHECK(Rules().history.presence("std::is_integral", {Family::rocm, 6, 4}) == Presence::unknown);
}

TEST_CASE("the history knows a name through aliases and typedefs") {
    const Rules rules;
    const auto ranges = [&](const char* name, Family family) {
        return describe_ranges(rules.history.releases_with(name, family), rules.catalog.releases(family));
    };
    CHECK(ranges("cuGetProcAddress", Family::cuda) == "11.3-13.5");
    CHECK(ranges("cudaDeviceProp::clockRate", Family::cuda) == "10.0-12.9");
    CHECK(ranges("CUDA_KERNEL_NODE_PARAMS::kern", Family::cuda) == "12.0-13.5");
    CHECK(ranges("hipDeviceProp_t::gcnArch", Family::rocm) == "5.0-5.7");
    CHECK(rules.history.plain_name("cuCtxCreate_v4") == "cuCtxCreate");
    CHECK(rules.history.plain_name("own_v2") == "own_v2");
    std::set<std::size_t> counts;
    for (const Declaration& form : rules.history.declarations("cublasSgemm")) {
        counts.insert(form.parameters.size());
    }
    CHECK(counts == std::set<std::size_t>{13, 14});
    CHECK(rules.history.member_name("CUDA_KERNEL_NODE_PARAMS_st", "kern", Family::cuda) ==
          "CUDA_KERNEL_NODE_PARAMS::kern");
}

TEST_CASE("a component that a header set lacks is not taken for removed") {
    const Rules rules;
    CHECK(rules.history.presence("cusparseSpMV", {Family::cuda, 12, 0}) == Presence::present);
    CHECK(rules.history.presence("cuInit", {Family::cuda, 14, 0}) == Presence::unknown);
}

TEST_CASE("targets are read as the manual gives them") {
    const Catalog catalog;
    const auto read = [&](const char* list) {
        return describe_ranges(catalog.parse_targets(list), catalog.releases(Family::cuda));
    };
    CHECK(read("cuda@11.8..12.1, cuda@13") == "11.8-12.1, 13.0-13.5");
    CHECK(read("cuda@..10") == "10.0-10.2");
    CHECK(read("cuda@all") == "10.0-13.5");
    for (const char* bad : {"cuda", "cuda@", "cuda@12.7", "cuda@13..12", "opencl@1", "cuda@1x"}) {
        CHECK_THROWS_AS(catalog.parse_targets(bad), Error);
    }
}

TEST_CASE("any set of releases is written as ranges that read back as it") {
    const Catalog catalog;
    const ReleaseSet& among = catalog.releases(Family::cuda);
    std::mt19937 random(11); // NOLINT(bugprone-random-generator-seed): a property test has to repeat
    for (int round = 0; round < 500; ++round) {
        ReleaseSet chosen;
        std::ranges::copy_if(among, std::inserter(chosen, chosen.end()), [&](Release) { return random() % 3 != 0; });
        CHECK((select_releases(format_releases(chosen, among), among) == chosen));
    }
}

TEST_CASE("the rules commands") {
    const test::Tree tree{{"own/bad.json", R"({"schema": 1, "migrations": [{"id": 3}]})"}};
    CHECK(tree.gpucompat({"rules", "check"}).status == 0);
    const ProcessResult bad = tree.gpucompat({"rules", "check", "own"});
    CHECK(bad.status == 2);
    CHECK_THAT(bad.err, Catch::Contains("bad.json"));
    CHECK_THAT(tree.gpucompat({"rules", "diff", "cuda@12.9", "cuda@13.0"}).out,
               Catch::Contains("removed    cudaDeviceProp::clockRate") && Catch::Contains("changed    cuCtxCreate"));
    CHECK(tree.gpucompat({"rules", "diff", "cuda@12.9", "rocm@6.4"}).status == 2);
}
