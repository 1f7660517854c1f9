#include "base/syntax/text.h"
#include "knowledge/rules/compilers.h"
#include "knowledge/rules/differences.h"
#include "knowledge/rules/rules.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

Report scan_library_sample(const std::string& file, const std::string& toolkit, const std::string& targets) {
    const Tree tree{{file, read_file(source_directory() / "tests/samples/libraries" / file)}};
    return scan(options_for(tree, {toolkit}, targets));
}

std::set<unsigned> warned_lines(const Report& report) {
    std::set<unsigned> lines;
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::warning) {
            lines.insert(finding.place.line);
        }
    }
    return lines;
}

} // namespace

TEST_CASE("a library's change is found with one toolkit at hand") {
    const auto [file, toolkit, builds, fails,
                symbol] = GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
        {"npp-stream-context.cpp", "cuda-12.4", "cuda@12.8", "cuda@13.0", "nppGetStreamContext"},
        {"lt-matmul-two-arguments.cpp", "cuda-12.4", "cuda@10.2", "cuda@11.2", "cublasLtMatmulDescCreate"},
        {"cudnn-forward-algorithm.cu", "cuda-12.4", "cudnn@7.6", "cudnn@8.9", "cudnnGetConvolutionForwardAlgorithm"},
        {"wavefront-macro.hip", "rocm-6.4", "rocm@7.1", "rocm@7.2", "__AMDGCN_WAVEFRONT_SIZE"},
    }));
    if (!have(sdk(toolkit))) {
        return;
    }
    INFO(file);
    const Report report = scan_library_sample(file, toolkit, builds + ',' + fails);
    CHECK(status_on(report, builds) == Status::ok);
    CHECK_THAT(errors_on(report, fails).at(0), Catch::EndsWith(symbol));
    // The cuDNN sample also names an enumerator that went with the function.
    CHECK(errors_on(report, fails).size() == (fails.starts_with("cudnn") ? 2 : 1));
}

TEST_CASE("a version that is compared or divided in the old numbering gets a warning") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Report report = scan_library_sample("cudnn-old-numbering.cpp", "cuda-12.4", "cudnn@8.9,cudnn@9.10");
    CHECK(status_on(report, "cudnn@9.10") == Status::ok);
    CHECK(warned_lines(report) == std::set<unsigned>{4, 11, 18, 20});

    const Tree tree{{"a.cpp", R"(#include <nccl.h>
int major() { int v; ncclGetVersion(&v); return v / 1000; }
#if NCCL_VERSION_CODE >= 2700 && NCCL_VERSION_CODE < 2900
#endif
bool old() { return NCCL_VERSION_CODE < 2800; }
)"},
                    {"b.cpp", R"(#include <cudnn.h>

#if CUDNN_VERSION >= 9000 || CUDNN_VERSION < 8900 || CUDNN_VERSION >= 90300
#endif
int major() { size_t v = cudnnGetVersion(); return v >= 90000 ? v / 10000 : v / 1000; }
)"}};
    CHECK(warned_lines(scan(options_for(tree, {"cuda-12.4"}, "nccl@2.27,cudnn@9.10"))) == std::set<unsigned>{2});
}

TEST_CASE("an AMD architecture fails on the releases whose compiler lacks it") {
    if (!have(sdk("rocm-6.4"))) {
        return;
    }
    const Tree tree{{"a.hip", "#include <hip/hip_runtime.h>\n__global__ void k() {}\n"}};
    write_database(tree, {"a.hip"}, {"--offload-arch=gfx950:xnack+", "--offload-arch=gfx940"});
    const Report report = scan(options_for(tree, {"rocm-6.4"}, "rocm@5.7,rocm@6.4,rocm@7.2"));
    REQUIRE(errors_on(report, "rocm@5.7").size() == 1);
    CHECK_THAT(errors_on(report, "rocm@5.7")[0], Catch::Contains("gfx950"));
    CHECK(status_on(report, "rocm@6.4") == Status::ok);
    CHECK_THAT(errors_on(report, "rocm@7.2").at(0), Catch::EndsWith("gfx940"));
}

