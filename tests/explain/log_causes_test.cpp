#include "base/io/json.h"
#include "base/syntax/text.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;

namespace {

ProcessResult explained_log(const std::string& log) {
    return test::Tree{{"build.log", log}}.gpucompat({"explain", "--log", "build.log"});
}

} // namespace

// The causes, and the words that each must have, are model-labelled.
TEST_CASE("each sample log gets its cause, in words of gpucompat's own") {
    for (const Json& sample : Json::parse(read_file(test::source_directory() / "tests/explain/logs/causes.json"))) {
        const ProcessResult result = explained_log(sample.at("log"));
        std::string own;
        for (const std::string_view line : split(result.out, '\n')) {
            own += trimmed(line).starts_with("line ") ? "" : std::string(line) + '\n';
        }
        CAPTURE(sample.at("name"));
        CHECK(result.status == 1);
        for (const std::string word : sample.at("must_mention")) {
            CHECK_THAT(own, Contains(word));
        }
    }
}

TEST_CASE("a log with no known cause still shows its first error, and the step that stopped") {
    const ProcessResult result =
        explained_log("cc -c a.c\nodd: fatal: no luck\nodd: fatal: none\nmake: *** [a.o] Error 1\n");
    CHECK(result.status == 0);
    CHECK_THAT(result.out, Contains("line 2:    odd: fatal: no luck") && !Contains("none") &&
                               Contains("The build stopped at:\n   line 4:    make: *** [a.o] Error 1"));
}

TEST_CASE("a header is blamed only where the log has no better cause, and shows a GPU build") {
    const std::string error = "/usr/include/c++/14/tuple:5:1: error: odd words\n";
    CHECK(explained_log(error).status == 0);
    CHECK_THAT(explained_log("nvcc fatal : Unknown option '-Wall'\n" + error).out, !Contains("older host compiler"));
}

TEST_CASE("a log from Windows is not sent to a command that runs on Linux alone") {
    const std::string error = "host_config.h(1): error: #error -- unsupported Microsoft Visual Studio version!\n";
    CHECK_THAT(explained_log(error).out, Contains("older MSVC") && !Contains("doctor"));
    CHECK_THAT(explained_log("error: #error -- unsupported GNU version!\n").out, Contains("doctor"));
}

TEST_CASE("the failures of the tools around the compiler have causes") {
    const auto [log, word] = GENERATE(table<std::string, std::string>({
        {"nvcc fatal   : Cannot find compiler 'cl.exe' in PATH", "x64 Native Tools"},
        {"nvcc fatal   : Unknown option '-Wall'", "-Xcompiler"},
        {"nvlink error   : Undefined reference to '_Z1fv' in 'a.o'", "-rdc=true"},
        {"CMake Error at CMakeLists.txt:4 (hip_add_library):\n  Unknown CMake command \"hip_add_library\".", "FindHIP"},
        {"LINK : fatal error LNK1104: cannot open file 'cudart.lib'", "lib\\x64"},
        {"a.c:1:10: fatal error: THC/THCGeneral.h: No such file or directory", "PyTorch removed"},
        {"a.cu(3): error: identifier \"FLT_MAX\" is undefined", "<cfloat>"},
        {"/x/torch/include/ATen/boxing.h:41:3: error: expected primary-expression", "PyTorch's own headers"},
        {"/usr/include/c++/14/type_traits(555): error: type name is not allowed", "older host compiler"},
        {"C:\\CUDA\\v12.9\\include\\cub\\a.cuh(7): error: expected an identifier", "two copies of CCCL"},
        {"clang: error: cannot find HIP runtime; provide its path via '--rocm-path'", "ROCM_PATH"},
    }));
    const ProcessResult result = explained_log(log + '\n');
    CHECK(result.status == 1);
    CHECK_THAT(result.out, Contains(word));
}

TEST_CASE("an error in a toolkit's header is traced through the source that the command names") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree tree{{"a.cu", "#include <cublas_v2.h>\n#include <cublas.h>\n"},
                          {"build.log", "nvcc -c a.cu\n/opt/cuda/include/cublas.h(59): error: odd words\n"}};
    const ProcessResult result = run_process({"env", "CUDA_HOME=" + test::sdk("cuda-12.4").native(),
                                              test::build_directory() / "gpucompat", "explain", "--log", "build.log"},
                                             tree.path());
    CHECK_THAT(result.out, Contains("It starts at a.cu:2."));
}
