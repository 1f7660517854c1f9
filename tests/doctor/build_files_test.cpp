#include "support/support.h"
#include "tools/doctor/build_files.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;

namespace {

BuildFileChecks check(const test::Tree& tree, const std::string& release,
                      const std::vector<CompileCommand>& commands = {}) {
    return check_build_files(tree.path(), {tree.path()}, commands,
                             {.release = parse_release(release).value(), .root = "/gone"});
}

/// "line id" for each fault, with a question mark after a warning.
std::string faults(const std::string& release, const std::string& text, const std::string& name = "CMakeLists.txt") {
    const std::string rest = name == "Makefile" ? "\na: k.cu\n\tnvcc $(NVCCFLAGS) k.cu\n" : "\n";
    const std::string start = name == "Makefile" ? "" : "project(p CUDA)\nadd_executable(t k.cu)\n";
    std::vector<std::string> found;
    for (const Check& each : check({{name, start + text + rest}, {"k.cu", ""}}, release).checks) {
        if (each.health != Health::ok) {
            found.push_back(fmt::format("{} {}{}", each.place->line, each.id, each.health == Health::error ? "" : "?"));
        }
    }
    return fmt::format("{}", fmt::join(found, ", "));
}

} // namespace

TEST_CASE("a hard-coded architecture is found at its line, however it is written", "[doctor]") {
    const auto [name, text] = GENERATE(table<std::string, std::string>(
        {{"CMakeLists.txt", "set_property(TARGET t PROPERTY CUDA_ARCHITECTURES # old\r\n  52 75)\r\n"},
         {"CMakeLists.txt", "\nstring(APPEND CMAKE_CUDA_FLAGS \" -arch=sm_60\")"},
         {"Makefile", "\xEF\xBB\xBF\r\n\r\nNVCCFLAGS = -O2 \\\r\n  -gencode arch=compute_70,code=sm_70\r\n"},
         {"Makefile", "\n\n# sm_35\nSMS ?= 50 75\nNVCCFLAGS = $(SMS:%=-gencode arch=compute_%,code=sm_80)"}}));
    CAPTURE(text);
    CHECK_THAT(faults("cuda@13.0", text, name), Catch::EndsWith("4 architecture"));
    CHECK(faults("cuda@12.4", text, name).empty());
}

TEST_CASE("the message says which releases take the architecture", "[doctor]") {
    const test::Tree tree{{"Makefile", "a:\n\tnvcc -arch=sm_120 a.cu\n"}};
    CHECK(check(tree, "cuda@12.4").checks.at(0).message.ends_with("sm_120 needs CUDA 12.8 or later"));
    const CompileCommand command = {"/", tree.path() / "k.cu", "nvcc", Compiler::nvcc, {"-arch=sm_35"}};
    const std::vector<Check> checks = check(tree, "cuda@13.0", {command, command}).checks;
    REQUIRE(checks.size() == 1);
    CHECK(checks[0].place->file == "k.cu");
}

TEST_CASE("what is guarded is no error, and what is not understood is a warning", "[doctor]") {
    const std::string set = "set_target_properties(t PROPERTIES CUDA_ARCHITECTURES 52)\n";
    CHECK(faults("cuda@13.0", "if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)\n" + set + "endif()").empty());
    CHECK(faults("cuda@13.0", "if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER 12)\n" + set + "endif()") ==
          "4 architecture");
    CHECK(faults("cuda@13.0", "NVCCFLAGS = $(shell ./flags)", "Makefile") == "1 build-files?");
}

TEST_CASE("a standard or a library that the release lacks is found", "[doctor]") {
    const std::string standards = "set(CMAKE_CXX_FLAGS -std=c++20)\nset(CMAKE_CUDA_FLAGS -std=c++20)";
    CHECK(faults("cuda@11.8", standards) == "4 language-standard");
    CHECK(faults("cuda@11.8", "target_compile_features(t PUBLIC cuda_std_20)") == "3 language-standard");
    CHECK(faults("cuda@12.0", standards).empty());
    CHECK(faults("cuda@12.9", "find_package(CUDAToolkit)\ntarget_link_libraries(t CUDA::nvToolsExt)") == "4 library");
    CHECK(faults("cuda@13.0", "NVCCFLAGS += -lnvToolsExt\nDEPS = nvtx3/nvToolsExt.h", "Makefile") == "1 library");
    CHECK(faults("cuda@12.8", "NVCCFLAGS += -lnvToolsExt", "Makefile").empty());
}

TEST_CASE("the declared minimum is read, and held against the toolkit", "[doctor]") {
    const std::string text =
        GENERATE("\nfind_package(CUDAToolkit 12.2 REQUIRED)",
                 "if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.2)\nmessage(FATAL_ERROR old)\nendif()");
    CHECK(faults("cuda@11.8", text) == "4 declared-minimum");
    CHECK(faults("cuda@12.2", text).empty());
    const test::Tree tree{{"CMakeLists.txt", "project(p CUDA)\nadd_library(t k.cu)\n" + text}, {"k.cu", ""}};
    CHECK(check(tree, "cuda@12.4").minimum.value().release == Release{Family::cuda, 12, 2});
}
