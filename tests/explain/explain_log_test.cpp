#include "base/syntax/text.h"
#include "explain/explaining.h"
#include "support/support.h"
#include "tools/explain/log_text.h"

#include <catch2/catch.hpp>

#include <random>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;
using Catch::StartsWith;

namespace {

const std::string clock_rate = "a.cpp:7:9: error: 'struct cudaDeviceProp' has no member named 'clockRate'";
const std::string clock_rate_cause = "cudaDeviceProp::clockRate: removed in CUDA 13.0 | CUDA 10.0-12.9\n";

std::string sample(const std::string& name) {
    return explained(read_file(source_directory() / "tests/explain/logs" / name));
}

} // namespace

TEST_CASE("the sample logs name the change, the releases and the next step", "[explain]") {
    CHECK_THAT(sample("gcc-too-few-arguments.log"), Contains("cuGetProcAddress: gained a parameter in CUDA 12.0"));
    CHECK_THAT(sample("gcc-new-code-old-toolkit.log"),
               Contains("cuGraphInstantiate: lost 2 parameters in CUDA 12.0, and this call with 3 arguments needs") &&
                   Contains("cuGraphInstantiateWithFlags") && Contains("11.4"));
    CHECK_THAT(sample("hipcc-missing-member.log"), Contains("memoryType: removed in ROCm 6.0") &&
                                                       Contains("became type") && Contains("ROCM_VERSION") &&
                                                       Contains(".info/version"));
    CHECK_THAT(sample("nvcc-too-new-for-toolkit.log"),
               Contains("CUDA 10.0 is too old") && Contains("added in CUDA 10.1") && Contains("changed in CUDA 10.1") &&
                   Contains("occurs on CUDA 10.1 and later"));
    CHECK_THAT(sample("nvcc-own-member-missing.log"),
               Contains("Likely: stream_state::replay, stream_state::replays_done: the project's own") &&
                   Contains("gpucompat scan src/step.cu --target cuda@all -- -DAPP_USE_GRAPHS"));
}

TEST_CASE("every compiler's wording of a missing member gives one cause", "[explain]") {
    CHECK(causes_of(GENERATE(values<std::string>({
              clock_rate,
              "a.cpp:7:9: error: ‘const Props’ {aka ‘const struct cudaDeviceProp’} has no member named ‘clockRate’",
              "a.cpp:7:9: error: no member named 'clockRate' in 'struct cudaDeviceProp'",
              "a.cu(7): error: class \"cudaDeviceProp\" has no member \"clockRate\"",
              "C:\\my src\\a.cpp(7,9): error C2039: 'clockRate': is not a member of 'cudaDeviceProp' [C:\\b.vcxproj]",
          }))) == clock_rate_cause);
}

TEST_CASE("a log reads the same however it was pasted", "[explain]") {
    std::string utf16 = "\xFF\xFE";
    for (const char c : clock_rate + "\r\n") {
        utf16 += {c, '\0'};
    }
    const std::vector<std::string> logs = {
        "#14 92.31 " + clock_rate,
        "2025-08-05T10:11:12.1234567Z " + clock_rate + "\r\n",
        "builder-1  | " + clock_rate,
        "\xEF\xBB\xBF> " + clock_rate,
        ("\x1b[01m\x1b[Ka.cpp:7:9:\x1b[m\x1b[K \x1b[01;31m\x1b[Kerror: \x1b[m\x1b[K‘\x1b[01m\x1b[Kstruct "
         "cudaDeviceProp\x1b[m\x1b[K’ has no member named ‘\x1b[01m\x1b[KclockRate\x1b[m\x1b[K’"),
        "a.cpp:7:9: [01;31m[Kerror: [m[K'[01m[Kstruct cudaDeviceProp[m[K' has no member named '[01m[KclockRate[m[K'",
        "Hi! It stops with “cudaDeviceProp” has no member named “clockRate”. Any ideas?",
        R"(stderr: "a.cu(7): error: class \"cudaDeviceProp\" has no member \"clockRate\"\n")",
        "g++ -c a.cpp a.cpp:3:1: warning: unused variable 'x' " + clock_rate + " 7 | p.clockRate | ^ make: *** Error 1",
        std::string(65500, 'x') + ' ' + clock_rate + ' ' + std::string(200000, 'y'),
        clock_rate + '\n' + replaced(clock_rate, ":7:", ":8:") + '\n' + clock_rate,
        utf16};
    for (const std::string& log : logs) {
        INFO(log.substr(0, 200));
        CHECK(causes_of(log) == clock_rate_cause);
    }
}

