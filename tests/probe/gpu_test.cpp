#include "support.h"

#include <catch2/catch.hpp>

using namespace gpucompat::probe;
using namespace gpucompat::probe::test;

TEST_CASE("nothing fails on this machine's own GPU") {
    const Run run({}, {});
    if (run.probes.empty()) {
        REQUIRE(run.status == 3);
        gpucompat::test::skip("no GPU: " + run.at("/problems/0/message"));
        return;
    }
    INFO(run.output);
    CHECK(run.probes.at("launch").status == "pass");
    CHECK(run.with("fail").empty());
}
