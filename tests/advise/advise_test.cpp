#include "base/io/json.h"
#include "base/syntax/text.h"
#include "machine/store/packages.h"
#include "support/scanning.h"
#include "tools/advise/advice.h"

#include <catch2/catch.hpp>

namespace gpucompat::test {
namespace {

using Catch::Contains;

/// It breaks from CUDA 13.0 on.
constexpr const char* old_program = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); cudaThreadSynchronize(); }\n";

/// Runs `advise` with no Python environment but the one that `setting` names.
Json advice_for(const Tree& tree, const std::vector<std::string>& words, const std::string& setting = "A=") {
    std::vector<std::string> command = {"env",
                                        "--unset=VIRTUAL_ENV",
                                        "--unset=CONDA_PREFIX",
                                        setting,
                                        build_directory() / "gpucompat",
                                        "advise",
                                        "--format",
                                        "json",
                                        "--sdk",
                                        sdk("cuda-12.4")};
    command.insert(command.end(), words.begin(), words.end());
    const ProcessResult result = run_process(command, tree.path(), std::chrono::minutes(10));
    CAPTURE(result.err);
    const Json advice = Json::parse(result.out);
    CHECK(result.status == (advice.at("release").is_null() ? 1 : 0));
    return advice;
}

std::string lines_of(const Json& list) {
    return join(list.get<std::vector<std::string>>(), "\n");
}

} // namespace

TEST_CASE("advise names the newest release that the project, the GPU and the driver allow") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"k.cu", old_program}};
    const auto on = [&](const std::string& gpu, const std::string& driver) {
        return advice_for(tree, {"--host", "ubuntu@22.04", "--gpu", gpu, "--driver", driver});
    };
    CHECK(on("H100", "580").at("release") == "cuda@12.9");
    CHECK(on("H100", "550").at("release") == "cuda@12.4");
    CHECK(on("K80", "470").at("container") == "nvidia/cuda:11.4.3-devel-ubuntu20.04");

    const Json new_gpu = on("sm_110", "580");
    CHECK(new_gpu.at("conflict") == "the project and the GPU have no release in common");
    CHECK(lines_of(new_gpu.at("ways_out")) == "A patch opens CUDA 13.0: gpucompat fix --unsafe --target cuda@13.0");
    const Json old_driver = on("RTX 5090", "550");
    CHECK_THAT(old_driver.at("conflict").get<std::string>(), Contains("too old for that GPU"));
    CHECK(lines_of(old_driver.at("ways_out")) == "Driver 570 (CUDA 12.8) or later opens CUDA 12.8.");
}

TEST_CASE("advise adds a compiler only for a host that nvcc cannot use") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"k.cu", old_program}};
    const auto on = [&](const std::string& host) {
        return lines_of(advice_for(tree, {"--host", host, "--driver", "580"}).at("commands"));
    };
    CHECK_THAT(on("ubuntu@24.04"), !Contains("ccbin"));
    CHECK_THAT(on("debian@13"), Contains("gxx_impl_linux-64=14 sysroot_linux-64=2.28") && Contains("ccbin"));
    CHECK_THAT(tree.gpucompat({"advise", "--host", "ubuntu"}).err, Contains("choose from") && Contains("ubuntu@24.04"));
}

TEST_CASE("the active PyTorch decides the major release, and another one is offered where it conflicts") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree environment{{"lib/python3.11/site-packages/torch/version.py",
                            "__version__ = '2.5.1+cu118'\r\ncuda: Optional[str] = '11.8'\r\nhip = None\r\n"}};
    const Tree tree{{"k.cu", std::string("#include <torch/extension.h>\n") + old_program}};
    const auto on = [&](const std::string& gpu) {
        return advice_for(tree, {"--gpu", gpu, "--driver", "580"}, "VIRTUAL_ENV=" + environment.path().native());
    };
    CHECK(on("A100").at("release") == "cuda@11.8");
    const Json conflict = on("RTX 5090");
    CHECK(conflict.at("conflict") == "the GPU and the active PyTorch have no release in common");
    CHECK_THAT(lines_of(conflict.at("ways_out")), Contains("pip install") && Contains("/cu129"));
}