TEST_CASE("a call's function is found in the message, the quoted source or a note", "[explain]") {
    CHECK(
        causes_of(GENERATE(values<std::string>({
            "d.cpp(18,5): error C2660: 'cuCtxCreate_v4': function does not take 3 arguments",
            ("d.cu(15): error: too few arguments in function call\n"
             "    do { CUresult e = cuCtxCreate_v4(&c, 0, d); if (e) cuGetErrorString(e, &s); } while (0);\n    ^"),
            ("d.c:4:9: error: too few arguments to function call, expected 4, have 3\n"
             "    4 |   OPEN(c);\ncuda.h:6275:18: note: 'cuCtxCreate_v4' declared here"),
            ("d.cpp:4:9: error: no matching function for call to 'cuCtxCreate_v4'\n"
             "cuda.h:6275:18: note: candidate function not viable: requires 4 arguments, but 3 were provided"),
            ("d.c:4:9: warning: passing argument 2 of ‘cuCtxCreate_v4’ makes pointer from integer without a cast\n"
             "cuda.h:90:45: error: too few arguments to function ‘cuCtxCreate_v4’"),
        }))) ==
        "cuCtxCreate: gained a parameter in CUDA 13.0, and this call is written for the older form | CUDA 10.0-12.9\n");
    CHECK_THAT(causes_of("s.cu(9): error: too few arguments in function call\n  cudaStreamWaitEvent(s, e);"),
               StartsWith("cudaStreamWaitEvent: default arguments changed in CUDA 11.1") &&
                   Contains("| CUDA 11.1 and later"));
}

TEST_CASE("errors that concern no SDK get no cause", "[explain]") {
    CHECK(causes_of(
              GENERATE(values<std::string>({
                  "",
                  "a.cpp:3:5: error: 'printf' was not declared in this scope",
                  ("a.cu(3): error: identifier \"sqrt\" is undefined\nb.cu(4): error: identifier \"my_kernel\" is "
                   "undefined"),
                  "a.cpp:3:5: error: 'class Widget' has no member named 'size'",
                  "a.cu(3): error: namespace \"std\" has no member \"optional\"",
                  "a.cu(3): error: class \"at::Tensor\" has no member \"data\"",
                  "a.cpp:3:5: error: too few arguments to function 'cudaError_t cudaMemset(void*, int, size_t)'",
                  "a.cpp:3:5: error: invalid conversion from 'const char*' to 'char*' [-fpermissive]",
                  "a.cpp:1:10: fatal error: zlib.h: No such file or directory",
                  "a.cpp:1:10: fatal error: 'cmath' file not found",
                  "main.c:(.text+0x1b): undefined reference to `pthread_create'",
                  "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory",
                  "a.cpp:3:5: warning: 'cudaError_t cudaThreadSynchronize()' is deprecated [-Wdeprecated-declarations]",
                  ("a.cpp:3:5: warning: unused label\n    3 | case cudaErrorInsufficientDriver: puts(\"invalid device "
                   "function\");"),
                  "a.cpp:3:5: error: ambiguous overload for 'operator*' (operand types are 'Vector' and 'float')",
              })))
              .empty());
}

TEST_CASE("a name that the toolkit has is blamed on an include or a library, as likely", "[explain]") {
    CHECK_THAT(
        causes_of("a.c:1:1: error: unknown type name 'cudaStream_t'\na.c:2:1: error: 'cudaMallocAsync' undeclared"),
        StartsWith("likely cudaStream_t, cudaMallocAsync: not declared where used"));
    CHECK_THAT(causes_of("-I/usr/local/cuda-12.4/include\na.c:2:1: error: 'cudaMallocAsync' undeclared"),
               StartsWith("likely cudaMallocAsync: not declared where used"));
    CHECK_THAT(causes_of("/usr/local/cuda-10.2/include/cuda_runtime_api.h:93:8: error: 'cudaGraph_t' was not declared "
                         "in this scope"),
               StartsWith("likely The headers of two toolkits are mixed"));
    CHECK_THAT(explained("a.o: undefined reference to `cudaMalloc'\na.o: undefined reference to `cudaMallocAsync'"),
               Contains("Likely: cudaMalloc, cudaMallocAsync: in a library that is not linked") &&
                   Contains("-lcudart"));
    CHECK_THAT(causes_of("a.hip:5:1: error: unknown type name 'cublasComputeType_t'"),
               Contains("CUDA's, in a build for ROCm"));
}

TEST_CASE("a built file that does not fit is sent to inspect", "[explain]") {
    for (const char* const line : {"RuntimeError: CUDA error: no kernel image is available for execution on the device",
                                   "the provided PTX was compiled with an unsupported toolchain.",
                                   "ImportError: libcudart.so.12: cannot open shared object file",
                                   "./app: symbol lookup error: ./app: undefined symbol: cuGetProcAddress_v2",
                                   "ImportError: ops.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationESs"}) {
        CHECK_THAT(explained(line), Contains("gpucompat inspect"));
    }
}

