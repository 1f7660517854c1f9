#include "base/syntax/text.h"
#include "build/building.h"
#include "commands/build/running/scratch_copy.h"

#include <csignal>

namespace gpucompat::test {
namespace {

using Catch::Contains;

/// Whether the process whose number is in the file has ended.
bool has_ended(const Tree& tree, const std::string& file) {
    const std::string state = run_process({"cat", fmt::format("/proc/{}/stat", trimmed(tree.read(file)))}).out;
    return state.empty() || contains(state, ") Z ");
}

} // namespace

TEST_CASE("a build changes nothing in the project, and is not misled by an earlier one") {
    const Tree outer{{"it's a $tree/wait.c", removed_call_source}, {"it's a $tree/notes", "kept\n"}};
    const std::filesystem::path root = outer.path() / "it's a $tree";
    outer.write("it's a $tree/Makefile",
                "wait.o: wait.c\n\t$(CC) -I$(CUDA_HOME)/include -c $<\n\techo lost >link; rm notes\n");
    outer.write("it's a $tree/wait.o", "\177ELF");
    std::filesystem::create_symlink(root / "notes", root / "link");
    if (can_build({"make"})) {
        const std::string before = state_of_tree(root);
        ScanOptions options = options_for(outer, {"cuda-12.4"}, "cuda@12.4,cuda@13.0");
        options.paths = {root};
        options.build_command = "nvcc --version && make";
        const Report report = scan(options);
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "wait.c:2 cudaThreadSynchronize");
        CHECK(state_of_tree(root) == before);
    }
}

TEST_CASE("a build that puts its own path into lower case still finds it") {
    const Tree tree{{"k.cu", kernel_source}};
    if (can_build({"tr"})) {
        CHECK(verdict_of(scan_built(tree, "nvcc k.cu -o $(pwd | tr A-Z a-z)/app"), "cuda@13.0") == "ok");
    }
}

TEST_CASE("absolute paths lead into the scratch folder only where they start a path") {
    ScratchPaths paths("/scratch", "/home/me/app");
    paths.redirect("/usr/local/cuda", paths.toolkit(Family::cuda));
    CHECK(paths.inward("-I/usr/local/cuda-11.8/include ${X:-/usr/local/cuda} >/home/me/app/log") ==
          "-I/scratch/cuda/include ${X:-/scratch/cuda} >/scratch/run/work/app/log");
    const std::string others = "$(SYSROOT)/usr/local/cuda /usr/local/cudatools /home/me/apple x/home/me/app";
    CHECK(paths.inward(others) == others);
    CHECK(paths.inward("-o /tmp/gpucompat-no-such.o /var/tmp/a") ==
          "-o /scratch/run/tmp/gpucompat-no-such.o /var/tmp/a");
}

TEST_CASE("releases share a run only if the build cannot tell them apart") {
    const auto [look, runs] =
        GENERATE(table<std::string, std::size_t>({{"true", 1},
                                                  {"nvcc --version", 2},
                                                  {"grep -c define $CUDA_HOME/include/cuda.h", 2},
                                                  {"test -e $CUDA_HOME/lib64/libnvToolsExt.so", 2}}));
    const Tree tree{{"scale.cu", kernel_source}};
    if (can_build({})) {
        CAPTURE(look);
        ScanOptions options = options_for(tree, {"cuda-12.4"}, "cuda@12.8,cuda@13.0");
        options.build_command = look + "; nvcc -arch=sm_70 scale.cu";
        std::size_t started = 0;
        options.on_notice = [&started](const std::string& line) { started += line.starts_with("running") ? 1 : 0; };
        const Report report = scan(options);
        CHECK(started == runs);
        CHECK(verdict_of(report, "cuda@12.8") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "scale.cu:1 sm_70");
    }
}

TEST_CASE("a build that fails, or compiles nothing, is never ok") {
    const Tree tree{{"scale.cu", kernel_source}};
    if (can_build({})) {
        CHECK(verdict_of(scan_built(tree, "nvcc scale.cu; echo no Boost; exit 4", "cuda@12.4"), "cuda@12.4") ==
              "? the build failed with status 4; below is the end of its log\nno Boost");
        CHECK_THAT(verdict_of(scan_built(tree, "true", "cuda@12.4"), "cuda@12.4"),
                   Contains("? no code that uses CUDA"));
    }
}

TEST_CASE("GPU code that is compiled out of sight is never ok") {
    const Tree tree{{"scale.cu", kernel_source}, {"wait.c", removed_call_source}};
    if (can_build({"gcc"})) {
        const std::string command = "nvcc scale.cu && $(command -pv gcc) -I$CUDA_HOME/include -c wait.c";
        CHECK_THAT(verdict_of(scan_built(tree, command, "cuda@12.4"), "cuda@12.4"),
                   Contains("wait.o was compiled out of sight"));
    }
}

TEST_CASE("a build file that refuses one release and not another is a finding") {
    const Tree tree{{"scale.cu", kernel_source},
                    {"Makefile", "ifneq ($(findstring release 13,$(shell nvcc --version)),)\n"
                                 "$(error CUDA 13 is not supported)\nendif\nscale: scale.cu\n\tnvcc $<\n"}};
    if (can_build({"make"})) {
        const Report report = scan_built(tree, "make");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK_THAT(verdict_of(report, "cuda@13.0"), Catch::StartsWith("Makefile:2 \n"));
    }
}