TEST_CASE("a parse has the macros by which the real nvcc tells what it can do") {
    const std::string name = GENERATE("cuda-11.8", "cuda-12.4", "cuda-13.0");
    if (!have(sdk(name) / "bin/nvcc")) {
        return;
    }
    const Tree tree{{"a.cu", ""}};
    const ProcessResult run =
        run_process({sdk(name) / "bin/nvcc", "--dryrun", "-arch=sm_80", "-c", "a.cu"}, tree.path());
    const auto name_in = [](std::string_view definition) {
        return std::string(definition.substr(0, definition.find('=')));
    };
    std::set<std::string> real;
    const std::string commands = run.out + run.err;
    for (const std::string_view line : split(commands, '\n')) {
        for (const std::string_view word : split(contains(line, " -E ") ? line : "", ' ')) {
            // That one only chooses how nvcc's own stubs launch a kernel.
            if (word.starts_with("-D") && word != "-D__NV_LEGACY_LAUNCH") {
                real.insert(name_in(word.substr(2)));
            }
        }
    }
    std::set<std::string> modelled;
    std::ranges::transform(compiler_macros({*parse_release(replaced(name, "-", "@")), true, "sm_80"}),
                           std::inserter(modelled, modelled.end()), name_in);
    CHECK(modelled == real);
}

TEST_CASE("a macro that the compiler deprecates gets a warning on those releases") {
    if (!have(sdk("rocm-6.4"))) {
        return;
    }
    CHECK(warned_lines(scan_library_sample("wavefront-macro.hip", "rocm-6.4", "rocm@7.0")) == std::set<unsigned>{3});
    CHECK(warned_lines(scan_library_sample("wavefront-macro.hip", "rocm-6.4", "rocm@6.4")).empty());
}

TEST_CASE("a member in code that does not parse is a large library's only if its record is named") {
    const std::string type = GENERATE("OVERLAPPED", "cuEventRecordWithFlags_ptsz_params");
    const Rules rules;
    ApiDifferences differences(rules.history, rules.catalog, rules.catalog.parse_targets("cuda@11.8,cuda@13.0"));
    const SourceFile file("a.c", "void f(" + type + "* o) { o->hEvent = 0; }\n");
    differences.note_records(file);
    CHECK(differences.names_at(file, file.token_at(file.text().find("hEvent"))).empty() == (type == "OVERLAPPED"));
}

TEST_CASE("an added overload is a difference, unless it takes a pointer to another type") {
    const Rules rules;
    ApiDifferences rocm(rules.history, rules.catalog, rules.catalog.parse_targets("rocm@5.7,rocm@7.2"));
    CHECK(rocm.changes_form("__shfl_xor", 2));
    ApiDifferences cuda(rules.history, rules.catalog, rules.catalog.parse_targets("cuda@11.8,cuda@13.0"));
    CHECK_FALSE(cuda.changes_form("atomicAdd", 2));
}

TEST_CASE("a header that only the GPU's compiler may take is not ok in a host file") {
    const auto [file, header, standard, target, is_ok] =
        GENERATE(table<std::string, std::string, std::string, std::string, bool>({
            {"a.cpp", "hip_ext.h", "17", "rocm@6.4", false},
            {"a.cpp", "hip_ext.h", "20", "rocm@6.4", true},
            {"a.hip", "hip_ext.h", "17", "rocm@6.4", true},
            {"a.cpp", "device_functions.h", "17", "rocm@7.2", false},
            {"a.cpp", "hip_bf16.h", "17", "rocm@5.7", false},
            {"a.cpp", "hip_fp16.h", "17", "rocm@7.2", true},
        }));
    if (!have(sdk("rocm-6.4"))) {
        return;
    }
    CAPTURE(file, header, standard, target);
    const Tree tree{{file, "#include <hip/" + header + ">\n"}};
    write_database(tree, {file}, {"-D__HIP_PLATFORM_AMD__", "-std=c++" + standard});
    const Report report = scan(options_for(tree, {"rocm-6.4"}, target));
    CHECK(report.findings.empty());
    CHECK(report.unchecked.empty() == is_ok);
}
