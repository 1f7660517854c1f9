#include "build/building.h"

namespace gpucompat::test {

TEST_CASE("a Makefile that asks nvcc for its version is judged on each release's own branch") {
    const Tree tree{{"scale.cu", kernel_source},
                    {"Makefile",
                     "ifeq ($(findstring release 13,$(shell nvcc --version)),)\n"
                     "SMS = 52 70 80\n"
                     "else\n"
                     "SMS = 70 100\n"
                     "endif\n"
                     "scale: scale.cu\n"
                     "\t/usr/local/cuda/bin/nvcc $(foreach n,$(SMS),-gencode arch=compute_$n,code=sm_$n) $<\n"}};
    if (can_build({"make"})) {
        const Report report = scan_built(tree, "make");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "Makefile:4 compute_70");
    }
}

TEST_CASE("a program that the build runs is really compiled, and what is never compiled is not judged") {
    const Tree tree{{"text.c", "const char* text(void) { return \"#define WAITS 1\"; }\n"},
                    {"write.c", "#include <stdio.h>\nconst char* text(void);\nint main(void) { puts(text()); }\n"},
                    {"wait.c", "#include \"out/features.gen\"\n#include <cuda_runtime.h>\n#if WAITS\n"
                               "int wait_for_gpu(void) { return cudaThreadSynchronize(); }\n#endif\n"},
                    {"attic.c", removed_call_source},
                    {"Makefile", "wait.o: wait.c out/features.gen\n\t$(CC) -I$(CUDA_HOME)/include -c $<\n"
                                 "out/features.gen: write\n\tmkdir out && ./write >$@\n"
                                 "write: write.o libtext.a\n\t$(CC) $< -L. -ltext -o $@ && strip $@\n"
                                 "libtext.a: text.o\n\tar rcs $@ $^\n"}};
    if (can_build({"make"})) {
        const Report report = scan_built(tree, "make -j2");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "wait.c:4 cudaThreadSynchronize");
    }
}

TEST_CASE("CMake's checks get each release's answer") {
    const Tree tree{{"main.cu",
                     "#include \"config.h\"\nint main() {\n#if OLD_CALL && OLD_SYMBOL && OLD_KERNEL\n"
                     "cudaThreadSynchronize();\n#elif OLD_CALL || OLD_SYMBOL || OLD_KERNEL\n#error mixed\n#else\n"
                     "CUoffset3D offset;\n#endif\n}\n"},
                    {"config.h.in", "#include <cuda.h>\n#cmakedefine01 OLD_CALL\n#cmakedefine01 OLD_SYMBOL\n"
                                    "#cmakedefine01 OLD_KERNEL\n"},
                    {"probe.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return cudaThreadExit(); }\n"},
                    {"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(checks C CUDA)
find_package(CUDAToolkit REQUIRED)
include(CheckSymbolExists)
include(CheckFunctionExists)
set(CMAKE_REQUIRED_LIBRARIES CUDA::cudart)
check_symbol_exists(cudaThreadSynchronize cuda_runtime.h OLD_CALL)
check_function_exists(cudaThreadSynchronize OLD_SYMBOL)
try_compile(OLD_KERNEL ${CMAKE_BINARY_DIR}/probe ${CMAKE_SOURCE_DIR}/probe.cu)
configure_file(config.h.in config.h)
add_executable(main main.cu)
set_target_properties(main PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_include_directories(main PRIVATE ${CMAKE_BINARY_DIR})
)"}};
    if (can_build({"cmake", "ninja"})) {
        const Report report = scan_built(tree, "cmake -B build -G Ninja && cmake --build build");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "ok");
    }
}

TEST_CASE("what stops CMake from configuring is a finding, and the sources behind it are judged too") {
    const Tree tree{{"wait.cu", removed_call_source},
                    {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\n"
                                       "set(CMAKE_CUDA_ARCHITECTURES 61)\n"
                                       "project(wait CXX CUDA)\n"
                                       "find_package(CUDAToolkit REQUIRED)\n"
                                       "add_library(wait SHARED wait.cu)\n"
                                       "target_link_libraries(wait CUDA::nvToolsExt)\n"}};
    if (can_build({"cmake", "make"})) {
        CHECK(verdict_of(scan_built(tree, "cmake -B build && cmake --build build", "cuda@13.0"), "cuda@13.0") ==
              "CMakeLists.txt:2 compute_61\nCMakeLists.txt:6 nvToolsExt\nwait.cu:2 cudaThreadSynchronize");
    }
}

TEST_CASE("CMake's old FindCUDA module finds the stand-in") {
    const Tree tree{{"scale.cu", kernel_source},
                    {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(scale CXX)\n"
                                       "find_package(CUDA REQUIRED)\n"
                                       "list(APPEND CUDA_NVCC_FLAGS -arch=sm_60)\n"
                                       "cuda_add_executable(scale scale.cu)\n"}};
    if (can_build({"cmake", "make"})) {
        CHECK(verdict_of(scan_built(tree, "cmake -B build && make -C build", "cuda@13.0"), "cuda@13.0") ==
              "CMakeLists.txt:4 sm_60");
    }
}

TEST_CASE("Meson finds the stand-in") {
    const Tree tree{{"scale.cu", kernel_source},
                    {"meson.build",
                     "project('scale', 'cpp', 'cuda')\n"
                     "executable('scale', 'scale.cu', dependencies: dependency('cuda', modules: ['cublas']),\n"
                     "           cuda_args: ['-arch=sm_70'])\n"}};
    if (can_build({"meson", "ninja"})) {
        CHECK(verdict_of(scan_built(tree, "meson setup build && ninja -C build", "cuda@13.0"), "cuda@13.0") ==
              "meson.build:3 sm_70");
    }
}

TEST_CASE("a configure script's checks get each release's answer") {
    const Tree tree{{"wait.c", "#include <cuda_runtime.h>\n#if defined HAVE_LIBCUDART == (CUDART_VERSION >= 13000)\n"
                               "#error wrong answer\n#endif\nint no_devices;\n"},
                    {"Makefile.in", "wait.o: wait.c\n\t@CC@ @DEFS@ -I$(CUDA_HOME)/include -c $<\n"},
                    {"configure.ac", "AC_INIT([wait], [1])\nAC_PROG_CC\nLDFLAGS=-L$CUDA_HOME/lib64\n"
                                     "AC_CHECK_LIB([cudart], [cudaThreadSynchronize])\n"
                                     "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"}};
    if (can_build({"autoconf", "make"})) {
        const Report report = scan_built(tree, "autoconf && ./configure && make");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "ok");
    }
}

