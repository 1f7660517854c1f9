#include "base/syntax/text.h"
#include "reading/faults.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

const std::string cmake_start = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX CUDA)\n";

/// Its first line is the file's third.
std::string cmake_faults(const std::string& text, const std::string& release = "cuda@13.0") {
    return faults_in("CMakeLists.txt", cmake_start + text, release);
}

} // namespace

TEST_CASE("a loop that writes a long text does not stop the reading") {
    CHECK(cmake_faults("foreach(i " + replaced(std::string(900, '.'), ".", "a ") + ")\nstring(APPEND text \"" +
                       std::string(300, 'x') +
                       "\")\nendforeach()\nset(CMAKE_CUDA_ARCHITECTURES 61)\nadd_library(t k.cu)") == "6 compute_61");
}

TEST_CASE("CMake's architectures are found however they reach a target") {
    const std::string text = GENERATE(
        "set(CMAKE_CUDA_ARCHITECTURES \"61-real;80\")\nadd_library(t k.cu)",
        "set(A 61 80 CACHE STRING \"or 35\")\nadd_library(t k.cu)\nset_property(TARGET t PROPERTY CUDA_ARCHITECTURES "
        "${A})",
        "foreach(a 61 80)\nstring(APPEND CMAKE_CUDA_FLAGS \" -gencode "
        "arch=compute_${a},code=sm_${a}\")\nendforeach()\nadd_library(t k.cu)",
        "set(CUDA_NVCC_FLAGS -O3;-arch=compute_61)\nfind_package(CUDA)\nfile(GLOB_RECURSE all *.cu)\n"
        "cuda_add_executable(t ${all})",
        "set(A 6.1)\nfind_package(CUDA)\ncuda_select_nvcc_arch_flags(F ${A})\nlist(APPEND CUDA_NVCC_FLAGS ${F})\n"
        "cuda_add_library(t k.cu)",
        "set(A -arch=compute_61)\nadd_library(t k.cu)\ntarget_compile_options(t PRIVATE "
        "\"$<$<COMPILE_LANGUAGE:CUDA>:-G;${A}>\")",
        "set(CMAKE_CUDA_ARCHITECTURES 61)\naux_source_directory(. all)\nadd_library(t ${all})",
        "set(CUDA_NVCC_FLAGS -arch=compute_61)\nfind_package(CUDA)\ncuda_compile(objects k.cu)\n"
        "add_library(t main.cpp ${objects})",
        "set(CMAKE_CUDA_ARCHITECTURES 61)\nfind_package(Threads)\nif(NOT TARGET t)\nadd_library(t k.cu)\nendif()",
        "set(CMAKE_CUDA_ARCHITECTURES 61)\nset_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)\nadd_library(t "
        "k.cu)",
        "set(A 61)\nfunction(make name)\nadd_library(${name} ${ARGN})\n"
        "set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES ${A})\nendfunction()\nmake(t k.cu)",
        "set(A 61)\noption(USE_CUDA \"\" OFF)\nif(USE_CUDA AND UNIX)\nset(CMAKE_CUDA_ARCHITECTURES "
        "${A})\nadd_library(t k.cu)\nendif()",
        "SET (CMAKE_CUDA_ARCHITECTURES\t61 # caf\xE9\r\n  80)\r\nADD_LIBRARY(t k.cu)\r\n");
    CAPTURE(text);
    CHECK(cmake_faults(text) == "3 compute_61");
    CHECK(cmake_faults(text, "cuda@12.4").empty());
}

TEST_CASE("what CMake would not hand to nvcc is no fault") {
    const std::string text = GENERATE(
        "#[[\nset(CMAKE_CUDA_ARCHITECTURES 52)\n]]\nmessage(\"no sm_35\")\nadd_library(t k.cu)",
        "set(CMAKE_CUDA_ARCHITECTURES 52 80)\nlist(REMOVE_ITEM CMAKE_CUDA_ARCHITECTURES 52)\nadd_library(t k.cu)",
        "add_library(t k.cu)\nset(CMAKE_CUDA_ARCHITECTURES 52)",
        "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 52)\nendif()\nadd_library(t k.cu)",
        "set(CMAKE_CUDA_ARCHITECTURES 52)\nadd_library(t k.cu)\nset_target_properties(t PROPERTIES CUDA_ARCHITECTURES "
        "OFF)",
        "if(WIN32)\nset(CMAKE_CUDA_ARCHITECTURES 52)\nendif()\nadd_library(t k.cu)",
        "option(LEGACY \"\" OFF)\nif(LEGACY)\nset(CMAKE_CUDA_ARCHITECTURES 52)\nendif()\nadd_library(t k.cu)",
        "find_package(CUDAToolkit)\nadd_executable(t k.cu)\nif(TARGET CUDA::nvToolsExt)\n"
        "target_link_libraries(t CUDA::nvToolsExt)\nendif()",
        "add_executable(t k.cu)\nfind_library(NVTX nvToolsExt)\nif(NVTX)\ntarget_link_libraries(t ${NVTX})\nendif()");
    CAPTURE(text);
    CHECK(cmake_faults(text).empty());
}

