#include "base/syntax/text.h"
#include "support/support.h"
#include "tools/fix/diff.h"

#include <catch2/catch.hpp>

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

using namespace gpucompat;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

const std::string old_call =
    "#include <cuda.h>\n\nint open_gpu(CUcontext *c)\n{\n    return cuCtxCreate(c, 0, 0);\n}\n";
const std::string old_name = "#include <cuda_runtime_api.h>\nint wait(void) { return cudaThreadSynchronize(); }\n";

bool have_toolkits() {
    return test::have(test::sdk("cuda-12.4")) && test::have(test::sdk("cuda-13.0"));
}

ProcessResult run_fix(const test::Tree& tree, std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {"fix", "--sdk", test::sdk("cuda-12.4"), "--sdk", test::sdk("cuda-13.0")});
    return tree.gpucompat(arguments);
}

/// A rule of a project's own that turns cudaThreadSynchronize into `text`.
std::string own_rule(const std::string& text) {
    return R"({"schema": 1, "family": "cuda", "guard": {"macro": "CUDART_VERSION"}, "migrations": [{
      "id": "cuda/cudaThread-functions-removed", "symbols": ["cudaThreadSynchronize"], "reason": "Why.", "source": "Us.",
      "rewrites": [{"edit": "name", "forms": [{"on": "..12.9", "text": "cudaThreadSynchronize"}, {"text": ")" +
           text + R"("}]}]}]})";
}

FixPlan plan_for(const test::Tree& tree, const std::vector<std::string>& names) {
    FixPlan plan;
    plan.root = tree.path();
    for (const std::string& name : names) {
        plan.files.push_back({name, "old", "new"});
    }
    return plan;
}

} // namespace

TEST_CASE("git apply and patch take the diff of any file", "[fix]") {
    const std::string name = GENERATE(as<std::string>(), "src/a.c", "my dir/é b.c", "say \"a\".c");
    const auto [before, after] = GENERATE(table<std::string, std::string>({
        {"a\nb\n", "a\nc\nb\n"},
        {"\xEF\xBB\xBF"
         "a\r\nb\r\n",
         "\xEF\xBB\xBF"
         "c\r\nb\r\n"},
        {"caf\xE9\nb", "caf\xE9\nc"},
    }));
    for (const std::vector<std::string>& tool :
         {std::vector<std::string>{"git", "apply", "fix.patch"}, {"patch", "-p1", "-i", "fix.patch"}}) {
        const test::Tree tree{{name, before}, {"fix.patch", fix::unified_diff({name, before, after})}};
        const ProcessResult result = run_process(tool, tree.path());
        CAPTURE(name, tool, result.out, result.err);
        CHECK(result.status == 0);
        CHECK(tree.read(name) == after);
    }
}

TEST_CASE("writing keeps a file's mode, and a link stays a link", "[fix]") {
    const test::Tree tree{{"a.c", "old"}};
    fs::permissions(tree.path() / "a.c", fs::perms::owner_all);
    fs::create_symlink("a.c", tree.path() / "link.c");
    write_fixes(plan_for(tree, {"link.c"}));
    CHECK(tree.read("a.c") == "new");
    CHECK(fs::is_symlink(tree.path() / "link.c"));
    CHECK(fs::status(tree.path() / "a.c").permissions() == fs::perms::owner_all);
}

TEST_CASE("writing keeps a file's owner and extended attributes", "[fix]") {
    const test::Tree tree{{"a.c", "old"}};
    const fs::path path = tree.path() / "a.c";
    if (::chown(path.c_str(), 1234, 5678) != 0 || ::setxattr(path.c_str(), "user.note", "kept", 4, 0) != 0) {
        test::skip("this user cannot give a file away, or the file system has no extended attributes");
        return;
    }
    write_fixes(plan_for(tree, {"a.c"}));
    struct stat status = {};
    std::string note(4, ' ');
    REQUIRE(::stat(path.c_str(), &status) == 0);
    CHECK((status.st_uid == 1234 && status.st_gid == 5678));
    CHECK(::getxattr(path.c_str(), "user.note", note.data(), note.size()) == 4);
    CHECK(note == "kept");
}

