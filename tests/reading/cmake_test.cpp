#include "reading/faults.h"
#include "syntax/text.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

const std::string cmake_start = "cmake_minimum_required(VERSION 3.20)\n";

/// Its first line is the file's second.
std::string cmake_faults(const std::string& text, const std::string& release = "cuda@13.0") {
    return faults_in("CMakeLists.txt", cmake_start + text, release);
}

Unit configured_unit(const ReadTree& read, const std::string& standard, std::vector<std::string> architectures) {
    return {read.tree.path() / "k.cu", Language::cuda, Compiler::nvcc, FlagSource::database, {}, standard,
            std::move(architectures)};
}

} // namespace

TEST_CASE("a loop that writes a long text does not stop the reading") {
    CHECK(cmake_faults("project(p CUDA)\nforeach(i " + replaced(std::string(900, '.'), ".", "a ") +
                       ")\nstring(APPEND text \"" + std::string(300, 'x') +
                       "\")\nendforeach()\nset(CMAKE_CUDA_ARCHITECTURES 61)\nadd_library(t k.cu)") == "6 compute_61");
}

TEST_CASE("CMake's architectures are found however they reach a target") {
    const std::string text = GENERATE(
        "set(CMAKE_CUDA_ARCHITECTURES \"61-real;80\")\nproject(p CUDA)\nadd_library(t k.cu)",
        "set(A 61 80 CACHE STRING \"or 35\")\nadd_library(t k.cu)\nset_property(TARGET t PROPERTY CUDA_ARCHITECTURES "
        "${A})",
        "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES) set(CMAKE_CUDA_ARCHITECTURES 61)\nendif()\nproject(p "
        "CUDA)\nadd_library(t k.cu)",
        "foreach(a 61 80)\nstring(APPEND CMAKE_CUDA_FLAGS \" -gencode "
        "arch=compute_${a},code=sm_${a}\")\nendforeach()\nadd_library(t k.cu)",
        "set(CUDA_NVCC_FLAGS -O3;-arch=compute_61)\nfile(GLOB_RECURSE all *.cu)\ncuda_add_executable(t ${all})",
        "set(A -arch=compute_61)\nadd_library(t k.cu)\ntarget_compile_options(t PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-G "
        "${A}>)",
        "set(A 61)\nfunction(make name)\ncmake_parse_arguments(arg \"\" \"\" FILES ${ARGN})\nadd_library(${name} "
        "${arg_FILES})\n"
        "set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES ${A})\nendfunction()\nmake(t FILES k.cu)",
        "set(TORCH_CUDA_ARCH_LIST \"6.1 8.6+PTX\")\nfind_package(Torch)\nadd_library(t k.cu)",
        "set(A 61)\noption(USE_CUDA \"\" OFF)\nif(USE_CUDA AND UNIX)\nset(CMAKE_CUDA_ARCHITECTURES "
        "${A})\nadd_library(t k.cu)\nendif()",
        "SET (CMAKE_CUDA_ARCHITECTURES\t61 # caf\xE9\r\n  80)\r\nsome_other_macro(t k.cu)\r\n");
    CAPTURE(text);
    CHECK(cmake_faults(text) == "2 compute_61");
    CHECK(cmake_faults(text, "cuda@12.4").empty());
}

TEST_CASE("what CMake would not hand to nvcc is no fault") {
    const std::string text = GENERATE(
        "#[[\nset(CMAKE_CUDA_ARCHITECTURES 52)\n]]\nmessage(\"no sm_35\")\nadd_library(t k.cu)",
        "set(CMAKE_CUDA_ARCHITECTURES 52 80)\nlist(REMOVE_ITEM CMAKE_CUDA_ARCHITECTURES 52)\nadd_library(t k.cu)",
        "add_library(t k.cu)\nset(CMAKE_CUDA_ARCHITECTURES 52)",
        "project(p CUDA)\nif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES "
        "52)\nendif()\nadd_library(t k.cu)",
        "set(CMAKE_CUDA_ARCHITECTURES 52)\nadd_library(t k.cu)\nset_target_properties(t PROPERTIES CUDA_ARCHITECTURES "
        "OFF)",
        "if(WIN32)\nset(CMAKE_CUDA_ARCHITECTURES 52)\nendif()\nadd_library(t k.cu)",
        "add_executable(t k.cu)\nif(TARGET CUDA::nvToolsExt)\ntarget_link_libraries(t CUDA::nvToolsExt)\nendif()",
        "add_executable(t k.cu)\nfind_library(NVTX nvToolsExt)\nif(NVTX)\ntarget_link_libraries(t ${NVTX})\nendif()");
    CAPTURE(text);
    CHECK(cmake_faults(text).empty());
}

TEST_CASE("CMake's tests of the toolkit's version are decided for each release") {
    const std::string text =
        "if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13.0)\nset(wanted 70 100)\n"
        "elseif(NOT ${CUDAToolkit_VERSION_MAJOR} LESS 12)\nset(wanted 52)\nelse()\nset(wanted 35)\nendif()\n"
        "set(CMAKE_CUDA_ARCHITECTURES ${wanted})\nadd_library(t k.cu)";
    ReadTree read{{"CMakeLists.txt", text}};
    CHECK(read.faults("cuda@13.0") == "2 compute_70");
    CHECK(read.faults("cuda@12.4").empty());
    CHECK(read.flags_on("cuda@12.4") == "|compute_52|");
    CHECK(read.flags_on("cuda@11.8") == "|compute_35|");
}

