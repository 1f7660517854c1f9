// Trees with no compile database, no flags and none of their dependencies.
#include "base/model/report_json.h"
#include "base/model/report_names.h"
#include "base/syntax/text.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

using Texts = std::vector<std::string>;

const std::string three_targets = "cuda@11.8,cuda@12.4,cuda@13.0";

Report scan_clone(const Tree& tree, const Texts& flags = {}) {
    ScanOptions options = options_for(tree, {"cuda-12.4"}, three_targets);
    options.flags = flags;
    Report report = scan(options);
    UNSCOPED_INFO(json_text(to_json(report)));
    return report;
}

/// "ok broken incomplete"
std::string statuses(const Report& report) {
    std::string text;
    for (const Target& target : report.targets) {
        text += (text.empty() ? "" : " ") + name_of(target.status);
    }
    return text;
}

Texts assumed(const Report& report) {
    Texts names;
    for (const Assumption& each : report.assumptions) {
        names.push_back(name_of(each.kind) + ' ' + each.name);
    }
    return names;
}

/// Runs the program with a store of its own, and with the tree's bin/ first on PATH.
ProcessResult run_with_store(const Tree& tree, const Texts& arguments, const std::string& variable = "A=") {
    Texts command = {"env",
                     "-u",
                     "CONDA_PREFIX",
                     "-u",
                     "VIRTUAL_ENV",
                     "XDG_DATA_HOME=" + (tree.path() / "store").string(),
                     "PATH=" + (tree.path() / "bin").string() + ":/usr/bin:/bin",
                     variable,
                     build_directory() / "gpucompat",
                     "scan",
                     "src",
                     "--sdk",
                     sdk("cuda-12.4")};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run_process(command, tree.path());
}

/// A conda client that logs its call, and then runs `script` with the include folder to fill as $out.
void give_conda(const Tree& tree, const std::string& script) {
    tree.write("bin/micromamba", "#!/bin/sh\necho \"$@\" >>" + (tree.path() / "calls").string() +
                                     "\nif [ $1 = search ]; then echo '[{\"url\": \"file:///a.conda\"}]'; exit; fi"
                                     "\nwhile [ $1 != --prefix ]; do shift; done\nout=${2:?}/include\nmkdir -p $out\n" +
                                     script);
    fs::permissions(tree.path() / "bin/micromamba", fs::perms::owner_all);
}

} // namespace

TEST_CASE("a break behind the GPU switch is found, and the switch is named") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string option =
        GENERATE("#cmakedefine LIB_CUDA", "#cmakedefine01 LIB_CUDA", "#undef LIB_CUDA", "#define LIB_CUDA @LIB_CUDA@");
    const Tree tree{{"config.h.in", option + "\n"},
                    {"a.c", "#include \"config.h\"\n#if LIB_CUDA\n#include <cuda_runtime.h>\nvoid f(void) { "
                            "cudaThreadExit(); }\n#endif\n"}};
    const Report report = scan_clone(tree);
    CHECK(statuses(report) == "ok ok broken");
    CHECK(errors_on(report, "cuda@13.0") == Texts{"a.c:4:16 cudaThreadExit"});
    CHECK(assumed(report) == Texts{"switch LIB_CUDA"});
    CHECK(assumed(report_from_json(to_json(report))) == assumed(report));
}

TEST_CASE("an #error gets one of the macros that it demands, unless it is about the release") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree choice{{"a.cu", "#if defined(SINGLE)\ntypedef float real;\n#elif defined(TWICE)\ntypedef double "
                               "real;\n#else\n#error choose\n#endif\n"
                               "#if WIDTH == 64\n#else\n#error width\n#endif\nvoid f(real* p) { cudaFree(p); }\n"}};
    const Report report = scan_clone(choice);
    CHECK(statuses(report) == "ok ok ok");
    CHECK(assumed(report) == Texts{"switch SINGLE", "switch WIDTH=64"});
    CHECK(assumed(scan_clone(choice, {"-USINGLE"})) == Texts{"switch TWICE", "switch WIDTH=64"});

    const Tree refusal{{"a.cu", "#if CUDART_VERSION < 12000 && !defined(ALLOW_OLD)\n#error too old\n#endif\n"}};
    CHECK(statuses(scan_clone(refusal)) == "broken ok ok");
}

