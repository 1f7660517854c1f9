// Releases share a parse only where that changes no report.
#include "base/io/json.h"
#include "base/model/report_json.h"
#include "predict/uses.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

Report checked_against_plain(const Tree& tree, const std::string& targets) {
    ScanOptions options = options_for(tree, {"cuda-12.4"}, targets);
    Report shared = scan(options);
    options.caching = Caching::off;
    CHECK(json_text(to_json(shared)) == json_text(to_json(scan(options))));
    return shared;
}

} // namespace

TEST_CASE("a file that uses one changed declaration gets each release's own verdict") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Rules rules;
    std::vector<std::string> uses;
    for (const Change& change : rules.history.diff(*parse_release("cuda@11.2"), *parse_release("cuda@13.2"))) {
        for (const std::vector<Declaration>* forms : {&change.before, &change.after}) {
            for (const Declaration& form : *forms) {
                const bool is_core =
                    form.header == "cuda.h" || form.header == "cuda_runtime_api.h" || form.header == "driver_types.h";
                // Most changes are additions, which all come to the same.
                if (is_core && !change.before.empty() && !use_of(form, 0).empty()) {
                    uses.push_back(use_of(form, 0));
                }
            }
        }
    }
    std::mt19937 random(Catch::rngSeed());
    std::ranges::shuffle(uses, random);
    const Tree tree;
    std::vector<std::string> files;
    for (std::size_t i = 0; i < 24; ++i) {
        tree.write(files.emplace_back(fmt::format("use{}.cpp", i)),
                   "#include <cuda.h>\n#include <cuda_runtime_api.h>\ntemplate <class T> T any();\n" + uses.at(i));
    }
    write_database(tree, files);
    const Report report =
        checked_against_plain(tree, "cuda@11.1..11.3,cuda@11.8..12.0,cuda@12.3..12.5,cuda@12.9..13.0");
    CHECK(status_on(report, "cuda@13.0") == Status::broken);
}

TEST_CASE("what sharing overlooks by default counts for code that can tell") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::map<std::string, std::string> sources = {
        {"link_name.c", "#include <cuda_runtime_api.h>\nvoid* f = (void*)cudaGetDeviceProperties_v2;\n"},
        {"pasted.c",
         "#include <cuda_runtime_api.h>\n#define NEW(f) f##_v2\nvoid* f = (void*)NEW(cudaGetDeviceProperties);\n"},
        {"tested.c",
         "#include <cuda_runtime_api.h>\n#ifndef cudaGetDeviceProperties\nint n = CU_NO_SUCH_THING;\n#endif\n"},
        {"typedef.c", "#include <cuda.h>\nCUdevice_v1 device;\n"},
        {"value.c", "#include <cuda_runtime_api.h>\n_Static_assert(1 == cudaErrorInvalidValue, \"\");\n"},
        {"member.c", "#include <cuda_runtime_api.h>\nint f(struct cudaDeviceProp* p) { int clockRate = p->clockRate; "
                     "return clockRate; }\n"},
        {"side.cu", "__global__ void k(int* v) { *v = cudaDeviceSynchronize(); }\n"},
        {"default.cu", "void f(void** p) { cudaMallocManaged(p, 1); }\n"
                       "__global__ void k(void** p) { cudaMallocManaged(p, 1, 1); }\n"},
        {"redefined.c", "#define cudaDeviceProp cudaDeviceProp\n#define clockRate 1\n#include <cuda_runtime_api.h>\n"},
        {"size.cpp",
         "#include <cuda_runtime_api.h>\nstruct Own { cudaDeviceProp p; };\nstatic_assert(sizeof(Own) == 1032);\n"},
        {"size_in_class.cpp", "#include <cuda_runtime_api.h>\ntemplate <class T> struct A { static_assert(sizeof(T) == "
                              "1032); };\nA<cudaDeviceProp> a;\n"},
        {"version.cpp", "#include <cuda.h>\n#define OURS CUDA_VERSION\nchar a[OURS - 12000];\n"},
        {"utility.cpp", "#include <cuda_runtime.h>\nint f(int n) { return std::move(n); }\n"},
    };
    const Tree tree;
    std::vector<std::string> files;
    for (const auto& [name, text] : sources) {
        tree.write(files.emplace_back(name), text);
    }
    write_database(tree, files);
    const Report report = checked_against_plain(tree, "cuda@10.0,cuda@11.2,cuda@11.8,cuda@12.4,cuda@12.6,cuda@13.0");
    CHECK(std::ranges::any_of(report.findings, [](const Finding& finding) {
        return finding.place.file == "redefined.c" && finding.symbol == "clockRate" &&
               finding.targets.contains(*parse_release("cuda@12.4"));
    }));
    for (const char* name : {"link_name.c", "pasted.c", "typedef.c", "member.c", "side.cu"}) {
        INFO(name);
        CHECK(std::ranges::any_of(report.findings, [&](const Finding& finding) {
            return finding.place.file == name && finding.targets.size() < report.targets.size();
        }));
    }
}

TEST_CASE("a version macro counts when a header that the command forces in brings it") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"first.h", "#include <cuda.h>\n#define OURS CUDA_VERSION\n"},
                    {"a.c", "#if OURS < 13000\n#else\nint f(void) { return not_declared; }\n#endif\n"}};
    write_database(tree, {"a.c"}, {"-include", "first.h"});
    ScanOptions options = options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@13.0");
    options.caching = Caching::on;
    const Report report = scan(options);
    CHECK(status_on(report, "cuda@12.4") == Status::ok);
    CHECK(status_on(report, "cuda@13.0") == Status::broken);
}

TEST_CASE("a file that has the SDK only through an #include of a macro is checked") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"gpu.h", "#include <cuda_runtime.h>\n"},
                    {"a.c", "#define H <cuda_runtime.h>\n#include H\ndouble4_32a a;\n"},
                    {"b.c", "#define H \"gpu.h\"\n#include H\ndouble4_32a b;\n"},
                    {"c.c", "#include BY_COMMAND\ndouble4_32a c;\n"}};
    write_database(tree, {"a.c", "b.c", "c.c"}, {"-DBY_COMMAND=<vector_types.h>"});
    CHECK(errors_on(scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4")), "cuda@12.4") ==
          std::vector<std::string>{"a.c:3:1 double4_32a", "b.c:3:1 double4_32a", "c.c:2:1 double4_32a"});
}
