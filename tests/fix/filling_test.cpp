#include "base/syntax/text.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;
using Catch::Contains;

namespace {

/// A function's body, in which `FILL` and `READ` stand for the call and the read, and the device that the read gets:
/// nothing where it must be looked up from the struct.
using Rows = std::vector<std::pair<std::string, std::string>>;

const std::string declarations = R"(#include <assert.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#define CHECK(call) do { cudaError_t e = (call); if (e) { puts(cudaGetErrorString(e)); exit(1); } } while (0)
#define STEP d++
#define NEXT STEP
#define TWICE(x) x; ++*where; x
#ifdef TRACE
#define NOTE d = 0
#define CHOSEN 1
#else
#define NOTE
#define CHOSEN 2
#endif
#define FIRST 0
struct State { int id; };
int global, ready, *where;
void work(void), keep(void *), use(int, int), print(const char *, int);
int pick(void);
)";

const Rows in_both_languages = {
    {"int d = 0; FILL; work(); printf(\"%d\", d); CHECK(cudaSetDevice(d)); print(p.name, d + 1); READ;", "d"},
    {"int d; cudaGetDevice(&d); CHECK(FILL); if (p.major > 7) { return; } READ; d++;", "d"},
    {"for (int d = 0; d < 4; ++d) { FILL; work(); printf(\"%d %d\", d, p.computeMode); READ; }", "d"},
    {"int d = 0; if (FILL == cudaSuccess && ready) { READ; }", "d"},
    {"const int d = pick(); FILL; keep((void *)&d); READ;", "d"},
    {"int ids[2] = {0, 1}, i = pick(); cudaGetDeviceProperties(&p, ids[i]); work(); READ;", "ids[i]"},
    {"CHECK(cudaGetDeviceProperties(&p, global)); printf(\"%s\", p.name); READ;", "global"},
    {"cudaGetDeviceProperties(&p, state->id); int n = 1; n++; READ;", "state->id"},
    {"cudaGetDeviceProperties(&p, FIRST); work(); READ;", "FIRST"},
    {"int d = 0; FILL;\n#ifdef TRACE\nputs(p.name);\n#endif\nREAD;", "d"},
    {"READ;", ""},
    {"int d = 0; FILL; d++; READ;", ""},
    {"int d = 0; FILL; cudaGetDevice(&d); READ;", ""},
    {"int d = 0; FILL; NEXT; READ;", ""},
    {"int d = 0; FILL; NOTE; READ;", ""},
    {"int d = 0; FILL;\n#ifdef TRACE\nd = 1;\n#endif\nREAD;", ""},
    {"int d = 0;\n#ifndef TRACE\nFILL;\n#endif\nREAD;", ""},
    {"int d = 0; FILL; { int d = 1; READ; }", ""},
    {"int d = 1; { int d = 0; FILL; } READ;", ""},
    {"int d = 0; int *q = &d; FILL; *q = 1; READ;", ""},
    {"int d = 0; FILL; while (ready) { READ; d = 1; }", ""},
    {"int d; for (d = 0; d < 4; ++d) FILL; READ;", ""},
    {"int d = 0; ready && FILL; READ;", ""},
    {"int d = 0; if (ready) goto late; FILL; late: READ;", ""},
    {"int d = 0; if (ready) FILL; else cudaGetDeviceProperties(&p, 1); READ;", ""},
    {"int d = 0; assert(FILL == cudaSuccess); READ;", ""},
    {"int d = 0; use(FILL, d++); READ;", ""},
    {"int d = 0; FILL; keep(&p); READ;", ""},
    {"int d = 0; keep(&p); FILL; work(); READ;", ""},
    {"int d = 0; struct cudaDeviceProp q; FILL; p = q; READ;", ""},
    {"int d = 0; FILL; p.clockRate = 1; READ;", ""},
    {"static int d; FILL; work(); READ;", ""},
    {"int ids[2] = {0, 1}; int *q = ids + 1; cudaGetDeviceProperties(&p, ids[1]); *q = 0; READ;", ""},
    {"cudaGetDeviceProperties(&p, global); work(); READ;", ""},
    {"cudaGetDeviceProperties(&p, global); TWICE(READ);", ""},
    {"cudaGetDeviceProperties(&p, state->id); *where = 1; READ;", ""},
    {"cudaGetDeviceProperties(&p, pick()); READ;", ""},
    {"cudaGetDeviceProperties(&p, p.pciBusID); READ;", ""},
    {"cudaGetDeviceProperties(&p, CHOSEN); READ;", ""},
};

