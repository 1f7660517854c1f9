#include "support/scanning.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

TEST_CASE("a release that refuses a build file's value is broken on that line") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"Makefile", "SM ?= 60\nk.o: k.cu\n\tnvcc -arch=sm_$(SM) -c $<\n"},
                    {"k.cu", "__global__ void k() {}\n"}};
    const std::vector<std::string> expected = {"Makefile:1:7 sm_60"};
    if (GENERATE(false, true)) {
        write_database(tree, {"k.cu"}, {"-arch=sm_60"});
    }
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@13.0"));
    CHECK(status_on(report, "cuda@12.4") == Status::ok);
    CHECK(errors_on(report, "cuda@13.0") == expected);
    CHECK_THAT(tree.gpucompat({"scan", "--sdk", sdk("cuda-12.4"), "--target", "cuda@13.0"}).out,
               Catch::Contains("1 | SM ?= 60"));
}

TEST_CASE("the build files' architecture and definitions decide what compiles") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"k.cu", "__global__ void k(REAL *sum) { atomicAdd(sum, REAL(1)); }\n"}};
    const auto scan_with = [&](const std::string& flags) {
        tree.write("Makefile", "k.o: k.cu\n\tnvcc " + flags + " -c $<\n");
        return scan(options_for(tree, {"cuda-12.4"}));
    };
    CHECK(status_on(scan_with("-DREAL=double -arch=sm_60"), "cuda@12.4") == Status::ok);
    CHECK(status_on(scan_with("-DREAL=float -arch=sm_50"), "cuda@12.4") == Status::ok);
    const Report report = scan_with("-DREAL=double -arch=sm_50");
    REQUIRE(errors_on(report, "cuda@12.4") == std::vector<std::string>{"k.cu:1:32 atomicAdd"});
    CHECK_THAT(report.findings[0].message, Catch::Contains("sm_50"));
    CHECK(report.findings[0].notes.at(0).place.file == "Makefile");
}