TEST_CASE("linkers and loaders betray a library from another release", "[explain]") {
    CHECK_THAT(causes_of("a.cpp:(.text+0x1b4): undefined reference to `cudaGetDeviceProperties_v2'"),
               StartsWith("likely cudaGetDeviceProperties_v2: came with CUDA 12.0"));
    CHECK_THAT(explained("./app: symbol lookup error: ./app: undefined symbol: cuGetProcAddress_v2"),
               Contains("came with CUDA 12.0") && Contains("Update the driver"));
    CHECK_THAT(causes_of("a.obj : error LNK2019: unresolved external symbol cudaBindTexture referenced in function f"),
               Contains("newer than the headers"));
    CHECK_THAT(causes_of("/usr/bin/ld: cannot find -lnvToolsExt: No such file or directory"),
               Contains("removed in CUDA 12.9"));
}

TEST_CASE("flags, host compilers and headers are explained with the releases that take them", "[explain]") {
    CHECK(causes_of("nvcc fatal   : Unsupported gpu architecture 'compute_35'") ==
          "compute_35: dropped from nvcc in CUDA 12.0 | CUDA 10.0-11.8\n");
    CHECK(causes_of("nvcc fatal   : Value 'c++20' is not defined for option 'std'") ==
          "c++20: needs the nvcc of CUDA 12.0 | CUDA 12.0 and later\n");
    CHECK_THAT(explained("host_config.h:132:2: error: #error -- unsupported GNU version! gcc versions later than 11 "
                         "are not supported!"),
               Contains("point to CUDA 11.4-11.8") && Contains("-ccbin g++-11") && !Contains("\n2. "));
    CHECK_THAT(
        causes_of("/usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded with ‘...’:"),
        Contains("std_function.h"));
    CHECK(causes_of("my.h:435:145: error: parameter packs not expanded with ‘...’:").empty());
    CHECK(causes_of("a.cu:2:10: fatal error: cuda_fp8.h: No such file or directory") ==
          "likely <cuda_fp8.h>: added in CUDA 11.8 | CUDA 11.8 and later\n");
}

TEST_CASE("run-time errors are explained", "[explain]") {
    CHECK_THAT(causes_of("CUDA error 35: CUDA driver version is insufficient for CUDA runtime version"),
               StartsWith("The NVIDIA driver is older"));
    CHECK_THAT(causes_of("RuntimeError: CUDA error: no kernel image is available for execution on the device"),
               Contains("no code for this GPU"));
    CHECK_THAT(causes_of("k.cu:9 code=222(cudaErrorUnsupportedPtxVersion)"), Contains("PTX is from a newer CUDA"));
    CHECK_THAT(causes_of("RuntimeError: HIP error: invalid device function"),
               Contains("AMD GPU") && !Contains("likely"));
}

TEST_CASE("what a tool states of its release outranks a path, and the driver's version is not the toolkit's",
          "[explain]") {
    const std::string error = "a.c:2:1: error: 'cudaMallocAsync' undeclared\n";
    CHECK_THAT(explained("Cuda compilation tools, release 11.0, V11.0.221\n/opt/cuda-12.4/bin\n" + error),
               Contains("CUDA 11.0 is too old"));
    CHECK_THAT(explained("| NVIDIA-SMI 550.54 Driver Version: 550.54 CUDA Version: 12.4 |\n" + error),
               Contains("does not state the release"));
}

TEST_CASE("a cause is found after more errors than are kept", "[explain]") {
    std::string log;
    for (std::size_t i = 0; i < 3 * max_other_messages; ++i) {
        log += "a.c:1:1: error: 'own_" + std::to_string(i) + "' undeclared\n";
    }
    const LogExplanation explanation = explain(log + clock_rate);
    CHECK(explanation.log.messages.size() == max_other_messages + 1);
    CHECK(explanation.log.left_out == 2 * max_other_messages);
    CHECK(explanation.causes.size() == 1);
}

TEST_CASE("a log's text stays text", "[explain]") {
    const std::string text =
        explained("$(reboot).cu(3): error: class \"Own\" has no member \"x\" \x1b]0;title\x07 \xFF");
    CHECK_THAT(text, Contains("gpucompat scan '$(reboot).cu'") && !Contains("\x1b") && !Contains("\xFF"));
}