TEST_CASE("CMake's tests of the toolkit's version are decided for each release") {
    ReadTree read{{"CMakeLists.txt",
                   cmake_start + "find_package(CUDAToolkit)\n"
                                 "if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13.0)\nset(wanted 70 100)\n"
                                 "elseif(NOT ${CUDAToolkit_VERSION_MAJOR} LESS 12)\nset(wanted 52)\nelse()\n"
                                 "set(wanted 35)\nendif()\n"
                                 "set(CMAKE_CUDA_ARCHITECTURES ${wanted})\nadd_library(t k.cu)"}};
    CHECK(read.faults("cuda@13.0") == "5 compute_70");
    CHECK(read.faults("cuda@12.4").empty());
    CHECK(read.flags_on("cuda@12.4") == "|compute_52 sm_52|");
    CHECK(read.flags_on("cuda@11.8") == "|compute_35 sm_35|");
}

TEST_CASE("what CMake cannot be seen to do is not known, on its line") {
    const std::string line =
        GENERATE("choose_architectures(A)", "execute_process(COMMAND ./gpus OUTPUT_VARIABLE A)",
                 "file(STRINGS gpus.txt A)", "include(SomeoneElses)", "cmake_language(EVAL CODE \"set(A 52)\")",
                 "add_compile_options($<TARGET_PROPERTY:other,FLAGS>)");
    CAPTURE(line);
    CHECK(cmake_faults("set(A 80)\n" + line + "\nset(CMAKE_CUDA_ARCHITECTURES ${A})\nadd_library(t k.cu)") ==
          "4 not known");
    CHECK(cmake_faults("add_library(t k.cu)\nset_target_properties(t PROPERTIES CUDA_PTX_COMPILATION ON)") ==
          "4 not known");
}

TEST_CASE("a build that hands CMake its settings is not taken for a plain run of CMake") {
    CHECK_THAT(
        (ReadTree{{"CMakeLists.txt",
                   "set(CMAKE_CUDA_ARCHITECTURES 52 CACHE STRING \"\")\n" + cmake_start + "add_library(t k.cu)"},
                  GENERATE(std::pair<const std::string, std::string>("Makefile",
                                                                     "all:\n\tcmake -DCMAKE_CUDA_ARCHITECTURES=80 ."),
                           std::pair<const std::string, std::string>(
                               "pyproject.toml", "[tool.scikit-build.cmake.define]\nCMAKE_CUDA_ARCHITECTURES = '80'"))}
             .faults("cuda@13.0")),
        Catch::EndsWith("not known"));
}

TEST_CASE("a file that leaves CMake's flags alone does not stand in its way") {
    using File = std::pair<const std::string, std::string>;
    const File beside =
        GENERATE(File("Makefile", "all:\n\tcmake -DCMAKE_BUILD_TYPE=Release ."),
                 File("pyproject.toml", "\xEF\xBB\xBF[tool.scikit-build]\r\n# cmake.define.A = '-DB'\r\n"
                                        "wheel.packages = ['caf\xC3\xA9']\r\n"));
    CHECK(ReadTree{{"CMakeLists.txt", cmake_start + "add_library(t k.cu)"}, beside}.faults("cuda@13.0").empty());
}

TEST_CASE("a pyproject.toml that is no TOML is named, with its line") {
    CHECK_THAT((ReadTree{{"pyproject.toml", "[project]\nname = x\n"}}.gap("cuda@13.0").value_or(BuildGap()).what),
               Catch::Contains("pyproject.toml:2 is not valid TOML"));
}

TEST_CASE("AMD's helpers for packaging change no command, and their version is that of a release") {
    const auto faults = [](const std::string& version, const std::string& release) {
        return faults_in("CMakeLists.txt",
                         "project(p CXX)\nfind_package(ROCM " + version +
                             " REQUIRED)\ninclude(ROCMInstallTargets)\nfind_package(hip)\nadd_library(t main.cpp)\n"
                             "target_link_libraries(t hip::device)\nrocm_install(TARGETS t)",
                         release);
    };
    CHECK(faults("0.8", "rocm@6.4").empty());
    CHECK(faults("0.8", "rocm@5.2") == "2 stops");
    CHECK(faults("0.11", "rocm@6.4") == "2 not known");
}