TEST_CASE("a file that cannot be made leaves the ones before it as they were", "[fix]") {
    const test::Tree tree{{"a.c", "old"}};
    FixPlan plan = plan_for(tree, {"a.c"});
    plan.files.push_back({"gone/new.h", "", "new", true});
    CHECK_THROWS_WITH(write_fixes(plan), Contains("gone/new.h") && Contains("No file was changed"));
    CHECK(tree.read("a.c") == "old");
    CHECK(std::distance(fs::directory_iterator(tree.path()), fs::directory_iterator()) == 1);
}

TEST_CASE("files that need the same wrapper can be one unit, or share one header", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const auto advise = [](const std::string& name) {
        return "#include <cuda.h>\nint " + name + "(void) { return cuMemAdvise(0, 1, 1, 0); }\n";
    };
    const test::Tree tree{{"a.c", advise("a")}, {"one/a.c", advise("b")}};
    const bool shares = GENERATE(false, true);
    const ProcessResult result =
        shares ? run_fix(tree, {"--write", "--header", "compat.h"}) : run_fix(tree, {"--write"});
    CHECK(result.status == 0);
    CHECK(contains(result.err, "2 files get the same wrappers") != shares);
    CHECK(contains(tree.read("one/a.c"), "#include \"../compat.h\"") == shares);
    CHECK(contains(tree.read("one/a.c"), "static inline") != shares);
    tree.write("unity.c", "#include \"a.c\"\n#include \"one/a.c\"\n");
    CHECK(run_process({"gcc", "-fsyntax-only", "-isystem", test::sdk("cuda-13.0") / "include", "unity.c"}, tree.path())
              .err.empty());
}

TEST_CASE("a wrapper builds under strict warnings, and inside a C99 inline function", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{{"a.c",
                           "#include <cuda_runtime_api.h>\nint device, location;\n#define bytes 4\n"
                           "inline int warm(void *p)\n{\n    return cudaMemPrefetchAsync(p, bytes, device, 0);\n}\n"
                           "extern int warm(void *p);\n"}};
    CHECK(run_fix(tree, {"--write"}).status == 0);
    for (const char* toolkit : {"cuda-12.4", "cuda-13.0"}) {
        CHECK(run_process({"gcc", "-std=c99", "-pedantic", "-Wall", "-Wshadow", "-Werror", "-c", "-isystem",
                           test::sdk(toolkit) / "include", "a.c"},
                          tree.path())
                  .err.empty());
    }
}

TEST_CASE("a changed function's address is wrapped, whether the pointer's type is written or deduced", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{
        {"a.cpp", "#include <cuda.h>\nint f(CUcontext *c)\n{\n    auto a = cuCtxCreate;\n    a(c, 0, 0);\n"
                  "    decltype(&cuMemAdvise) b = &cuMemAdvise;\n"
                  "    (*b)(0, 1, CU_MEM_ADVISE_SET_ACCESSED_BY, 0);\n"
                  "    CUresult (*d)(CUcontext *, unsigned, CUdevice) = cuCtxCreate;\n"
                  "    return d(c, 0, 0);\n}\n"},
        {"b.cpp", "#include <cuda.h>\nint g(CUcontext *c, void *found)\n{\n    auto a = cuCtxCreate;\n"
                  "    a = (decltype(a))found;\n    return a(c, 0, 0);\n}\n"}};
    const std::string looked_up = tree.read("b.cpp");
    const ProcessResult result = run_fix(tree, {"--write"});
    CAPTURE(result.err, tree.read("a.cpp"));
    CHECK(tree.read("b.cpp") == looked_up);
    for (const char* toolkit : {"cuda-12.4", "cuda-13.0"}) {
        CHECK(run_process({"g++", "-fsyntax-only", "-isystem", test::sdk(toolkit) / "include", "a.cpp"}, tree.path())
                  .err.empty());
    }
}