const Rows in_cxx = {
    {"int d = 0; FILL; std::cout << d << p.computeMode / 2 << d; READ;", "d"},
    {"std::vector<int> ids(2); cudaGetDeviceProperties(&p, ids[1]); std::cout << p.name; READ;", "ids[1]"},
    {"[] { cudaDeviceProp p; int d = 0; FILL; work(); READ; }();", "d"},
    {"int d = 0; FILL; [&] { READ; }();", ""},
    {"int d = 0; FILL; std::cin >> d; READ;", ""},
    {"int d = 0; int &r = d; FILL; r++; READ;", ""},
    {"int &d = *where; FILL; work(); READ;", ""},
    {"int d = 0; auto next = [&] { ++d; }; FILL; next(); READ;", ""},
    {"int d = 0; static const cudaError_t once = FILL; READ;", ""},
    {"int d = 0; try { work(); FILL; } catch (...) {} READ;", ""},
    {"{ Scope scope; cudaGetDeviceProperties(&p, global); } READ;", ""},
};

void check_rows(const std::string& name, std::string text, const Rows& rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::string body = replaced(replaced(rows[i].first, "FILL", "cudaGetDeviceProperties(&p, d)"), "READ",
                                          fmt::format("use({}, p.clockRate)", i));
        text += fmt::format("void f{}(struct State *state)\n{{\nstruct cudaDeviceProp p;\n{}\n}}\n", i, body);
    }
    const test::Tree tree{{name, text}};
    const ProcessResult result = tree.gpucompat({"fix", "--unsafe", "--write", "--sdk", test::sdk("cuda-13.0")});
    const std::string patched = tree.read(name);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::string read = patched.substr(patched.find(fmt::format("use({}, ", i)), 60);
        CAPTURE(name, rows[i].first);
        CHECK_THAT(read.substr(0, read.find(')') + 1),
                   Contains(fmt::format("({})", rows[i].second.empty() ? "&p" : rows[i].second)));
    }
    CHECK_THAT(result.err, Contains("looked up by the PCI address"));
}

} // namespace

TEST_CASE("the device's number is used only where nothing can have changed it or the struct", "[fix]") {
    if (!test::have(test::sdk("cuda-13.0"))) {
        return;
    }
    check_rows("a.c", declarations, in_both_languages);
    Rows rows = in_both_languages;
    rows.insert(rows.end(), in_cxx.begin(), in_cxx.end());
    check_rows("a.cpp", "#include <iostream>\n#include <vector>\nstruct Scope { ~Scope(); };\n" + declarations, rows);
}

TEST_CASE("a header's read is safe only if each source that includes it shows that", "[fix]") {
    if (!test::have(test::sdk("cuda-13.0"))) {
        return;
    }
    const std::string source = "#include <cuda_runtime_api.h>\nvoid touch(TYPE);\n#include \"rate.h\"\n";
    const test::Tree tree{{"rate.h",
                           "static int rate(int d)\n{\n    cudaDeviceProp p;\n"
                           "    cudaGetDeviceProperties(&p, d);\n    touch(d);\n    return p.clockRate;\n}\n"},
                          {"a.cpp", replaced(source, "TYPE", "int")}};
    const std::vector<std::string> command = {"fix", "--sdk", test::sdk("cuda-13.0")};
    CHECK_THAT(tree.gpucompat(command).out, Contains("clockRate(d);"));
    tree.write("b.cpp", replaced(source, "TYPE", "int &"));
    CHECK_THAT(tree.gpucompat(command).err, Contains("it needs --unsafe"));
}