TEST_CASE("hipcc and CMake's HIP language are recorded") {
    const Tree tree{{"query.hip", "#include <hip/hip_runtime.h>\n"
                                  "int number(hipDeviceProp_t& device) { return device.gcnArch; }\nint main() {}\n"},
                    {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(query CXX HIP)\n"
                                       "find_package(hip REQUIRED)\nfind_package(hipblas REQUIRED)\n"
                                       "add_executable(query query.hip)\ntarget_link_libraries(query roc::hipblas)\n"}};
    if (can_build({"cmake", "make"}, "rocm-5.7")) {
        const Report by_hand = scan_built(tree, "hipcc query.hip -o query", "rocm@5.7,rocm@6.4", "rocm-5.7");
        CHECK(verdict_of(by_hand, "rocm@5.7") == "ok");
        CHECK(verdict_of(by_hand, "rocm@6.4") == "query.hip:2 hipDeviceProp_t::gcnArch");
        CHECK(verdict_of(scan_built(tree, "cmake -B build && cmake --build build", "rocm@6.4", "rocm-5.7"),
                         "rocm@6.4") == "query.hip:2 hipDeviceProp_t::gcnArch");
    }
}

TEST_CASE("the stand-in has each release's own layout") {
    const Tree tree{
        {"scale.cu", kernel_source},
        {"Makefile", "SM = $(if $(wildcard $(CUDA_HOME)/include/cccl),70,80)\nall:\n\tnvcc -arch=sm_$(SM) scale.cu\n"},
        {"old/a.hip", "#include <hip/hip_runtime.h>\nint main() {}\n"},
        {"old/Makefile", "all:\n\t/opt/rocm/hip/bin/hipcc a.hip\n"}};
    if (can_build({"make"}) && can_build({}, "rocm-5.7")) {
        CHECK(verdict_of(scan_built(tree, "make"), "cuda@12.4") == "ok");
        CHECK_THAT(verdict_of(scan_built(tree, "make"), "cuda@13.0"), Catch::EndsWith(" sm_70"));
        const Report report = scan_built(tree, "make -C old", "rocm@5.7,rocm@6.4", "rocm-5.7");
        CHECK(verdict_of(report, "rocm@5.7") == "ok");
        CHECK(status_on(report, "rocm@6.4") == Status::broken);
    }
}