TEST_CASE("what CMake may or may not do is a warning") {
    const std::string use = "\nset(CMAKE_CUDA_ARCHITECTURES ${A})\nadd_library(t k.cu)";
    const std::string text =
        GENERATE("set(A 52)\nchoose_architectures(A)", "set(A 52)\nlist(FILTER A INCLUDE REGEX 8.)",
                 "set(A 52)\nexecute_process(COMMAND x OUTPUT_VARIABLE NEW)\nif(NEW)\nset(A 80)\nendif()",
                 "set(B 52)\noption(LEGACY \"\" OFF)\nif(LEGACY)\nset(A ${B})\nendif()");
    CAPTURE(text);
    CHECK(cmake_faults(text + use) == "2 compute_52?");
    CHECK(ReadTree{
        {"CMakeLists.txt", "set(A 52)\nset(CMAKE_CUDA_ARCHITECTURES ${A} CACHE STRING \"\")\nadd_library(t k.cu)"},
        {"Makefile", "all:\n\tcmake -DCMAKE_CUDA_ARCHITECTURES=80 ."}}
              .faults("cuda@13.0")
              .empty());
}

TEST_CASE("subfolders and included files share CMake's variables") {
    ReadTree read{{"CMakeLists.txt",
                   "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\ninclude(Gpu)\nadd_subdirectory(src)"},
                  {"cmake/Gpu.cmake", "include(Gpu)\nset(CMAKE_CUDA_ARCHITECTURES 60)"},
                  {"src/CMakeLists.txt", "add_library(t ../k.cu)\ntarget_compile_definitions(t PUBLIC A=1)"}};
    CHECK((read.findings("cuda@13.0").at(0).place == Place{"cmake/Gpu.cmake", 2, 30}));
    CHECK(read.flags_on("cuda@12.4") == "|compute_60|-DA=1");
}

TEST_CASE("CMake's standards, libraries and minimum are judged as CMake does") {
    const std::string target = "\nadd_executable(t k.cu)\n";
    CHECK(cmake_faults("set(CMAKE_CUDA_STANDARD 20)\nset(CMAKE_CUDA_STANDARD_REQUIRED ON)" + target, "cuda@11.8") ==
          "2 c++20");
    CHECK(cmake_faults("set(CMAKE_CUDA_STANDARD 20)" + target, "cuda@11.8").empty());
    CHECK(cmake_faults(target + "target_compile_features(t PUBLIC cuda_std_20)", "cuda@11.8") == "4 c++20");
    CHECK(ReadTree{{"CMakeLists.txt", "set(CMAKE_CXX_STANDARD 14)" + target}}.flags_on("cuda@13.0") == "c++14||");
    CHECK(
        ReadTree{{"CMakeLists.txt", "set(CMAKE_CXX_STANDARD 14)" + target + "target_link_libraries(t Kokkos::kokkos)"}}
            .flags_on("cuda@13.0") == "||");
    CHECK(cmake_faults(target + "target_link_libraries(t CUDA::nvToolsExt)") == "4 nvToolsExt");
    CHECK(cmake_faults(target + "target_link_libraries(t ${CUDA_nvToolsExt_LIBRARY})") == "4 nvToolsExt");
    CHECK(cmake_faults("find_package(CUDAToolkit 12.2 REQUIRED)" + target, "cuda@11.8") == "2 12.2");
    CHECK(cmake_faults("set(GPU_TARGETS gfx90a gfx950)\nadd_library(t main.cpp)\ntarget_link_libraries(t hip::device)",
                       "rocm@5.7") == "2 gfx950");
}

TEST_CASE("a compile database holds one release's choice, which another need not share") {
    ReadTree read{
        {"CMakeLists.txt",
         "if(CUDAToolkit_VERSION VERSION_LESS 13)\nset(CMAKE_CUDA_ARCHITECTURES 52)\nset(CMAKE_CUDA_STANDARD 14)\n"
         "else()\nset(CMAKE_CUDA_ARCHITECTURES 80)\nset(CMAKE_CUDA_STANDARD 17)\nendif()\nadd_library(t k.cu)"}};
    const Unit unit = configured_unit(read, "c++14", {"compute_52", "sm_52"});
    CHECK(read.faults("cuda@13.0", {unit}).empty());
    CHECK(read.flags_on("cuda@13.0", unit) == "c++17|compute_80|");
    CHECK(read.flags_on("cuda@12.4", unit) == "c++14|compute_52 sm_52|");

    ReadTree by_default{{"CMakeLists.txt", cmake_start + "project(p CUDA)\nadd_library(t k.cu)"}};
    CHECK(by_default.flags_on("cuda@13.0", configured_unit(by_default, "", {"sm_52"})) == "|sm_90|");
    CHECK(by_default.flags_on("cuda@13.0", configured_unit(by_default, "", {"sm_61"})) == "|sm_61|");

    ReadTree computed{{"CMakeLists.txt", "detect(A)\nset(CMAKE_CUDA_ARCHITECTURES ${A})\nadd_library(t k.cu)"}};
    CHECK(computed.faults("cuda@13.0", {configured_unit(computed, "", {"sm_61"})}) == "3 sm_61?");

    ReadTree overridden{{"CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES 52 CACHE STRING \"\")\nadd_library(t k.cu)"}};
    CHECK(overridden.faults("cuda@13.0", {configured_unit(overridden, "", {"sm_80"})}) == "1 compute_52?");
    CHECK(overridden.faults("cuda@13.0", {configured_unit(overridden, "", {"sm_52"})}) == "1 compute_52");
}