TEST_CASE("NVTX's header changes on the same releases as its library", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{{"a.c", "#include <nvToolsExt.h>\nint main(void) { return nvtxRangePop(); }\n"},
                          {"Makefile", "a: a.c\n\tnvcc a.c -o a -lnvToolsExt\n"}};
    CHECK(run_fix(tree, {"--write"}).status == 0);
    CHECK_THAT(tree.read("a.c"), Contains("#if CUDART_VERSION >= 12090\n#include <nvtx3/nvToolsExt.h>\n#else\n"));
    CHECK_THAT(tree.read("Makefile"), Contains("12.9),yes)\n\tnvcc a.c -o a -ldl\nelse\n"));
}

TEST_CASE("cuDNN's algorithm query keeps to its workspace limit", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{
        {"a.c", "#include <cudnn.h>\nint pick(size_t limit)\n{\n    cudnnConvolutionFwdAlgo_t chosen;\n"
                "    cudnnGetConvolutionForwardAlgorithm(0, 0, 0, 0, 0,\n"
                "        CUDNN_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT, limit, &chosen);\n    return chosen;\n}\n"}};
    const ProcessResult result = run_fix(tree, {"--write", "--unsafe", "--target", "cudnn@7.6,cudnn@9.2"});
    CAPTURE(result.err);
    CHECK(result.status == 0);
    CHECK_THAT(tree.read("a.c"), Contains("cudnnGetConvolutionForwardAlgorithm_v7(") && Contains("bytes <= limit"));
}

TEST_CASE("nothing is written if one file changed, is read-only or lies outside the root", "[fix]") {
    const test::Tree outside{{"far.c", "old"}};
    const test::Tree tree{{"a.c", "old"}, {"changed.c", "newer"}, {"locked.c", "old"}};
    fs::permissions(tree.path() / "locked.c", fs::perms::owner_read);
    fs::create_symlink(outside.path() / "far.c", tree.path() / "far.c");
    CHECK_THROWS_WITH(write_fixes(plan_for(tree, {"a.c", "changed.c"})), Contains("changed after it was read"));
    CHECK_THROWS_WITH(write_fixes(plan_for(tree, {"a.c", "locked.c"})), Contains("read-only"));
    CHECK_THROWS_WITH(write_fixes(plan_for(tree, {"a.c", "far.c"})), Contains("out of the project's root"));
    CHECK(tree.read("a.c") == "old");
    CHECK(outside.read("far.c") == "old");
}

TEST_CASE("fix prints a patch, --write applies it, and a second run changes nothing", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{{"open.h", replaced(old_call, "int open", "static int open")},
                          {"a.c", "#include \"open.h\"\n"},
                          {"b.cpp", "#include \"open.h\"\n"}};
    const std::string before = tree.read("open.h");
    const ProcessResult printed = run_fix(tree);
    CHECK(printed.status == 1);
    CHECK(tree.read("open.h") == before);
    CHECK_THAT(printed.err, Contains("parsed on CUDA 12.4, 13.0") && Contains("only predicted on CUDA 11.2, 11.8"));

    const ProcessResult written = run_fix(tree, {"--write"});
    CHECK(written.status == 0);
    CHECK(written.out.empty());
    CHECK(printed.out == fix::unified_diff({"open.h", before, tree.read("open.h")}));
    CHECK_THAT(written.err, Contains("1 error fixed in 1 file, 0 left"));
    CHECK(run_fix(tree).out.empty());
}

TEST_CASE("an unsafe rewrite waits for --unsafe, and says what may differ", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{{"a.c", "#include <cuda.h>\nint f(CUgraph g, CUgraphNode *n, size_t *c) { return "
                                  "cuGraphGetEdges(g, n, n + 1, c); }\n"}};
    const ProcessResult refused = run_fix(tree);
    CHECK(refused.out.empty());
    CHECK_THAT(refused.err, Contains("needs --unsafe") && Contains("lossy"));
    CHECK_THAT(run_fix(tree, {"--unsafe"}).err, Contains("fixed, but may differ") && Contains("lossy"));
}

