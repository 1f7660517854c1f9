#include "base/syntax/text.h"
#include "machine/sdk/toolkit.h"
#include "predict/uses.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

std::set<unsigned> lines_that_gcc_rejects(const Tree& tree, const std::string& toolkit) {
    const ProcessResult run =
        run_process({"g++", "-fsyntax-only", "-w", "-fmax-errors=0", "-fno-diagnostics-show-caret",
                     "-ftrack-macro-expansion=0", "--param=cxx-max-namespaces-for-diagnostic-help=0",
                     "-D__HIP_PLATFORM_AMD__", "-isystem", sdk(toolkit) / "include", "uses.cpp"},
                    tree.path());
    std::set<unsigned> lines;
    for (const std::string_view line : split(run.err, '\n')) {
        if (line.starts_with("uses.cpp:") && contains(line, " error: ") && !contains(line, "any()")) {
            lines.insert(static_cast<unsigned>(std::stoul(std::string(line.substr(9)))));
        }
    }
    return lines;
}

/// Predicts `target` from `base` for a file that uses both forms of all that differs between them in `headers`.
/// It adds those of the `libraries` that the target has, each with a bounded number of uses.
void check_against_gcc(const std::string& base, const std::string& target, std::vector<std::string> headers,
                       const std::set<std::string>& components, const std::set<std::string>& libraries) {
    constexpr std::size_t most_uses_of_library = 200;
    if (!have(sdk(base)) || !have(sdk(target))) {
        return;
    }
    const Rules rules;
    const std::string id = replaced(target, "-", "@");
    const Toolkit toolkit = identify_toolkits(sdk(target)).front();
    std::map<std::string, std::size_t> library_uses;
    for (const Component& component : layout_of(toolkit.release.family).components) {
        if (libraries.contains(component.name) && has_header(toolkit, component.marker)) {
            headers.push_back(component.marker);
            library_uses[component.name] = 0;
        }
    }
    std::string source =
        fmt::format("#include <{}>\ntemplate <class T> T any();\n", fmt::join(headers, ">\n#include <"));
    std::size_t count = 0;
    for (const Change& change : rules.history.diff(*parse_release(replaced(base, "-", "@")), *parse_release(id))) {
        for (const std::vector<Declaration>* forms : {&change.before, &change.after}) {
            for (const Declaration& form : *forms) {
                const auto library = library_uses.find(form.component);
                const bool has_room = library != library_uses.end() && library->second < most_uses_of_library;
                const std::string use =
                    (has_room || components.contains(form.component)) && !contains(form.header, "Typedefs")
                        ? use_of(form, ++count)
                        : "";
                source += use;
                if (has_room && !use.empty()) {
                    ++library->second;
                }
            }
        }
    }
    const Tree tree{{"uses.cpp", source}};
    write_database(tree, {"uses.cpp"}, {"-D__HIP_PLATFORM_AMD__"});
    const std::set<unsigned> truth = lines_that_gcc_rejects(tree, target);
    std::set<unsigned> predicted;
    for (const Finding& finding : scan(options_for(tree, {base}, id)).findings) {
        if (finding.severity == Severity::error) {
            predicted.insert(finding.place.line);
        }
    }
    const auto agreed = std::ranges::count_if(predicted, [&](unsigned line) { return truth.contains(line); });
    WARN(fmt::format("{} from {}: {} lines, g++ rejects {}, {} predicted, {} agree", target, base,
                     std::ranges::count(source, '\n'), truth.size(), predicted.size(), agreed));
    WARN(fmt::format("uses of libraries: {}", library_uses));
    const std::vector<std::string_view> lines = split(source, '\n');
    for (const unsigned line : truth) {
        if (!predicted.contains(line)) {
            WARN("missed: " << lines.at(line - 1));
        }
    }
    REQUIRE(truth.size() > 20);
    CHECK(static_cast<double>(agreed) >= 0.99 * static_cast<double>(predicted.size()));
    CHECK(static_cast<double>(agreed) >= 0.99 * static_cast<double>(truth.size()));
}

} // namespace

TEST_CASE("prediction agrees with g++ on every declaration that differs between two releases") {
    for (const char* target : {"cuda-11.8", "cuda-13.0"}) {
        check_against_gcc("cuda-12.4", target,
                          {"cuda.h", "cuda_runtime.h", "cublas_v2.h", "cublasLt.h", "cusparse.h", "cufft.h", "nvrtc.h"},
                          {"driver", "runtime", "cuBLAS", "cuSPARSE", "cuFFT", "NVRTC"},
                          {"NPP", "CUPTI", "cuFile", "nvJPEG", "nvJitLink", "nvFatbin", "NVBLAS"});
    }
    for (const char* target : {"rocm-5.7", "rocm-7.2"}) {
        check_against_gcc("rocm-6.4", target, {"hip/hip_runtime_api.h", "hip/hiprtc.h"}, {"HIP", "hiprtc"},
                          {"rocSPARSE", "rocSOLVER", "hipSOLVER", "rocFFT", "hipFFT", "rocRAND", "hipRAND", "RCCL",
                           "MIOpen", "rocTX"});
    }
}

TEST_CASE("a release with no packaged headers is predicted from the supplement") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"replay.cpp", read_file(source_directory() / "tests/samples/cuda-10.0/replay.cpp")}};
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@10.0,cuda@10.1"));
    CHECK(errors_on(report, "cuda@10.0") ==
          std::vector<std::string>{"replay.cpp:13:12 cudaGraphExecKernelNodeSetParams",
                                   "replay.cpp:19:12 cudaGraphAddKernelNode"});
    CHECK(status_on(report, "cuda@10.1") == Status::ok);
}

TEST_CASE("what the history cannot answer is incomplete, never ok") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cpp", "#include <thrust/version.h>\nint v = THRUST_VERSION;"}};
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@12.8,cuda@14.0"));
    CHECK(status_on(report, "cuda@12.4") == Status::ok);
    CHECK(status_on(report, "cuda@12.8") == Status::incomplete);
    CHECK(status_on(report, "cuda@14.0") == Status::incomplete);
    CHECK(std::ranges::any_of(report.unchecked,
                              [](const Unchecked& each) { return contains(each.reason, "add --fetch"); }));
}

TEST_CASE("C++03 is not predicted to build, as CUDA 13.1's cuda_fp16.h needs C++11") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cpp", "#include <cuda_fp16.h>\n"}};
    write_database(tree, {"a.cpp"}, {"-std=c++03"});
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@13.1"));
    CHECK(status_on(report, "cuda@12.4") == Status::ok);
    CHECK(status_on(report, "cuda@13.1") == Status::incomplete);
}

TEST_CASE("__has_include and a library's releases are predicted") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{
        {"a.c",
         "#include <cuda.h>\n#if !__has_include(<cudaTypedefs.h>)\nint old = CU_GET_PROC_ADDRESS_DEFAULT;\n#endif\n"},
        {"b.c", "#include <cudnn.h>\nvoid* f = (void*)cudnnGetConvolutionForwardAlgorithm;\n"}};
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@11.2,cuda@11.8,cudnn@7.6,cudnn@8.9"));
    CHECK(errors_on(report, "cuda@11.2") == std::vector<std::string>{"a.c:3:11 CU_GET_PROC_ADDRESS_DEFAULT"});
    CHECK(errors_on(report, "cuda@11.8").empty());
    CHECK(status_on(report, "cudnn@7.6") == Status::ok);
    CHECK(errors_on(report, "cudnn@8.9") == std::vector<std::string>{"b.c:2:18 cudnnGetConvolutionForwardAlgorithm"});
}