TEST_CASE("pieces of any size give the same messages", "[explain]") {
    const std::string log = read_file(source_directory() / "tests/explain/logs/gcc-too-few-arguments.log") + clock_rate;
    std::mt19937 random(Catch::rngSeed());
    for (int round = 0; round < 20; ++round) {
        LogReader reader(knowledge().log_rules, [](std::string_view) { return true; });
        for (std::size_t at = 0, size = 0; at < log.size(); at += size) {
            size = 1 + (random() % 40);
            reader.read(std::string_view(log).substr(at, size));
        }
        const LogContents contents = std::move(reader).finish();
        REQUIRE(contents.messages.size() == 2);
        CHECK(contents.messages[0].place->file == "transport/export.c");
        CHECK(contents.messages[1].name == "clockRate");
    }
}

TEST_CASE("only files inside the project are scanned for a log", "[explain]") {
    const Tree tree{{"project/src/a.cu", "\n"}, {"outside.cu", "\n"}};
    std::vector<std::filesystem::path> scanned;
    std::istringstream log("/ci/build/src/a.cu(1): error: x\n../outside.cu(1): error: y\n" +
                           (tree.path() / "outside.cu(1): error: z").string());
    explain_log(knowledge(), log, tree.path() / "project", [&](const ScanOptions& options) {
        scanned.push_back(options.paths.at(0));
        return Report();
    });
    CHECK(scanned == std::vector{tree.path() / "project/src/a.cu"});
}

TEST_CASE("what nvcc, ptxas and the linker refuse has the cause that a scan gives", "[explain]") {
    const auto [log, cause] = GENERATE(table<std::string, std::string>({
        {"ptxas d.ptx, line 27; error   : Instruction 'shfl' without '.sync' is not supported on .target sm_70 and "
         "higher",
         "without .sync"},
        {"ptxas d.ptx, line 34; error   : Not a name of any known instruction: 'setmaxnreg'", "ptxas does not know"},
        {"c.cu(2): Error: Formal parameter space overflowed (5000 bytes required, max 4096 bytes allowed) in function "
         "_Z1k1B",
         "| CUDA 12.1 and later"},
        {"a.cu(1): warning #20280-D: when \"-static-global-template-stub=true\" in whole program compilation mode\n"
         "a.cudafe1.cpp:(.text+0xa4): undefined reference to `void fill<float>(float*)'\n"
         "/usr/bin/ld: a.out: hidden symbol `_Z4fillIfEvPT_' isn't defined",
         "kernel template"},
        {"-I/usr/local/cuda-13.0/include\na.cpp:1:10: fatal error: thrust/sort.h: No such file or directory",
         "<thrust/sort.h>: under include/cccl since CUDA 13.0"},
        {"b.cu(4): error: calling a __host__ function(\"helper(int)\") from a __global__ function(\"k\") is not "
         "allowed",
         "helper: a host function, called in device code"},
        {"b.cu(5): error: calling a __device__ function(\"__hmul(__half, __half)\") from a __host__ function(\"f\") is "
         "not allowed",
         "| CUDA 12.2 and later"},
        {"b.cu(6): error: enum \"cudaDataType_t\" has no member \"CUDA_R_4F_E2M1\"",
         "CUDA_R_4F_E2M1: added in CUDA 12.8"},
        {"/usr/lib/llvm-17/lib/clang/17/include/__clang_hip_runtime_wrapper.h:50:10: fatal error: 'cmath' file not "
         "found",
         "C++ headers are not installed"},
        {"clang++: error: invalid target ID 'gfx950'; format is a processor name", "| ROCm 6.4 and later"},
        {"a.hip:3:28: error: use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'", "| ROCm 5.0-7.1"},
        {"a.cpp:5:5: error: 'nppGetStreamContext' was not declared in this scope", "removed in CUDA 13.0"},
    }));
    const std::string causes = causes_of(log);
    CHECK_THAT(causes, Contains(cause));
    CHECK(std::ranges::count(causes, '\n') == 1);
}

TEST_CASE("a likely cause is not given on a release that it does not concern", "[explain]") {
    CHECK(causes_of("/usr/local/cuda-12.4/bin/nvcc a.o\na.cpp:(.text+0x4): undefined reference to `void f<int>(int)'")
              .empty());
}

TEST_CASE("a cause has no empty name", "[explain]") {
    const LogExplanation explanation =
        explain("nvcc fatal : Unsupported gpu architecture ''\n"
                "a.cu(4): error: calling a __host__ function(\"\") from a __global__ function(\"k\")\n"
                "a.cu(5): error: calling a __host__ function(\"operator()\") from a __device__ function(\"k\")\n"
                "CUDA error: invalid device function\n");
    REQUIRE_FALSE(explanation.causes.empty());
    for (const Cause& cause : explanation.causes) {
        CHECK(std::ranges::count(cause.symbols, "") == 0);
    }
}