TEST_CASE("a rewrite that breaks a target, or a release that built before, is withheld and the rest are made",
          "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const auto [text, fault] = GENERATE(table<std::string, std::string>({
        {"cudaSetDevice", "on CUDA "},
        {"(void)cudaDevAttrClusterLaunch, cudaDeviceSynchronize", "on CUDA 11.2"},
        {") cudaDeviceSynchronize", "the rewrite "},
    }));
    const test::Tree tree{{"a.c", old_name}, {"b.c", old_call}, {"rules/own.json", own_rule(text)}};
    const ProcessResult result = run_fix(tree, {"--write", "--rules", "rules"});
    CHECK(result.status == 1);
    CHECK_THAT(result.err, Contains("not fixed: cudaThreadSynchronize: ") && Contains(fault));
    CHECK(tree.read("a.c") == old_name);
    CHECK_THAT(tree.read("b.c"), Contains("#if CUDA_VERSION >= 13000"));
}

TEST_CASE("a rewrite inside another's argument is made in the same run", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{
        {"a.c",
         "#include <cuda_runtime_api.h>\nint f(void *p) { return cudaMemAdvise(p, 1, 1, cudaThreadExit()); }\n"}};
    CHECK(run_fix(tree, {"--write"}).status == 0);
    CHECK_THAT(tree.read("a.c"), Contains("compat_cudaMemAdvise(p, 1, 1, cudaDeviceReset())"));
}

TEST_CASE("a wrapper keeps to C89 where the project does", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{{"a.c", "#include <cuda.h>\nint f(void) { return cuMemAdvise(0, 1, 1, 0); }\n"}};
    CHECK(run_fix(tree, {"--write", "--", "-std=c89"}).status == 0);
    CHECK(run_process({"gcc", "-std=c89", "-pedantic-errors", "-fsyntax-only", "-isystem",
                       test::sdk("cuda-13.0") / "include", "a.c"},
                      tree.path())
              .status == 0);
}

TEST_CASE("what the project ignores, or keeps outside its root, is left alone", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree outside{{"far.h", old_call}};
    const std::string ignored = replaced(old_name, "}", "} // gpucompat: ignore[cuda/*]");
    const test::Tree tree{{"a.c", ignored}, {"b.c", "#include \"far.h\"\n"}};
    fs::create_symlink(outside.path() / "far.h", tree.path() / "far.h");
    CHECK(run_fix(tree, {"--write"}).status == 1);
    CHECK(tree.read("a.c") == ignored);
    CHECK(outside.read("far.h") == old_call);
}

TEST_CASE("a write that runs out of room leaves the file whole", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const std::string text = old_name + "/*" + std::string(std::size_t{1} << 20U, ' ') + "*/\n";
    const test::Tree tree{{"a.c", text}};
    const ProcessResult result = run_process(
        {"sh", "-c", R"(trap '' XFSZ; ulimit -f 1000; exec "$0" fix --write --no-cache --no-guards --sdk "$1")",
         test::build_directory() / "gpucompat", test::sdk("cuda-13.0")},
        tree.path());
    CHECK(result.status == 2);
    CHECK_THAT(result.err, Contains("cannot write") && Contains("No file was changed"));
    CHECK(tree.read("a.c") == text);
    CHECK(std::distance(fs::directory_iterator(tree.path()), fs::directory_iterator()) == 1);
}

TEST_CASE("a target that is too old for a call does not keep it from being fixed for newer ones", "[fix]") {
    if (!have_toolkits()) {
        return;
    }
    const test::Tree tree{{"a.c",
                           "#include <cuda_runtime_api.h>\nint f(enum cudaStreamCaptureStatus *s, cudaGraph_t *g)\n{\n"
                           "    return cudaStreamGetCaptureInfo_v2(0, s, 0, g, 0, 0);\n}\n"}};
    const std::vector<std::string> options = {"--write", "--target", "cuda@11.2,cuda@12.4,cuda@13.0"};
    const ProcessResult result = run_fix(tree, options);
    CHECK(result.status == 1);
    CHECK_THAT(result.err,
               Contains("up to CUDA 11.2 nothing can replace it") && Contains("1 error fixed in 1 file, 1 left"));
    for (const char* toolkit : {"cuda-12.4", "cuda-13.0"}) {
        CHECK(run_process({"gcc", "-fsyntax-only", "-Werror", "-isystem", test::sdk(toolkit) / "include", "a.c"},
                          tree.path())
                  .status == 0);
    }
    const std::string once = tree.read("a.c");
    run_fix(tree, options);
    CHECK(tree.read("a.c") == once);
}