TEST_CASE("a step whose failure make ignores breaks the build only if its output is needed") {
    const Tree tree{{"k.cu", kernel_source}};
    if (can_build({"make"})) {
        tree.write("Makefile", "all:\n\t-nvcc -arch=sm_60 -c k.cu -o fast.o\n\tnvcc -c k.cu\n");
        CHECK(verdict_of(scan_built(tree, "make"), "cuda@13.0") == "ok");
        tree.write("Makefile", "all:\n\tnvcc -arch=sm_60 -c k.cu -o fast.o; nvcc -c k.cu\n");
        CHECK(verdict_of(scan_built(tree, "make"), "cuda@13.0") == "ok");
        tree.write("Makefile", "all:\n\t-nvcc -arch=sm_60 -c k.cu -o fast.o\n\tnvcc fast.o\n");
        CHECK(verdict_of(scan_built(tree, "make"), "cuda@13.0") == "Makefile:2 sm_60");
    }
}

TEST_CASE("the architecture of a link, or of ptxas, is judged too") {
    const Tree tree{{"k.cu", kernel_source}, {"Makefile", "all:\n\tnvcc -dc k.cu\n\tnvcc -arch=sm_60 -dlink k.o\n"}};
    if (can_build({"make"})) {
        CHECK(verdict_of(scan_built(tree, ""), "cuda@13.0") == "Makefile:3 sm_60");
        CHECK(verdict_of(scan_built(tree, "make"), "cuda@13.0") == "Makefile:3 sm_60");
        tree.write("Makefile", "all:\n\tnvcc -ptx k.cu\n\tptxas -arch=sm_60 k.ptx\n");
        CHECK(verdict_of(scan_built(tree, "make"), "cuda@12.4") == "ok");
        CHECK(verdict_of(scan_built(tree, "make"), "cuda@13.0") == "Makefile:3 sm_60");
    }
}

TEST_CASE("an architecture that the user is meant to set gives ?, read or run") {
    const Tree tree{{"k.cu", kernel_source},
                    {"main.c", "int main(void) {}\n"},
                    {"Makefile", "all: main.c\n\tcc -I/usr/local/cuda/include -c main.c\nifdef gpu\n"
                                 "\tnvcc -arch=sm_$(SM) -c k.cu\nendif\n"}};
    if (can_build({"make"})) {
        CHECK(verdict_of(scan_built(tree, ""), "cuda@13.0") ==
              "? only running the build can tell what this gives the compiler\nnvcc -arch=sm_$(SM) -c k.cu");
        CHECK_THAT(verdict_of(scan_built(tree, "auto"), "cuda@13.0"),
                   Catch::StartsWith("? ") && Contains("leaves the architecture for you to set"));
        CHECK(verdict_of(scan_built(tree, "make gpu=1 SM=80"), "cuda@13.0") == "ok");
    }
}

TEST_CASE("a probe in the project is answered, and not judged") {
    const Tree tree{{"probe.cu", removed_call_source},
                    {"scale.cu", kernel_source},
                    {"Makefile",
                     "ARCH := $(shell nvcc -c probe.cu -o p.o 2>&1 >/dev/null | grep -q error && echo 80 || echo 60)\n"
                     "scale: scale.cu\n\tnvcc -arch=sm_50 -c probe.cu || true\n\tnvcc -arch=sm_$(ARCH) $<\n"}};
    if (can_build({"make"})) {
        CHECK(verdict_of(scan_built(tree, "make", "cuda@13.0"), "cuda@13.0") == "ok");
        CHECK_THAT(verdict_of(scan_built(tree, "make && false", "cuda@13.0"), "cuda@13.0"),
                   Catch::StartsWith("? the build failed"));
    }
}

TEST_CASE("the time limit and a signal end every process of the build, and leave no files") {
    const Tree tree{{"scale.cu", kernel_source}};
    const Tree outside{{"tmp/.keep", ""}};
    if (!can_build({})) {
        return;
    }
    const std::string stall = fmt::format("sleep 600 & echo $! >{}/pid; ", outside.path().string());
    const auto run = [&](const std::string& command, const std::string& limit) {
        return run_process({"sh", "-c", "export OWNER=$$; exec \"$@\"", "sh", "env",
                            "TMPDIR=" + (outside.path() / "tmp").string(), build_directory() / "gpucompat", "scan",
                            "--sdk", sdk("cuda-12.4"), "--build", command, "--build-timeout", limit,
                            "--build-unconfined"},
                           tree.path());
    };
    const ProcessResult late = run(stall + "wait", "1");
    CHECK(late.status == 3);
    CHECK_THAT(late.out, Contains("stopped after 1 seconds"));
    CHECK(has_ended(outside, "pid"));
    CHECK(run(stall + "kill -TERM $OWNER; wait", "600").status == 128 + SIGTERM);
    CHECK(has_ended(outside, "pid"));
    CHECK(std::ranges::distance(std::filesystem::directory_iterator(outside.path() / "tmp")) == 1);
}

TEST_CASE("fix takes the build's flags, and no settings file can give the command") {
    const Tree tree{{"wait.c", fmt::format("#ifdef WAITS\n{}#endif\n", removed_call_source)}};
    if (!can_build({"gcc"})) {
        return;
    }
    const std::vector<std::string> scope = {"--sdk", sdk("cuda-12.4"), "--target", "cuda@12.4,cuda@13.0"};
    std::vector<std::string> fix = {"fix", "--write", "--build", "gcc -DWAITS -I$CUDA_HOME/include -c wait.c"};
    fix.insert(fix.end(), scope.begin(), scope.end());
    CHECK(tree.gpucompat(fix).status == 0);
    CHECK_THAT(tree.read("wait.c"), Contains("cudaDeviceSynchronize"));
    tree.write(".gpucompat.json", fmt::format(R"({{"build": "touch {}/ran"}})", tree.path().string()));
    CHECK(tree.gpucompat({"scan", "--sdk", sdk("cuda-12.4")}).status == 2);
    CHECK(!std::filesystem::exists(tree.path() / "ran"));
}

} // namespace gpucompat::test