TEST_CASE("a break behind another switch is a warning that names it") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu", "void f() {\n#ifdef DEBUG\n  cudaThreadSynchronize();\n#endif\n}\n"}};
    const Report report = scan_clone(tree);
    CHECK(statuses(report) == "ok ok ok");
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].severity == Severity::warning);
    CHECK(report.findings[0].targets == ReleaseSet{{Family::cuda, 13, 0}});
    CHECK_THAT(report.findings[0].message, Contains("with -DDEBUG, cudaThreadSynchronize was removed"));
    CHECK(scan_clone(tree, {"-UDEBUG"}).findings.empty());
    CHECK(statuses(scan_clone(tree, {"-DDEBUG"})) == "ok ok broken");
}

TEST_CASE("another library's missing header matters only where it hides what differs") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const auto [code, expected] = GENERATE(table<std::string, std::string>({
        {"void f(lib::Buffer b) { cudaFree(b.data()); }", "ok ok ok"},
        {"static __device__ __noinline__ int g(lib::Buffer b) { return 1; }", "ok ok ok"},
        {"__global__ void k(lib::Vec* v) { atomicAdd(&v->x, 1.0f); }", "ok ok ok"},
        {"lib::Buffer b;\nvoid f(void* p, int d) { cudaMemAdvise(p, 1, cudaMemAdviseSetReadMostly, d); }",
         "ok ok broken"},
        {"void f(lib::Buffer b) { for (auto x : b) { cudaThreadSynchronize(); } }", "ok ok broken"},
        {"void f(lib::Buffer b) { cudaMemAdvise(b.p, 1, cudaMemAdviseSetReadMostly, b.device); }",
         "incomplete incomplete incomplete"},
        {"int f() { return lib::properties()->clockRate; }", "ok ok incomplete"},
    }));
    const Tree tree{{"a.cu", "#include <lib/absent.hpp>\n" + code + "\n"}};
    const Report report = scan_clone(tree);
    CHECK(statuses(report) == expected);
    CHECK(assumed(report) == Texts{"missing-header lib/absent.hpp"});
}

TEST_CASE("what another library's header or the command brings of the SDK is held against each target") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree library{{"lib.h", "#include <cuda.h>\n#include <cuda_runtime.h>\ncudaDeviceProp* properties();\n"}};
    const auto [code, flag] = GENERATE(table<std::string, std::string>({
        {"#include <lib.h>\nint f() { return properties()->clockRate; }", "-DA"},
        {"#include <lib.h>\nint f(CUcontext* c) { return cuCtxCreate(c, 0, 0); }", "-DA"},
        {"int f(CUcontext* c) { return cuCtxCreate(c, 0, 0); }", "-includecuda.h"},
    }));
    const Tree tree{{"a.cpp", code}};
    write_database(tree, {"a.cpp"}, {"-isystem", library.path(), flag});
    CHECK(statuses(scan_clone(tree)) == "ok ok broken");
}

TEST_CASE("a file whose GPU code is switched off does not show that the project builds") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cpp", "#include <absent.h>\n#ifdef USE_CUDA\n#include <cuda_runtime.h>\n#endif\n"}};
    ScanOptions options = options_for(tree, {"cuda-12.4"});
    options.flags = {"-UUSE_CUDA"};
    CHECK(statuses(scan(options)) == "incomplete");
}

TEST_CASE("with a compile database a missing header stays unchecked") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{
        {"a.cu", "#include <lib/absent.hpp>\nstatic __device__ __noinline__ int g(lib::T) { return 1; }\n"}};
    write_database(tree, {"a.cu"});
    CHECK(statuses(scan_clone(tree)) == "incomplete incomplete incomplete");
}

TEST_CASE("a file whose only way to the SDK is a missing header is judged all the same") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{
        {"a.c",
         "#include \"config.h\"\n#include DRIVER_HEADER\nCUresult f(CUcontext* c) { return cuCtxCreate(c, 0, 0); }\n"}};
    const Report report = scan_clone(tree);
    CHECK(statuses(report) == "ok ok broken");
    CHECK(errors_on(report, "cuda@13.0") == Texts{"a.c:3:35 cuCtxCreate"});
}

