// Each build file is fixed, and then really run with an nvcc that only reports a release and prints its arguments.
#include "base/syntax/text.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;

namespace {

const std::string empty_kernel = "__global__ void k() {}\n";

ProcessResult fix_build(const test::Tree& tree, const std::vector<std::string>& more = {"--unsafe"}) {
    std::vector<std::string> arguments = {
        "fix", "--write", "--sdk", test::sdk("cuda-12.4"), "--target", "cuda@12.4,cuda@13.0"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return tree.gpucompat(arguments);
}

/// The words that `command` prints with that release's nvcc on PATH.
std::string built_with(const test::Tree& tree, const std::string& command, const std::string& release) {
    const test::Tree toolkit{
        {"bin/nvcc", "#!/bin/sh\n[ \"$1\" = --version ] && echo 'Cuda compilation tools, release " + release + ", V" +
                         release + ".1' || echo \"$@\"\n"}};
    std::filesystem::permissions(toolkit.path() / "bin/nvcc", std::filesystem::perms::owner_all);
    const ProcessResult result =
        run_process({"sh", "-c", R"(unset CUDACXX CUDA_PATH; export PATH="$0/bin:$PATH" CUDA_HOME="$0"; )" + command,
                     toolkit.path()},
                    tree.path());
    return std::string(trimmed(result.out + result.err));
}

} // namespace

TEST_CASE("a Makefile gives each release what it takes, and the old ones what they had", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const auto [settings, on_old, on_new] = GENERATE(table<std::string, std::string, std::string>({
        {"F = -gencode arch=compute_52,code=sm_52 \\\n    -gencode arch=compute_70,code=sm_70 "
         "-gencode=arch=compute_80,code=sm_80\n",
         "-gencode arch=compute_52,code=sm_52 -gencode arch=compute_70,code=sm_70 -gencode=arch=compute_80,code=sm_80",
         "-gencode arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80"},
        {"F = -gencode arch=compute_70,code=sm_80 -gencode arch=compute_70,code=sm_90\n",
         "-gencode arch=compute_70,code=sm_80 -gencode arch=compute_70,code=sm_90",
         "-gencode arch=compute_75,code=sm_80 -gencode arch=compute_75,code=sm_90"},
        {"F = -arch=sm_60\nNVCC ?= $(shell command -v nvcc)\n", "-arch=sm_60", "-arch=sm_75"},
        {"SM ?= 30\nF = -arch=sm_$(SM)\n", "-arch=sm_50", "-arch=sm_75"},
        {"SMS := 61 75 120\nF = $(foreach n,$(SMS),-gencode arch=compute_$(n),code=sm_$(n))\n",
         "-gencode arch=compute_61,code=sm_61 -gencode arch=compute_75,code=sm_75",
         "-gencode arch=compute_75,code=sm_75 -gencode arch=compute_120,code=sm_120"},
        {"F = -O2 --compress-mode=size -lnvToolsExt\n", "-O2 -lnvToolsExt", "-O2 --compress-mode=size -ldl"},
    }));
    const test::Tree tree{{"a.cu", empty_kernel},
                          {"Makefile", settings + "NVCC = $(CUDA_HOME)/bin/nvcc\n\na: a.cu\n\t@$(NVCC) $(F) $<\n"}};
    const ProcessResult result = fix_build(tree);
    CAPTURE(result.err, tree.read("Makefile"));
    CHECK(result.status == 0);
    CHECK(built_with(tree, "make -s", "12.4") == on_old + " a.cu");
    CHECK(built_with(tree, "make -s", "13.0") == on_new + " a.cu");
}

TEST_CASE("a Makefile says why it chooses, and chooses by the release's number", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree tree{{"a.cu", empty_kernel}, {"Makefile", "SM ?= sm_30\n\na: a.cu\n\t@nvcc -arch=$(SM) a.cu\n"}};
    CHECK_THAT(fix_build(tree).err, Contains("CUDA 13.0 builds for no GPU older than sm_75"));
    CHECK_THAT(tree.read("Makefile"), Contains("# CUDA 12.0 has no sm_30.\n# CUDA 13.0 has no sm_50.\n"
                                               "ifeq ($(call cuda_at_least,13.0),yes)\nSM ?= sm_75\n"));
    for (const auto& [release, architecture] : std::map<std::string, std::string>{
             {"9.2", "30"}, {"12.0", "50"}, {"12.10", "50"}, {"14.1", "75"}, {"", "30"}}) {
        CHECK(built_with(tree, "make -s", release) == "-arch=sm_" + architecture + " a.cu");
    }
}

TEST_CASE("a run of architecture lines gets a guard for each release that differs, and no line is repeated", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const auto line = [](const std::string& number) {
        return "F += -gencode arch=compute_" + number + ",code=sm_" + number + " # for " + number + "\n";
    };
    const std::string before_13 = "ifneq ($(call cuda_at_least,13.0),yes)\n";
    const std::string from_13 = "ifeq ($(call cuda_at_least,13.0),yes)\n";
    const auto [lines, mended, on_new] = GENERATE_REF(table<std::string, std::string, std::string>({
        {line("60") + "# old\n" + line("70") + line("75"), before_13 + line("60") + "# old\n", "75"},
        {line("60") + line("70") + line("75"), before_13 + line("60") + line("70") + "endif\n" + line("75"), "75"},
        {line("75") + line("35") + line("60"),
         line("75") + "ifneq ($(call cuda_at_least,12.0),yes)\n" + line("35") + "endif\n", "75"},
        {line("60") + line("70"), line("70") + "endif\n" + from_13, "75"},
    }));
    const test::Tree tree{{"a.cu", empty_kernel}, {"Makefile", lines + "a: a.cu\n\t@nvcc $(F) a.cu\n"}};
    const std::string on_old = built_with(tree, "make -s", "11.8");
    CHECK(fix_build(tree).status == 0);
    CHECK_THAT(tree.read("Makefile"), Contains(mended));
    CHECK(built_with(tree, "make -s", "11.8") == on_old);
    CHECK(built_with(tree, "make -s", "13.0") == "-gencode arch=compute_" + on_new + ",code=sm_" + on_new + " a.cu");
}

TEST_CASE("dropping a GPU waits for --unsafe, names the GPU, and keeps the file's line ends", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const std::string text = "cmake_minimum_required(VERSION 3.20)\r\nproject(a CUDA)\r\n"
                             "set(CMAKE_CUDA_ARCHITECTURES \"60;61;75\")\r\nadd_library(a a.cu)\r\n";
    const test::Tree tree{{"a.cu", empty_kernel}, {"CMakeLists.txt", text}};
    CHECK_THAT(fix_build(tree, {}).err,
               Contains("needs --unsafe") && Contains("CUDA 13.0 builds without Pascal GPUs (sm_60, sm_61)"));
    CHECK(tree.read("CMakeLists.txt") == text);
    CHECK(fix_build(tree).status == 0);
    CHECK_THAT(
        tree.read("CMakeLists.txt"),
        Contains(
            "if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13.0)\r\n  set(CMAKE_CUDA_ARCHITECTURES \"75\")\r\n"
            "else()\r\n  set(CMAKE_CUDA_ARCHITECTURES \"60;61;75\")\r\nendif()\r\n"));
}

TEST_CASE("CMake asks nvcc for its release where it has yet to look for CUDA", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree tree{
        {"a.cu", empty_kernel},
        {"CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES 60 80)\nproject(a CUDA)\nadd_library(a a.cu)\n"}};
    CHECK(fix_build(tree).status == 0);
    const std::string text = tree.read("CMakeLists.txt");
    tree.write("head.txt", text.substr(0, text.find("project(")) + "message(\"${CMAKE_CUDA_ARCHITECTURES}\")\n");
    CHECK(built_with(tree, "cmake -P head.txt", "12.4") == "60;80");
    CHECK(built_with(tree, "cmake -P head.txt", "13.0") == "75;80");
}

TEST_CASE("setup.py chooses its strings by release", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4")) || !test::have("/usr/bin/python3")) {
        return;
    }
    const test::Tree packages{
        {"setuptools.py", "def setup(ext_modules, **rest): print(*ext_modules[0])\n"},
        {"torch/utils/cpp_extension.py",
         "BuildExtension = None\n"
         "def CUDAExtension(name, sources, extra_compile_args): return extra_compile_args['nvcc']\n"}};
    const test::Tree tree{{"a.cu", empty_kernel},
                          {"setup.py",
                           "from setuptools import setup\n"
                           "from torch.utils.cpp_extension import BuildExtension, CUDAExtension\n\n"
                           "flags = [\"--compress-mode\", \"size\", \"-gencode\"]\n"
                           "flags.append(\"arch=compute_70,code=sm_70\")\n"
                           "setup(ext_modules=[CUDAExtension('a', ['a.cu'], extra_compile_args={'nvcc': flags})],\n"
                           "      cmdclass={'build_ext': BuildExtension})\n"}};
    const std::string command = "PYTHONPATH=" + packages.path().string() + " /usr/bin/python3 setup.py";
    CHECK(fix_build(tree).status == 0);
    CHECK(built_with(tree, command, "12.4") == "-gencode arch=compute_70,code=sm_70");
    CHECK(built_with(tree, command, "13.0") == "--compress-mode size -gencode arch=compute_75,code=sm_75");
}