TEST_CASE("the toolkits' CMake packages take only their own major version") {
    const auto [package, toolkit, taking, refusing] =
        GENERATE(table<std::string, std::string, std::string, std::string>({
            {"hip 5.4", "rocm-5.7", "rocm@5.7", "rocm@6.4"},
            {"hip 7.1", "rocm-5.7", "rocm@10.0", "rocm@7.0"},
            {"Thrust 2.1", "cuda-12.4", "cuda@12.4", "cuda@13.0"},
        }));
    CAPTURE(package);
    const Tree tree{{"a.cpp", toolkit == "cuda-12.4" ? "#include <cuda.h>\n" : "#include <hip/hip_runtime_api.h>\n"},
                    {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p CXX)\nfind_package(" + package +
                                           " REQUIRED)\nadd_library(a a.cpp)\n"
                                           "target_compile_definitions(a PRIVATE __HIP_PLATFORM_AMD__)\n"}};
    if (can_build({"cmake", "make"}, toolkit)) {
        const std::string command = "cmake -B build && cmake --build build";
        CHECK(verdict_of(scan_built(tree, command, taking, toolkit), taking) == "ok");
        CHECK_THAT(verdict_of(scan_built(tree, command, refusing, toolkit), refusing),
                   Catch::StartsWith("CMakeLists.txt:3 "));
    }
}

TEST_CASE("ROCm's FindHIP module and CMake tools are there") {
    const Tree tree{{"query.cpp", "#include <hip/hip_runtime.h>\n__global__ void k() {}\n#ifdef ASKS\n"
                                  "int number(hipDeviceProp_t& device) { return device.gcnArch; }\n#endif\n"},
                    {"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(query CXX)
list(APPEND CMAKE_MODULE_PATH /opt/rocm/lib/cmake/hip)
find_package(HIP 5.0 REQUIRED)
find_package(ROCM REQUIRED)
include(ROCMSetupVersion)
rocm_setup_version(VERSION 1.2.3)
set_source_files_properties(query.cpp PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_library(query SHARED query.cpp HIPCC_OPTIONS -O2)
target_compile_definitions(query PRIVATE ASKS)
)"}};
    if (can_build({"cmake", "make"}, "rocm-5.7")) {
        const Report report = scan_built(tree, automatic_build, "rocm@5.7,rocm@6.4", "rocm-5.7");
        CHECK(verdict_of(report, "rocm@5.7") == "ok");
        CHECK(verdict_of(report, "rocm@6.4") == "query.cpp:4 hipDeviceProp_t::gcnArch");
    }
}

TEST_CASE("a kernel template from another file does not link on CUDA 13, unless a flag allows it") {
    const Tree tree{{"fill.cu", "template <class T> __global__ void fill(T*) {}\n"
                                "template __global__ void fill<float>(float*);\n"
                                "template <> __global__ void fill<int>(int*) {}\n"},
                    {"main.cu", "template <class T> __global__ void fill(T*);\n"
                                "template <> __global__ void fill<int>(int*);\n"
                                "template <class T> __global__ void own(T*) {}\n"
                                "inline void unused() { fill<char><<<1, 1>>>(nullptr); }\n"
                                "template <class T> void launch(T* cells) { fill<T><<<1, 1>>>(cells); }\n"
                                "void fine() { fill<int><<<1, 1>>>(nullptr); own<int><<<1, 1>>>(nullptr); }\n"
                                "int main() { launch<float>(nullptr); }\n"}};
    if (can_build({})) {
        const Report report = scan_built(tree, "nvcc -c main.cu fill.cu && nvcc main.o fill.o");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "main.cu:5 fill");
        for (const char* const command : {"nvcc -rdc=true main.cu fill.cu", "nvcc -c main.cu fill.cu",
                                          "nvcc -static-global-template-stub=false main.cu fill.cu"}) {
            CHECK(verdict_of(scan_built(tree, command, "cuda@13.0"), "cuda@13.0") == "ok");
        }
    }
}

TEST_CASE("a kernel template from another file is found in a header that is precompiled") {
    const Tree tree{{"fill.cu", "template <class T> __global__ void fill(T*) {}\n"
                                "template __global__ void fill<float>(float*);\n"
                                "int main() {}\n"},
                    {"launch.h", "template <class T> __global__ void fill(T*);\n"
                                 "void launch(float* cells) { fill<float><<<1, 1>>>(cells); }\n"}};
    for (const char* const name : {"a.cu", "b.cu", "c.cu"}) {
        tree.write(name, "#include \"launch.h\"\n");
    }
    if (can_build({})) {
        const Report report = scan_built(tree, "nvcc a.cu b.cu c.cu fill.cu -Xlinker --allow-multiple-definition");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "launch.h:2 fill");
    }
}

TEST_CASE("CMake finds Open MPI in the sandbox") {
    const Tree tree{{"CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\n"
                                       "find_package(MPI REQUIRED)\nfind_package(CUDAToolkit REQUIRED)\n"
                                       "add_library(p wait.cpp)\ntarget_link_libraries(p MPI::MPI_CXX CUDA::cudart)\n"},
                    {"wait.cpp", removed_call_source}};
    if (can_build({"cmake", "make", "mpicxx"})) {
        const Report report = scan_built(tree, "cmake -B build && cmake --build build");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK(verdict_of(report, "cuda@13.0") == "wait.cpp:2 cudaThreadSynchronize");
    }
}

} // namespace gpucompat::test