TEST_CASE("a file that has the SDK only through a header is parsed") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"shared.h", "#include <cuda_runtime.h>\nstruct job { struct cudaDeviceProp p; };\n"},
                    {"a.c", "#include \"shared.h\"\nvoid f(void) { cudaFree(0); }\n"},
                    {"idle.c", "#include \"shared.h\"\nint g(void) { return 1; }\n"},
                    {"member.c", "#include \"shared.h\"\nint h(struct job* j) { return j->p.clockRate; }\n"},
                    {"paste.h", "#include \"shared.h\"\n#define API(name) cuda##name\n"},
                    {"pasting.c", "#include \"paste.h\"\nvoid k(void) { API(ThreadExit)(); }\n"}};
    const Report report = scan_clone(tree);
    CHECK(report.checked_files == std::set<std::string>{"a.c", "idle.c", "member.c", "pasting.c"});
    CHECK(errors_on(report, "cuda@13.0").size() == 2);
}

TEST_CASE("a component that the toolkit lacks is predicted") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"a.c", "#include <nvml.h>\n#include <nccl.h>\n#include <cudnn.h>\n"
                            "int f(int* v) { return nvmlInit() + ncclGetVersion(v) + cudnnGetVersion(); }\n"}};
    REQUIRE_FALSE(fs::exists(sdk("cuda-13.0") / "include/nvml.h"));
    const Report report = scan(options_for(tree, {"cuda-13.0"}));
    CHECK(statuses(report) == "ok");
    CHECK(assumed(report) == Texts{"predicted-header cudnn.h", "predicted-header nccl.h", "predicted-header nvml.h"});

    tree.write("a.c", "#include <nvml.h>\nint f(void) { return nvmlInit(1); }\n");
    write_database(tree, {"a.c"});
    CHECK(errors_on(scan(options_for(tree, {"cuda-13.0"})), "cuda@13.0") == Texts{"a.c:2:22 nvmlInit"});
}

TEST_CASE("a moved header is an error where its old name is gone, and the code behind it is judged") {
    if (!have(sdk("rocm-5.7"))) {
        return;
    }
    const Tree tree{{"a.cpp", "#include <hip/hip_runtime_api.h>\n#include <rocblas.h>\nint f(hipPointerAttribute_t a) "
                              "{ return a.memoryType; }\n"}};
    const Report report = scan(options_for(tree, {"rocm-5.7"}, "rocm@5.7,rocm@6.4"));
    CHECK(statuses(report) == "ok broken");
    CHECK(errors_on(report, "rocm@6.4") ==
          Texts{"a.cpp:2:10 rocblas.h", "a.cpp:3:43 hipPointerAttribute_t::memoryType"});
}

TEST_CASE("an SDK name that nothing declares under a version test is not ok past a missing header") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cpp", "#include <absent.h>\n#include <cuda_runtime.h>\n#if CUDART_VERSION >= 12040\nint n = "
                              "sizeof(cudaOccResult);\n#endif\n"}};
    CHECK(statuses(scan_clone(tree)) == "ok incomplete incomplete");
}

TEST_CASE("a macro may stand for a #pragma, as nvcc allows") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu", "#define UNROLL #pragma unroll\n__global__ void k(int* p) {\nUNROLL\nfor (int i = 0; i < "
                             "4; ++i) p[i] = 0;\n}\n"}};
    CHECK(statuses(scan_clone(tree)) == "ok ok ok");
}

TEST_CASE("a .hip.cpp is no CUDA source, though it launches kernels and its header has both platforms") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{
        {"gpu.h", "#ifdef USE_HIP\n#include <hip/hip_runtime.h>\n#else\n#include <cuda_runtime.h>\n#endif\n"},
        {"a.cu", "#include \"gpu.h\"\n__global__ void k() {}\n"},
        {"a.hip.cpp", "#include \"gpu.h\"\n__global__ void k() {}\nvoid f() { HIP_KERNEL_NAME(k)<<<1, 1>>>(); }\n"}};
    CHECK(statuses(scan_clone(tree)) == "ok ok ok");
}

TEST_CASE("a launch with spaces in its brackets is one, and its line is shown as written") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string line = "void f(cudaDeviceProp p) { k<int> << <1, 1 >> > (p.clockRate); GO(k<int>); }";
    const Tree tree{
        {"a.cu",
         "template <class T> __global__ void k(T) {}\n#define GO(kernel) kernel << <1, 1 >> > (0)\n" + line + "\n"}};
    const Report report = scan_clone(tree);
    CHECK(statuses(report) == "ok ok broken");
    CHECK(report.ignored_errors.empty());
    REQUIRE(errors_on(report, "cuda@13.0") == Texts{"a.cu:3:52 cudaDeviceProp::clockRate"});
    CHECK(report.findings.front().source_line == line);
}