TEST_CASE("a standard that is too old for a header is reported once and raised, where the build file writes it") {
    if (!test::have(test::sdk("cuda-13.0"))) {
        return;
    }
    const test::Tree tree{{"Makefile", "FLAGS = -std=c++11\napp: a.cu b.cu\n\tnvcc $(FLAGS) a.cu b.cu -o app\n"},
                          {"a.cu", "#include <cooperative_groups.h>\n"},
                          {"b.cu", "#include <cooperative_groups.h>\nint main() {}\n"}};
    CHECK_THAT(tree.gpucompat({"scan", "--sdk", test::sdk("cuda-13.0")}).out,
               Contains("Makefile:1:14: error: the language standard c++11 is too old for cooperative_groups.h, which "
                        "needs C++17") &&
                   Contains("a.cu:1 includes it") && Contains("1 error"));
    CHECK(tree.gpucompat({"fix", "--write", "--unsafe", "--sdk", test::sdk("cuda-13.0")}).status == 0);
    CHECK_THAT(tree.read("Makefile"), Contains("FLAGS = -std=c++17") && Contains("FLAGS = -std=c++11"));
}

TEST_CASE("a build file is left alone where an edit could do harm that reading does not see", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const std::string rule = "a: a.cu\n\tnvcc $(F) a.cu\n";
    const test::Tree unknown{{"a.cu", empty_kernel}, {"Makefile", "F = -arch=sm_60\n" + rule + "\t./pack\n"}};
    CHECK_THAT(fix_build(unknown).err, Contains("not fixed") && Contains("Makefile:4; add --build auto"));

    const test::Tree sourced{{"a.cu", empty_kernel},
                             {"config.mk", "F=-arch=sm_60\n"},
                             {"run.sh", ". ./config.mk\n"},
                             {"Makefile", "include config.mk\n" + rule}};
    CHECK(fix_build(sourced).status == 1);
    CHECK(sourced.read("config.mk") == "F=-arch=sm_60\n");
}

