#include "base/io/json.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

Json check_with_id(const ProcessResult& result, const std::string& id) {
    const Json report = Json::parse(result.out);
    CHECK(report["schema"] == 1);
    for (const Json& check : report["checks"]) {
        if (check["id"] == id) {
            return check;
        }
    }
    FAIL("no check " << id << " in " << result.out);
    return {};
}

} // namespace

TEST_CASE("doctor exits 1 on an error, 0 on warnings and 2 on a bad argument", "[doctor]") {
    const test::Tree tree{{"include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 1\n"},
                          {".info/version", "60100-66\n"}};
    const ProcessResult broken = tree.gpucompat({"doctor", "--sdk", ".", "--format", "json"});
    CHECK(broken.status == 1);
    CHECK(check_with_id(broken, "rocm-version")["status"] == "error");
    CHECK_THAT(check_with_id(broken, "rocm-version")["advice"].get<std::string>(), Contains("6.1.0"));
    tree.write(".info/version", "\x1b[2J");
    CHECK_THAT(tree.gpucompat({"doctor", "--sdk", "."}).out, Contains("holds '\\x1b[2J'"));
    tree.write(".info/version", "6.1.0-66\n");
    CHECK(tree.gpucompat({"doctor", "--sdk", "."}).status == 0);
    CHECK(tree.gpucompat({"doctor", "--sdk", ".", "gone"}).status == 2);
}

TEST_CASE("a ROCm whose HIP has another number is known by its own, and is healthy", "[doctor]") {
    const auto [hip_minor, has_header, release] = GENERATE(table<int, bool, std::string>(
        {{15, false, "10.0"}, {16, true, "10.1"}, {19, true, "10.4"}, {19, false, "10.4"}}));
    const test::Tree tree{{"include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 7\n#define HIP_VERSION_MINOR " +
                                                            std::to_string(hip_minor) + '\n'},
                          {".info/version", release + ".0\n"}};
    if (has_header) {
        tree.write("include/rocm-core/rocm_version.h", "#define ROCM_VERSION_MAJOR 10\n#define ROCM_VERSION_MINOR " +
                                                           release.substr(3) + "\n#define ROCM_VERSION_PATCH 0\n");
    }
    const ProcessResult result = tree.gpucompat({"doctor", "--sdk", ".", "--format", "json"});
    CHECK(check_with_id(result, "rocm-version")["status"] == "ok");
    CHECK(check_with_id(result, "toolkit-version")["status"] == "ok");
    CHECK_THAT(check_with_id(result, "toolkit-version")["message"].get<std::string>(),
               Contains(hip_minor == 19 && !has_header ? "ROCm 7.19" : "ROCm " + release));
}

TEST_CASE("doctor runs no compiler that only the checkout names", "[doctor]") {
    const test::Tree tree{{"kit/include/cuda.h", "#define CUDA_VERSION 12040\n"},
                          {"k.cu", ""},
                          {"compile_commands.json",
                           R"([{"directory": ".", "file": "k.cu", "command": "kit/bin/nvcc -ccbin kit/bin/g++"}])"}};
    for (const char* name : {"kit/bin/nvcc", "kit/bin/g++"}) {
        tree.write(name, "#!/bin/sh\ntouch '" + (tree.path() / "ran").string() + "'\n");
        fs::permissions(tree.path() / name, fs::perms::owner_all);
    }
    const ProcessResult result = tree.gpucompat({"doctor", ".", "--format", "json"});
    CHECK_THAT(check_with_id(result, "compile")["message"].get<std::string>(), Contains("was not run"));
    CHECK_FALSE(exists(tree.path() / "ran"));
    tree.gpucompat({"doctor", ".", "--sdk", "kit"});
    CHECK(exists(tree.path() / "ran"));
}

TEST_CASE("doctor names a toolkit that the compile commands use and that is gone", "[doctor]") {
    const test::Tree tree{
        {"k.cu", ""},
        {"compile_commands.json",
         R"([{"directory": ".", "file": "k.cu", "command": "/opt/gone/cuda-11.8/bin/nvcc -c k.cu"}])"}};
    const ProcessResult result = tree.gpucompat({"doctor", ".", "--format", "json"});
    CHECK(result.status == 1);
    CHECK(check_with_id(result, "toolkit")["message"] ==
          "the compile commands use /opt/gone/cuda-11.8, which does not exist");
}

TEST_CASE("a scan holds the environment to the toolkit in use, not to one that serves a further target", "[doctor]") {
    const std::string older = test::sdk("cuda-12.4");
    const std::string newer = test::sdk("cuda-13.0");
    if (!test::have(older) || !test::have(newer)) {
        return;
    }
    const test::Tree tree{{"old.c", "#include <cuda_runtime_api.h>\nint f(void) { return cudaThreadExit(); }\n"}};
    const auto scan_with = [&](const std::string& home, const std::string& path) {
        return run_process({"env", "PATH=", "CUDA_HOME=" + home, "CUDA_PATH=" + path,
                            test::build_directory() / "gpucompat", "scan", "--target", "cuda@13.0"},
                           tree.path())
            .out;
    };
    CHECK_THAT(scan_with(newer, older), Contains("toolchain/environment"));
    CHECK_THAT(scan_with(older, newer), Contains("cudaThreadExit") && !Contains("toolchain/environment"));
}

TEST_CASE("code that needs more than the declared minimum is found", "[doctor]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree tree{
        {"a.c", "#include <cuda.h>\nint f(CUgraphExec* e, CUgraph g) { return cuGraphInstantiate(e, g, 0); }\n"}};
    fs::create_directory(tree.path() / "headers");
    fs::create_directory_symlink(test::sdk("cuda-12.4/include"), tree.path() / "headers/include");
    const auto verdict = [&](const std::string& minimum) {
        tree.write("CMakeLists.txt",
                   "project(p C)\nfind_package(CUDAToolkit " + minimum +
                       " REQUIRED)\nadd_library(a a.c)\ntarget_link_libraries(a CUDA::cuda_driver)\n");
        return check_with_id(tree.gpucompat({"doctor", ".", "--sdk", "headers", "--format", "json"}),
                             "declared-minimum");
    };
    CHECK(verdict("11.8")["message"] ==
          "CMakeLists.txt:2: this line declares CUDA 11.8 as the minimum, but the code needs "
          "12.0 for cuGraphInstantiate at a.c:2");
    CHECK(verdict("12.0")["status"] == "ok");
}