namespace {

const std::pair<const std::string, std::string> torch_version = {
    ".venv/lib/python3.11/site-packages/torch/include/torch/csrc/api/include/torch/version.h",
    "#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR 5\n#define TORCH_VERSION_PATCH 1\n"};

} // namespace

TEST_CASE("PyTorch's headers and flags come from the active environment") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{".venv/pyvenv.cfg", ""},
                    torch_version,
                    {".venv/lib/python3.11/site-packages/torch/include/torch/extension.h",
                     "#include <Python.h>\ninline cudaDeviceProp* properties();\n"},
                    {"python/include/python3.11/Python.h", ""},
                    {".gitignore", "python/\n"},
                    {"setup.py",
                     "flags = ['-U__CUDA_NO_HALF_OPERATORS__']  # '-U__CUDA_NO_HALF2_OPERATORS__'\n"
                     "setup(ext_modules=[CUDAExtension('a', ['src/a.cu'], extra_compile_args={'nvcc': flags})],\n"
                     "      cmdclass={'build_ext': BuildExtension})\n"},
                    {"src/a.cu", "#include <torch/extension.h>\n#if defined(__CUDA_NO_HALF2_OPERATORS__) && "
                                 "!defined(__CUDA_NO_HALF_OPERATORS__)\n"
                                 "int f() { return properties()->clockRate; }\n#endif\n"}};
    tree.write(".venv/pyvenv.cfg", "home = " + (tree.path() / "python/bin").string() + "\r\n");
    const ProcessResult with =
        run_with_store(tree, {"--target", three_targets}, "VIRTUAL_ENV=" + (tree.path() / ".venv").string());
    CHECK_THAT(with.out, Contains("src/a.cu:3:32: error: cudaDeviceProp::clockRate") &&
                             Contains("uses the PyTorch 2.5 in") && !Contains("missing headers"));
    CHECK_THAT(run_with_store(tree, {}).out, Contains("activate an environment that has PyTorch"));
}

TEST_CASE("PyTorch's headers are not the project's where conda has them behind links") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree environment{torch_version,
                           {"include/c10/log.h", "#include <cuda.h>\nCUresult (*old)(CUcontext) = cuCtxDetach;\n"}};
    const std::filesystem::path include = environment.path() / ".venv/lib/python3.11/site-packages/torch/include";
    std::filesystem::create_directory_symlink(environment.path() / "include/c10", include / "c10");
    const Tree tree{{"a.cu", "#include <c10/log.h>\n"}};
    write_database(tree, {"a.cu"}, {"-I" + include.string()});
    const Report report = scan(options_for(tree, {"cuda-12.4"}));
    CHECK(report.project_files == std::set<std::string>{"a.cu"});
    CHECK(report.findings.empty());
}

TEST_CASE("a standard that is too old for PyTorch is an error at the flag, and is raised for every release") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string script =
        "setup(ext_modules=[CUDAExtension('a', ['src/a.cu'], extra_compile_args=['-std=c++14'])],\n"
        "      cmdclass={'build_ext': BuildExtension})\n";
    const Tree tree{{".venv/pyvenv.cfg", ""},
                    torch_version,
                    {".venv/lib/python3.11/site-packages/torch/include/torch/extension.h",
                     "#if __cplusplus < 201703L\n#error This needs C++17\n#endif\n"},
                    {"setup.py", script},
                    {"src/a.cu", "#include <torch/extension.h>\n"}};
    const std::string active = "VIRTUAL_ENV=" + (tree.path() / ".venv").string();
    CHECK_THAT(run_with_store(tree, {}, active).out,
               Contains("setup.py:1:") && Contains("c++14 is too old for PyTorch 2.1 and later, which needs C++17"));
    run_process(
        {"env", active, build_directory() / "gpucompat", "fix", "--write", "--unsafe", "--sdk", sdk("cuda-12.4")},
        tree.path());
    CHECK(tree.read("setup.py") == replaced(script, "14", "17"));
}

