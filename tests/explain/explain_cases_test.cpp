#include "base/io/json.h"
#include "base/syntax/text.h"
#include "explain/explaining.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;

namespace {

std::filesystem::path case_folder(const std::string& name) {
    return source_directory() / "tests/cases" / name;
}

/// What `compiler` says of a case's first file on a real toolkit.
std::string compile_case(std::vector<std::string> command, const std::string& name, const std::string& toolkit) {
    const Json about = read_json(case_folder(name) / "case.json");
    command.push_back("-I" + (sdk(toolkit) / "include").string());
    for (const std::string& flag : about.value("flags", std::vector<std::string>())) {
        command.push_back(flag);
    }
    command.push_back(about.at("files").at(0));
    const ProcessResult result = run_process(command, case_folder(name));
    REQUIRE(result.status != 0);
    return result.out + result.err;
}

} // namespace

TEST_CASE("the first errors of the cases are explained, and never with a release that gives them", "[explain]") {
    std::size_t lines = 0;
    std::size_t with_cause = 0;
    for (const auto& folder : std::filesystem::directory_iterator(case_folder(""))) {
        const Json about = folder.is_directory() ? read_json(folder.path() / "case.json") : Json::object();
        std::map<std::string, ReleaseSet> releases_by_line;
        for (const auto& [toolkit, line] : about.value("breaks", std::map<std::string, std::string>())) {
            releases_by_line[line].insert(*parse_release(replaced(toolkit, "-", "@")));
        }
        for (const auto& [line, releases] : releases_by_line) {
            INFO(folder.path().filename() << ": " << line);
            const std::vector<Cause> causes = explain(line).causes;
            // The errors of a guard are in the project's own names, which one line cannot explain.
            if (about.at("kind") != "guard") {
                ++lines;
                with_cause += causes.empty() ? 0 : 1;
            }
            for (const Cause& cause : causes) {
                for (const Release release : releases) {
                    CHECK_FALSE((cause.certainty == Certainty::certain && cause.builds_on &&
                                 cause.builds_on->contains(release)));
                }
            }
        }
    }
    INFO(with_cause << " of " << lines);
    CHECK(lines > 50);
    CHECK(with_cause * 10 >= lines * 9);
}

TEST_CASE("the logs that real compilers write are explained", "[explain]") {
    if (!have(sdk("cuda-13.0") / "bin/nvcc") || !have(sdk("cuda-11.8")) || !have(sdk("rocm-6.4"))) {
        return;
    }
    const std::vector<std::string> gcc = {"gcc", "-fsyntax-only", "-fdiagnostics-color=always",
                                          "-Werror=int-conversion"};
    const std::vector<std::string> gxx = {"g++", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__"};
    const std::string nvcc = sdk("cuda-13.0") / "bin/nvcc";
    CHECK(
        causes_of(compile_case(gcc, "ctx-create-in-check-macro", "cuda-13.0")) ==
        "cuCtxCreate: gained a parameter in CUDA 13.0, and this call is written for the older form | CUDA 10.0-12.9\n");
    CHECK(causes_of(compile_case(gcc, "mem-advise-side-effect-arguments", "cuda-13.0")) ==
          "cudaMemAdvise: a parameter's type changed in CUDA 13.0, and this call is written for the older form | CUDA "
          "10.0-12.9\n");
    CHECK_THAT(causes_of(compile_case(gxx, "driver-graph-instantiate-new-form", "cuda-11.8")),
               Contains("| CUDA 12.0 and later"));
    CHECK_THAT(causes_of(compile_case(gxx, "hiprtc-const-option-list", "rocm-6.4")),
               Contains("hiprtcCompileProgram: a parameter's type changed in ROCm 7.0"));
    CHECK_THAT(
        causes_of(compile_case({nvcc, "-x", "cu", "-cuda", "-o", "/dev/null"}, "prefetch-in-macro-body", "cuda-13.0")),
        Contains("cudaMemPrefetchAsync: gained a parameter in CUDA 13.0"));
}

TEST_CASE("a project's own members are traced to their guard when the source is at hand", "[explain]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    std::istringstream log("nvcc -DLOOM_WITH_GRAPHS -c /ci/loom/step.cu\n"
                           "/ci/loom/step.cu(8): error: class \"StepPlan\" has no member \"replay\"\n"
                           "/ci/loom/step.cu(10): error: class \"StepPlan\" has no member \"replays_done\"\n");
    const LogExplanation explanation =
        explain_log(knowledge(), log, std::filesystem::canonical(case_folder("members-behind-derived-macro")),
                    [](ScanOptions options) {
                        options.sdks = {sdk("cuda-12.4")};
                        options.targets = "cuda@11.8,cuda@12.4";
                        options.caching = Caching::off;
                        return scan(options);
                    });
    CHECK_THAT(format_explanation(knowledge(), explanation), Contains("behind a version guard on CUDART_VERSION") &&
                                                                 Contains("works on:  CUDA 12.4") &&
                                                                 !Contains("Likely") && !Contains("\n2. "));
}

TEST_CASE("the exit status of explain says whether a cause was found", "[explain]") {
    const Tree tree{{"bad.log", "nvcc fatal : Unsupported gpu architecture 'compute_30'\n"},
                    {"good.log", "all done\n"}};
    CHECK(tree.gpucompat({"explain", "--log", "bad.log"}).status == 1);
    CHECK(tree.gpucompat({"explain", "--log", "good.log"}).status == 0);
    CHECK(tree.gpucompat({"explain", "--log", "-"}).status == 0);
    CHECK(tree.gpucompat({"explain", "cuInit"}).status == 0);
    for (const char* unreadable : {"none.log", "."}) {
        const ProcessResult result = tree.gpucompat({"explain", "--log", unreadable});
        CHECK(result.status == 2);
        CHECK_THAT(result.err, Contains("name a text file"));
    }
    CHECK(tree.gpucompat({"explain"}).status == 2);
    CHECK(tree.gpucompat({"explain", "cuInit", "--log", "good.log"}).status == 2);
}