TEST_CASE("subfolders and included files share CMake's variables") {
    ReadTree read{
        {"CMakeLists.txt",
         cmake_start + "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\ninclude(Gpu)\nadd_subdirectory(src)"},
        {"cmake/Gpu.cmake", "\nset(CMAKE_CUDA_ARCHITECTURES 60)"},
        {"src/CMakeLists.txt", "add_library(t ../k.cu)\ntarget_compile_definitions(t PUBLIC A=1)"}};
    CHECK((read.findings("cuda@13.0").at(0).place == Place{"cmake/Gpu.cmake", 2, 30}));
    CHECK(read.flags_on("cuda@12.4") == "|compute_60 sm_60|-DA=1");
}

TEST_CASE("CMake's standards, libraries and minimum are judged as CMake does") {
    const std::string target = "\nadd_executable(t k.cu)\n";
    CHECK(cmake_faults("set(CMAKE_CUDA_STANDARD 20)\nset(CMAKE_CUDA_STANDARD_REQUIRED ON)" + target, "cuda@11.8") ==
          "3 c++20");
    CHECK(cmake_faults("set(CMAKE_CUDA_STANDARD 20)" + target, "cuda@11.8").empty());
    CHECK(cmake_faults(target + "target_compile_features(t PUBLIC cuda_std_20)", "cuda@11.8") == "5 c++20");
    CHECK(cmake_faults("find_package(CUDAToolkit)" + target + "target_link_libraries(t CUDA::nvToolsExt)") ==
          "5 nvToolsExt");
    CHECK(cmake_faults("find_package(CUDA)" + target + "target_link_libraries(t ${CUDA_nvToolsExt_LIBRARY})") ==
          "5 nvToolsExt");
    CHECK(cmake_faults("find_package(CUDAToolkit 12.2 REQUIRED)" + target, "cuda@11.8") == "3 stops");
    CHECK(cmake_faults("find_package(CUDAToolkit 12.2 REQUIRED)" + target, "cuda@12.2").empty());
}

TEST_CASE("HIP's CMake package gives its architectures, and takes only its own major version") {
    const auto faults = [](const std::string& version, const std::string& release) {
        return faults_in("CMakeLists.txt",
                         "project(p CXX)\nset(GPU_TARGETS gfx90a gfx950)\nfind_package(hip " + version +
                             " REQUIRED)\nadd_library(t main.cpp)\ntarget_link_libraries(t hip::device)",
                         release);
    };
    CHECK(faults("", "rocm@5.7") == "2 gfx950");
    CHECK(faults("6.0", "rocm@6.4").empty());
    CHECK(faults("6.0", "rocm@7.0") == "3 stops");
}

TEST_CASE("a setting of CMake's own that reading does not follow is not known") {
    const std::string setting =
        GENERATE("set(CMAKE_CUDA_FLAGS_INIT -arch=sm_60)", "set(ENV{CUDAARCHS} 60)",
                 "set(CMAKE_COMPILE_WARNING_AS_ERROR ON)", "list(APPEND CMAKE_CUDA_COMPILER_LAUNCHER sh wrap.sh)",
                 "find_package(Own PATHS .)", "file(APPEND k.cu x)", "execute_process(COMMAND sh patch.sh)",
                 "find_file(V thrust/version.h REQUIRED)", "FetchContent_Declare(own SOURCE_DIR own)");
    CAPTURE(setting);
    ReadTree read{{"CMakeLists.txt", cmake_start + setting + "\nadd_library(t k.cu)"}, {"OwnConfig.cmake", ""}};
    CHECK(read.faults("cuda@13.0") == "3 not known");
    CHECK(cmake_faults("set(CMAKE_CUDA_COMPILER_LAUNCHER ccache)\nadd_library(t k.cu)").empty());
}

TEST_CASE("a source gets the definition that CMake adds by itself") {
    ReadTree read{{"CMakeLists.txt", cmake_start + "add_subdirectory(external/a)"},
                  {"external/a/CMakeLists.txt", "add_library(a-b SHARED k.cu)"},
                  {"external/a/k.cu", ""}};
    CHECK_THAT(read.flags_on("cuda@13.0", "external/a/k.cu"), Catch::EndsWith("|-Da_b_EXPORTS"));
}

TEST_CASE("a top file without project() compiles C++, as CMake has it") {
    ReadTree read{{"CMakeLists.txt", "find_package(CUDA)\ncuda_add_executable(a k.cu main.cpp)\n"}};
    CHECK(read.builds.commands_for(read.tree.path() / "main.cpp", parse_release("cuda@13.0").value()).size() == 1);
}
