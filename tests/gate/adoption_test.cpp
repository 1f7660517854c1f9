#include "base/io/json.h"
#include "base/model/report_json.h"
#include "base/syntax/text.h"
#include "gate/checkout.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;
namespace fs = std::filesystem;

TEST_CASE("a team starts from init, widens the targets and accepts what breaks", "[adoption]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"a.c", breaks_on_13}};
    REQUIRE(tree.run({"init", "--target", "cuda@12.4..13.0"}).status == 0);
    const Json settings = parse_json(tree.read(".gpucompat.json"), "settings");
    CHECK_NOTHROW(validate_json(settings, "settings", "settings"));
    CHECK(settings.at("targets") == Json{"cuda@12.4..12.9"});
    CHECK_THAT(tree.run({"init"}).err, Contains("exists already"));

    tree.write(".gpucompat.json", R"({"targets": "cuda@12.4,cuda@13.0"})");
    CHECK(tree.run({"scan"}).status == 1);
    CHECK(tree.run({"scan", "--target", "cuda@12.4"}).status == 0);
    CHECK(tree.run({"scan", "--target", "cuda@12.4", "--fail-on", "warning"}).status == 1);
    CHECK(tree.run({"scan", "--baseline", "missing.json"}).status == 2);
    CHECK(tree.run({"scan", "--baseline", "a.c", "--update-baseline"}).status == 2);
    CHECK(tree.read("a.c") == breaks_on_13);
    CHECK(tree.run({"scan", "--update-baseline"}).status == 0);
    CHECK_NOTHROW(validate_json(read_json(tree.path() / ".gpucompat-baseline.json"), "baseline", "baseline"));

    tree.write("a.c", "\n\n" + std::string(breaks_on_13));
    CHECK(tree.run({"scan"}).status == 0);
    tree.write("a.c", std::string(breaks_on_13) + "void stop(void) { cudaThreadExit(); }\n");
    const ProcessResult result = tree.run({"scan"});
    CHECK(result.status == 1);
    CHECK_THAT(result.out, Contains("a.c:3:19: error") && !Contains("a.c:2:25"));
}

TEST_CASE("a project with no GPU code is not ok", "[adoption]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"a.c", "int a;\n"}};
    CHECK(tree.run({"scan"}).status == 3);
    CHECK(tree.run({"scan", "--allow-incomplete"}).status == 0);
    CHECK(tree.run({"init", "--target", "cuda@12.4"}).status == 3);
    CHECK_FALSE(fs::exists(tree.path() / ".gpucompat.json"));
}

TEST_CASE("--changed-since follows a change through headers", "[adoption]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"old.c", breaks_on_13},
                        {"switch.h", "#define OLD_WAY 0\n"},
                        {"user.c", "#include \"switch.h\"\n#include <cuda_runtime_api.h>\n"
                                   "#if OLD_WAY\nvoid stop(void) { cudaThreadExit(); }\n#endif\n"}};
    REQUIRE(tree.shell("git init -q && git add . && git commit -qm first").status == 0);
    const std::vector<std::string> scan = {"scan", "--target", "cuda@13.0", "--changed-since", "HEAD"};
    const ProcessResult unchanged = tree.run(scan);
    CHECK(unchanged.status == 0);
    CHECK_THAT(unchanged.out, Contains("no error in the selected files on 13.0"));
    CHECK(tree.run({"scan", "--affected"}).status == 2);
    tree.write("switch.h", "#define OLD_WAY 1 /* now */\n");
    CHECK_THAT(tree.run(scan).out, Contains("user.c:4:19: error") && !Contains("old.c"));
}

TEST_CASE("merged shards give the report of the whole scan, in every format", "[adoption]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    // Only b.c uses the comment in shared.h, and nothing uses the one in d.c.
    const Checkout tree{{".gpucompat.json", R"({"targets": "cuda@12.4,cuda@13.0"})"},
                        {"shared.h",
                         "#include <cuda_runtime_api.h>\n"
                         "#ifdef B\nstatic void stop(void) { cudaThreadExit(); } // gpucompat: ignore[*]\n#endif\n"
                         "static int everywhere(void) { return cudaThreadSynchronize(); }\n"},
                        {"a.c", breaks_on_13}};
    REQUIRE(tree.run({"scan", "a.c", "--update-baseline"}).status == 0);
    tree.write("b.c", "#define B\n#include \"shared.h\"\n");
    tree.write("c.c", "#include \"shared.h\"\n");
    tree.write("d.c", "#include \"shared.h\"\nint d; // gpucompat: ignore[*]\n");
    const std::vector<std::string> formats = {"json", "sarif", "github", "gitlab", "junit", "markdown", "html"};
    std::vector<std::string> whole = {"scan"};
    std::vector<std::string> merge = {"merge"};
    for (const std::string shard : {"3", "1", "2"}) {
        tree.write(shard + ".json", tree.run({"scan", "--shard", shard + "/3", "--format", "json"}).out);
        merge.push_back(shard + ".json");
    }
    for (const std::string& format : formats) {
        whole.push_back("--output=" + format + "=whole." + format);
        merge.push_back("--output=" + format + "=merged." + format);
    }
    const ProcessResult merged = tree.run(merge);
    CHECK(merged.status == 1);
    CHECK(merged.out == tree.run(whole).out);
    CHECK_THAT(merged.out, Contains("d.c:2:11: warning") && !Contains("shared.h:3") && Contains("in the baseline"));
    for (const std::string& format : formats) {
        CHECK(tree.read("merged." + format) == tree.read("whole." + format));
    }
    CHECK_NOTHROW(validate_json(read_json(tree.path() / "whole.json"), "report", "report"));
}