TEST_CASE("setup.py keeps its own names, and its strings that stand side by side", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const auto script = [](const std::string& flag) {
        return "nvcc_release = 'any'\nsetup(ext_modules=[CUDAExtension('a', ['a.cu'], extra_compile_args={'nvcc': [" +
               flag + "]})],\n      cmdclass={'build_ext': BuildExtension})\n";
    };
    const test::Tree tree{{"a.cu", empty_kernel}, {"setup.py", script("'-arch=sm_60'")}};
    CHECK(fix_build(tree).status == 0);
    CHECK_THAT(tree.read("setup.py"), Contains("def found_nvcc_release():") && !Contains("def nvcc_release"));

    tree.write("setup.py", script("'-arch=sm_60' ''"));
    CHECK(fix_build(tree).status == 1);
    CHECK(tree.read("setup.py") == script("'-arch=sm_60' ''"));
}

TEST_CASE("a list of AMD architectures loses on each release only what that lacks", "[fix]") {
    if (!test::have(test::sdk("rocm-6.4"))) {
        return;
    }
    const auto [name, text, command, on_old,
                on_new] = GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
        {"Makefile",
         "F = --offload-arch=gfx90a --offload-arch=gfx940 --offload-arch=gfx941\na: a.hip\n\thipcc $(F) a.hip\n",
         "make -n", "=gfx90a --offload-arch=gfx940 --offload-arch=gfx941 a.hip", "hipcc --offload-arch=gfx90a a.hip"},
        {"CMakeLists.txt",
         "set(CMAKE_HIP_ARCHITECTURES \"gfx940;gfx941;gfx942\")\nmessage(\"<${CMAKE_HIP_ARCHITECTURES}>\")\n"
         "project(p HIP)\nadd_library(a a.hip)\n",
         "cmake -P CMakeLists.txt", "<gfx940;gfx941;gfx942>", "<gfx942>"},
    }));
    const test::Tree tree{{"a.hip", "#include <hip/hip_runtime.h>\n" + empty_kernel}, {name, text}};
    const ProcessResult result =
        tree.gpucompat({"fix", "--write", "--unsafe", "--sdk", test::sdk("rocm-6.4"), "--target", "rocm@6.4,rocm@7.2"});
    CAPTURE(result.err, tree.read(name));
    CHECK(result.status == 0);
    for (const auto& [release, wanted] : {std::pair("6.4", on_old), std::pair("7.2", on_new)}) {
        const test::Tree rocm{{"bin/hipconfig", std::string("#!/bin/sh\nprintf ") + release + ".43482-0f2d60242\n"}};
        std::filesystem::permissions(rocm.path() / "bin/hipconfig", std::filesystem::perms::owner_all);
        CHECK_THAT(built_with(tree, "ROCM_PATH=" + rocm.path().native() + ' ' + command, ""), Contains(wanted));
    }
}