TEST_CASE("doctor holds the active PyTorch against nvcc") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const auto [cuda, line] = GENERATE(table<std::string, std::string>(
        {{"'11.8'",
          "error    the active PyTorch, 2.5.1, is built for CUDA 11.8, and builds no extension with CUDA 12.4"},
         {"'12.1'", "warning  the active PyTorch, 2.5.1, is built for CUDA 12.1, and the toolkit is CUDA 12.4"},
         {"'12.4'", "ok       the active PyTorch"},
         {"None", "warning  the active PyTorch, 2.5.1, is built for no GPU"}}));
    const Tree tree{{"lib/python3.11/site-packages/torch/version.py", "__version__ = '2.5.1'\ncuda = " + cuda + '\n'}};
    const ProcessResult result = run_process({"env", "VIRTUAL_ENV=" + tree.path().native(),
                                              build_directory() / "gpucompat", "doctor", "--sdk", sdk("cuda-12.4")});
    CHECK_THAT(result.out, Contains(line));
}

TEST_CASE("a scan says in one line which of the targets that build cannot on the host") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu", old_program}};
    const auto scanned = [&](const std::string& host) {
        return tree.gpucompat({"scan", "--sdk", sdk("cuda-12.4"), "--target", "cuda@12.4..13.0", "--host", host});
    };
    CHECK_THAT(scanned("debian@13").err,
               Contains("note: on debian@13, nvcc of CUDA 12.4-12.9 cannot work with GCC 14"));
    CHECK_THAT(scanned("debian@12").err, !Contains("note"));
    CHECK(scanned("plan9").status == 2);
}

TEST_CASE("the active PyTorch is held against the GPU") {
    const auto health = [](const std::string& version, const std::string& toolkit, int architecture) {
        return advise::check_torch_on({version, parse_release(toolkit)}, architecture).health;
    };
    CHECK(health("2.5.1", "cuda@12.4", 90) == Health::ok);
    CHECK(health("2.5.1", "cuda@12.4", 120) == Health::error);
    CHECK(health("2.8.0", "cuda@12.8", 120) == Health::ok);
    CHECK(health("2.8.0", "cuda@12.8", 61) == Health::error);
    CHECK(health("2.9.0", "cuda@13.0", 70) == Health::error);
    CHECK(health("1.12.1", "cuda@11.6", 89) == Health::warning);
}

TEST_CASE("explain says what goes with a toolkit, a PyTorch or a GPU") {
    const Tree tree;
    CHECK_THAT(tree.gpucompat({"explain", "cuda@12.4"}).out,
               Contains("550 (CUDA 12.4)") && Contains("13 at most") && Contains("debian@13") &&
                   !Contains("debian@12") && Contains("2.4-2.6") && Contains("sm_90") && !Contains("sm_120"));
    CHECK_THAT(tree.gpucompat({"explain", "torch@2.6.0"}).out, Contains("CUDA 11.8, CUDA 12.4") && Contains("C++17"));
    CHECK_THAT(tree.gpucompat({"explain", "RTX 5090"}).out, Contains("sm_120") && Contains("570 (CUDA 12.8) or later"));
    CHECK_THAT(tree.gpucompat({"explain", "torch@0.4"}).err, Contains("the releases of PyTorch are 1.6"));
}

TEST_CASE("advise's commands, word for word, make a project build and link with plain make") {
    if (!have(sdk("cuda-12.4")) || !have(conda_client().value_or("micromamba"))) {
        return;
    }
    const Tree tree{{"k.cu", old_program},
                    {"Makefile", "CUDA := /usr/local/cuda\napp: k.o\n\tg++ k.o -L$(CUDA)/lib64 -lcudart -lcuda -o app\n"
                                 "k.o: k.cu\n\t$(CUDA)/bin/nvcc -arch=sm_60 -c k.cu\n"}};
    const Json advice = advice_for(tree, {"--host", "debian@13", "--driver", "550"});
    // The client keeps its settings and its downloads; only the toolkit goes elsewhere.
    const Tree home;
    const std::string script = replaced(lines_of(advice.at("commands")), "\"$HOME\"", home.path().native());
    const ProcessResult built =
        run_process({"sh", "-ec", script + "\nmake\nnvcc --version"}, tree.path(), std::chrono::minutes(30));
    CAPTURE(script, built.err);
    CHECK(built.status == 0);
    CHECK_THAT(built.out, Contains("release 12.4"));
    CHECK(exists(tree.path() / "app"));
}

} // namespace gpucompat::test
