#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

TEST_CASE("a file that runs into a cap on memory or time is unchecked, with the cap as the reason") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{
        {"old.c", "#include <cuda_runtime_api.h>\nint f(void) { return cudaThreadExit(); }\n"},
        {"swells.c", "#include <cuda.h>\n#define A(x) x x x x x x x x\n#define B(x) A(A(A(A(x))))\nB(B(B(;)))\n"},
        {"device.c", "#include <cuda.h>\n#include \"/dev/zero\"\n"},
        {"spins.cpp", R"(#include <cuda.h>
                        template <int N, class T> constexpr int n = n<N - 1, T*> + n<N - 1, T[1]>;
                        template <class T> constexpr int n<0, T> = 0;
                        int all = n<40, int>;)"}};
    const auto scan_under = [&](const std::string& cap, const std::string& files) {
        return run_process({"bash", "-c", "ulimit " + cap + R"(; "$0" scan --sdk "$1" )" + files,
                            build_directory() / "gpucompat", sdk("cuda-13.0")},
                           tree.path());
    };
    const ProcessResult swollen = scan_under("-v 1024000", "swells.c old.c");
    CHECK(swollen.status == 1);
    CHECK_THAT(swollen.out, Catch::Contains("`ulimit -v` allows it only 1000 MiB"));

    CHECK_THAT(scan_under("-v 1024000", "device.c").out, Catch::Contains("/dev/zero is no file that can be read"));

    const ProcessResult stopped = scan_under("-t 2", "spins.cpp");
    CHECK(stopped.status == 3);
    CHECK_THAT(stopped.out, Catch::Contains("`ulimit -t` allows it only 2 s"));
}
