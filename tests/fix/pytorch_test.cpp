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
        // These two are the next test's.
        if (symbol != "at::Tensor::type" && symbol != "PyTorch *") {
            CHECK(contains(source, symbol) == migration.contains("rewrites"));
        }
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

TEST_CASE("PyTorch is a target, with its own headers, standard and builder", "[fix]") {
    const std::filesystem::path old = test::sdk("torch-2.5");
    const std::filesystem::path current = test::sdk("torch-2.6");
    if (!test::have(test::sdk("cuda-12.4")) || !test::have(old / "include/ATen") || !test::have(current)) {
        return;
    }
    const auto setup_py = [](const std::string& head, const std::string& standard) {
        return head + "setup(ext_modules=[CUDAExtension('a', ['a.cu'], extra_compile_args=['-std=" + standard +
               "'])],\n      cmdclass={'build_ext': BuildExtension})\n";
    };
    const test::Tree tree{{"setup.py", setup_py("", "c++17")},
                          {"a.cu", "#include <ATen/Dispatch.h>\n#include <ATen/core/Tensor.h>\n"
                                   "void f(at::Tensor t) { AT_DISPATCH_FLOATING_TYPES(t.type(), \"f\", [] {}); }\n"}};
    const auto run = [&](std::vector<std::string> words) {
        words.insert(words.end(),
                     {"--sdk", test::sdk("cuda-12.4"), "--sdk", old, "--sdk", current, "--target", "torch@2.5..2.6"});
        return tree.gpucompat(words);
    };
    CHECK_THAT(run({"scan"}).out, Catch::Contains("a.cu:3:") && Catch::Contains("builds on 2.5; breaks on 2.6"));
    CHECK(run({"fix", "--write"}).status == 0);
    CHECK_THAT(tree.read("a.cu"), Catch::Contains("(t.scalar_type(), "));

    tree.write("setup.py", setup_py("", "c++14"));
    CHECK(run({"fix", "--write", "--unsafe"}).status == 0);
    CHECK(tree.read("setup.py") == setup_py("", "c++17"));

    tree.write("setup.py", setup_py("os.environ['TORCH_CUDA_ARCH_LIST'] = 'Blackwell'\n", "c++17"));
    CHECK_THAT(run({"scan"}).out, Catch::Contains("extension builder, the architecture Blackwell"));
}