TEST_CASE("deprecated uses are replaced on request, and the HTML report offers the whole patch", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree tree{{"a.cu", "void f() { cudaThreadSynchronize(); }\n"}};
    CHECK(tree.gpucompat({"fix", "--sdk", test::sdk("cuda-12.4")}).out.empty());
    CHECK_THAT(tree.gpucompat({"fix", "--deprecated", "--sdk", test::sdk("cuda-12.4")}).out,
               Contains("+void f() { cudaDeviceSynchronize(); }"));
    CHECK_THAT(
        tree.gpucompat({"scan", "--format", "html", "--sdk", test::sdk("cuda-12.4"), "--target", "cuda@13.0"}).out,
        Contains("download=gpucompat.patch href='data:text/x-diff,%2D%2D%2D%20a%2Fa%2Ecu%0A"));
}

TEST_CASE("a kernel template that another file instantiates gets its option", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree tree{{"k.cu", "template <class T> __global__ void k(T) {}\ntemplate __global__ void k(int);\n"},
                          {"a.cu", "template <class T> __global__ void k(T);\nint main() { k<<<1, 1>>>(1); }\n"},
                          {"Makefile", "a: a.o k.o\n\t@nvcc $^ -o $@\n%.o: %.cu\n\t@nvcc -c $<\n"}};
    CHECK(fix_build(tree).status == 0);
    CHECK(built_with(tree, "make -s k.o", "12.4") == "-c k.cu");
    CHECK(built_with(tree, "make -s k.o", "13.0") == "-static-global-template-stub=false -c k.cu");
}
