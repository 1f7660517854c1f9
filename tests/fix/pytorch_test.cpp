#include "base/io/json.h"
#include "base/syntax/text.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;

TEST_CASE("each of PyTorch's rewrites compiles with its real headers", "[fix]") {
    const std::filesystem::path environment = test::sdk("torch-2.5");
    if (!test::have(test::sdk("cuda-12.4")) || !test::have(environment / "include/ATen")) {
        return;
    }
    const std::string source = R"(#include <c10/util/Exception.h>
#include <THC/THC.h>
extern THCState *state;
int blocks(int cells) {
    AT_CHECK(cells > 0, "no cells");
    THCudaCheck(cudaStreamSynchronize(THCState_getCurrentStream(state)));
    return THCCeilDiv(cells, 32);
}
)";
    const Json rules = resource_json("migrations/pytorch.json");
    for (const Json& migration : rules["migrations"]) {
        const std::string symbol = migration.contains("each") ? migration["each"].back()[0] : migration["symbols"][0];
        CHECK(contains(source, symbol) == migration.contains("rewrites"));
    }
    const test::Tree tree{{"a.cpp", source}};
    // The package is built for no GPU, so it lacks the header that this macro stands in for.
    const std::string macro = "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE";
    const auto compiled = [&] {
        return run_process({"g++", "-std=c++17", "-fsyntax-only", macro, "-isystem", test::sdk("cuda-12.4") / "include",
                            "-idirafter", environment / "include", "a.cpp"},
                           tree.path(), std::chrono::minutes(10));
    };
    CHECK(compiled().status != 0);
    const ProcessResult fixed = run_process({"env", "--unset=VIRTUAL_ENV", "CONDA_PREFIX=" + environment.native(),
                                             test::build_directory() / "gpucompat", "fix", "--write", "--sdk",
                                             test::sdk("cuda-12.4"), "--", macro},
                                            tree.path(), std::chrono::minutes(10));
    const ProcessResult after = compiled();
    CAPTURE(fixed.err, tree.read("a.cpp"), after.err);
    CHECK(fixed.status == 0);
    CHECK(after.status == 0);
}