TEST_CASE("what the active PyTorch has dropped is an error, and is rewritten") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const std::string include = ".venv/lib/python3.11/site-packages/torch/include/";
    const Tree tree{
        {".venv/pyvenv.cfg", ""},
        torch_version,
        {include + "torch/extension.h", "#include <c10/util/Exception.h>\n"},
        {include + "c10/util/Exception.h", "#define TORCH_CHECK(...)\n"},
        {include + "ATen/cuda/CUDAContext.h", "namespace at::cuda { int getCurrentCUDAStream(); }\n"},
        {"src/c.cpp", "#include <THC/THC.h>\nextern THCState* state;\nint s = THCState_getCurrentStream(state);\n"},
        {"src/a.cu", "#include <torch/extension.h>\n#include <THC/THC.h>\nvoid f() { AT_CHECK(1); }\n"},
        {"src/b.cpp", "#include <torch/extension.h>\n#define CHECK(x) AT_CHECK(x)\nvoid g() { CHECK(2); }\n"}};
    const std::string active = "VIRTUAL_ENV=" + (tree.path() / ".venv").string();
    CHECK_THAT(run_with_store(tree, {}, active).out,
               Contains("src/a.cu:2:10: error: THC/THC.h is gone from PyTorch 1.11 on") &&
                   Contains("src/b.cpp:2:18: error"));
    CHECK(run_with_store(tree, {}).status == 0);
    run_process({"env", active, build_directory() / "gpucompat", "fix", "--write", "--sdk", sdk("cuda-12.4")},
                tree.path());
    CHECK_THAT(tree.read("src/a.cu"), Contains("<ATen/cuda/CUDAContext.h>") && Contains("TORCH_CHECK(1)"));
    CHECK_THAT(tree.read("src/c.cpp"), Contains("int s = at::cuda::getCurrentCUDAStream();") && !Contains("THC"));
    CHECK_THAT(tree.read("src/b.cpp"), Contains("#define CHECK(x) TORCH_CHECK(x)"));
}

TEST_CASE("--fetch gets only what prediction cannot stand in for, and nothing is fetched without it") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"src/a.cu", "#include <cublas_v2.h>\n"}};
    give_conda(tree, "for part in thrust cub cuda nv; do cp -r " + (sdk("cuda-12.4") / "include").string() +
                         "/$part $out; done\n");
    CHECK(run_with_store(tree, {"--target", "cuda@12.5", "--fetch"}).status == 0);

    tree.write("src/a.cu", "#include <thrust/pair.h>\nthrust::pair<int, int> both;\n");
    const ProcessResult without = run_with_store(tree, {"--target", "cuda@12.5"});
    CHECK(without.status == 3);
    CHECK_THAT(without.out, Contains("Thrust") && Contains("add --fetch"));
    CHECK_FALSE(fs::exists(tree.path() / "calls"));

    const ProcessResult with = run_with_store(tree, {"--target", "cuda@12.5", "--fetch"});
    CHECK(with.status == 0);
    CHECK_THAT(with.err, Contains("MB from conda-forge"));
    const std::string calls = tree.read("calls");
    CHECK_THAT(calls, Contains("cuda-cccl") && !Contains("cudart"));
    CHECK(run_with_store(tree, {"--target", "cuda@12.5", "--fetch"}).status == 0);
    CHECK(tree.read("calls") == calls);
}

TEST_CASE("a download that fails is told, and leaves the answer that was possible without it") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"src/a.cu", "#include <thrust/pair.h>\n"}};
    give_conda(tree, "echo no route >&2; exit 1\n");
    const ProcessResult result = run_with_store(tree, {"--target", "cuda@12.4,cuda@13.0", "--fetch"});
    CHECK(result.status == 3);
    CHECK_THAT(result.err, Contains("could not fetch the headers of CUDA 13.0") && Contains("no route"));
    CHECK_THAT(result.out, Catch::EndsWith("CUDA: no CUDA break on 12.4; not fully checked on 13.0\n"));
}

TEST_CASE("a download is offered with its size, and a refusal downloads nothing") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu", "#include <thrust/pair.h>\n"}};
    ScanOptions options = options_for(tree, {"cuda-12.4"}, "cuda@12.6");
    Texts offers;
    options.allows_download = [&](const std::string& download) { return offers.emplace_back(download).empty(); };
    CHECK(statuses(scan(options)) == "incomplete");
    REQUIRE(offers.size() == 1);
    CHECK_THAT(offers[0], Contains("CUDA 12.6") && Contains("MB to download"));
}