TEST_CASE("flags in the settings make a scan write nothing", "[adoption]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"a.c", breaks_on_13},
                        {".gpucompat.json", R"({"flags": ["-MD", "-MF", "deps", "-o", "out", "-Wp,-MD,deps", "-MJ",
        "db", "-Xclang", "-dependency-file", "-Xclang", "deps", "--serialize-diagnostics", "log", "-save-temps",
        "-ftime-trace=trace", "-fmodules", "-fmodules-cache-path=modules", "-fplugin=./none.so"]})"}};
    const ProcessResult result = tree.run({"scan"});
    CHECK(result.status == 0);
    CHECK(std::distance(fs::directory_iterator(tree.path()), {}) == 2);
}

TEST_CASE("an escape in the settings stays text in the message about them", "[adoption]") {
    const Checkout tree{{"a.c", breaks_on_13}, {".gpucompat.json", R"({"targets": "\u001b[2J"})"}};
    CHECK_THAT(tree.run({"scan"}).err, Contains("\\x1b[2J") && !Contains("\x1b"));
}

TEST_CASE("with no toolkit and no target, the current releases of the families in use are judged", "[adoption]") {
    const Checkout tree{
        {"a.c", "#include <hip/hip_runtime_api.h>\nint wait(void) { return hipDeviceSynchronize(); }\n"}};
    if (tree.run({"sdk", "list"}).out.find("rocm@") != std::string::npos) {
        skip("this machine has a ROCm toolkit");
        return;
    }
    const ProcessResult result = tree.run({"scan", "--format", "json"});
    CHECK(result.status == 0);
    CHECK_THAT(result.err, Contains("no toolkit was found, so the current releases are judged (ROCm"));
    const Report report = report_from_json(Json::parse(result.out));
    REQUIRE(report.targets.size() == 2);
    CHECK(report.targets[0].release.major < report.targets[1].release.major);
    CHECK(report.targets[1].release.family == Family::rocm);
}

TEST_CASE("init writes the manual's workflow, and replaces nothing", "[adoption]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"a.c", breaks_on_13}};
    CHECK_THAT(tree.run({"init", "--workflow", "a/b@c\n  run: x"}).err, Contains("as OWNER/gpucompat@REVISION"));
    CHECK(tree.run({"init", "--target", "cuda@13.0", "--workflow", "a/b@v1"}).status == 1);
    CHECK_FALSE(fs::exists(tree.path() / ".github"));
    CHECK_THAT(tree.run({"init", "--target", "cuda@12.4,cuda@13.0"}).out,
               Contains("CUDA 13.0 breaks, first at a.c:2: cudaThreadSynchronize"));
    const std::string settings = tree.read(".gpucompat.json");
    REQUIRE(tree.run({"init", "--workflow", "a/b@v1"}).status == 0);
    CHECK(tree.read(".gpucompat.json") == settings);
    const std::string workflow = tree.read(".github/workflows/gpucompat.yml");
    CHECK_THAT(replaced(read_file(source_directory() / "docs/ci.md"), "OWNER/gpucompat@REVISION", "a/b@v1"),
               Contains(workflow));
    CHECK_THAT(tree.run({"init", "--workflow", "a/b@v2"}).err, Contains("gpucompat.yml exists already"));
}

TEST_CASE("a survey scans each folder with its own settings, and reads saved reports", "[adoption]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"one/a.c", breaks_on_13},
                        {"two/b.c", breaks_on_13},
                        {"two/old/c.c", breaks_on_13},
                        {"two/.gpucompat.json", R"({"exclude": ["/old"]})"},
                        {"bad.json", "{}"}};
    const ProcessResult folders = tree.run({"survey", "one", "two", "--target", "cuda@12.4,cuda@13.0,rocm@6.4"});
    CHECK(folders.status == 1);
    CHECK_THAT(folders.out, Contains("cudaThreadSynchronize: 2 projects, on CUDA 13.0") && Contains("two: b.c:2\n") &&
                                !Contains("ROCm"));
    const ProcessResult saved = tree.shell(R"(for each in one two; do
            (cd $each; gpucompat scan --target cuda@12.4,cuda@13.0 --update-baseline --format json) >$each.json
        done
        gpucompat survey one.json two.json --output html=survey.html)");
    CHECK(saved.status == 1);
    CHECK(saved.out == folders.out);
    CHECK_THAT(tree.read("survey.html"), Contains("Shared causes"));
    const ProcessResult partly = tree.run({"survey", "bad.json", "one.json"});
    CHECK(partly.status == 2);
    CHECK_THAT(partly.out, Contains("Not scanned\n  bad.json") && Contains("cudaThreadSynchronize"));
    CHECK_THAT(tree.run({"survey", "one", "./one"}).err, Contains("given twice"));
    CHECK_THAT(tree.run({"merge", "one.json", "two.json"}).err, Contains("gpucompat survey"));
}
