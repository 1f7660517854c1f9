#include "doctor/build_files.h"
#include "support/support.h"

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
    std::vector<std::string> found;
    for (const Check& each : check({{name, text}}, release).checks) {
        if (each.health != Health::ok) {
            found.push_back(fmt::format("{} {}{}", each.place->line, each.id, each.health == Health::error ? "" : "?"));
        }
    }
    return fmt::format("{}", fmt::join(found, ", "));
}

} // namespace

TEST_CASE("a hard-coded architecture is found at its line, however it is written", "[doctor]") {
    const auto [name, text] = GENERATE(table<std::string, std::string>(
        {{"CMakeLists.txt", "project(p)\nset(CMAKE_CUDA_ARCHITECTURES \"70-real;80\")"},
         {"CMakeLists.txt", "\xEF\xBB\xBFset_property(TARGET t PROPERTY CUDA_ARCHITECTURES # old\r\n  52 75)\r\n"},
         {"CMakeLists.txt", "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 61)\nendif()"},
         {"CMakeLists.txt", "\nset(TORCH_CUDA_ARCH_LIST 7.0 8.6+PTX)"},
         {"CMakeLists.txt", "\nstring(APPEND CMAKE_CUDA_FLAGS \" -arch=sm_60\")"},
         {"Makefile", "NVCCFLAGS = -O2 \\\r\n  -gencode arch=compute_70,code=sm_70\r\n"},
         {"Makefile", "# sm_35\nSMS ?= 50 75\n"}}));
    CAPTURE(text);
    CHECK(faults("cuda@13.0", text, name) == "2 architecture");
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

TEST_CASE("what is guarded, removed or only mentioned is no error", "[doctor]") {
    const std::string set = "set(CMAKE_CUDA_ARCHITECTURES 52)\n";
    CHECK(faults("cuda@13.0", "if(CUDAToolkit_VERSION VERSION_LESS 13)\n" + set + "endif()").empty());
    CHECK(faults("cuda@13.0", "if(${CUDA_VERSION_MAJOR} GREATER 12)\nelse()\n" + set + "endif()").empty());
    CHECK(faults("cuda@13.0", "if(OLD OR MY_VERSION LESS 13)\n" + set + "endif()") == "2 architecture?");
    CHECK(faults("cuda@13.0", "if(CUDA_VERSION VERSION_GREATER_EQUAL \"12.0\")\n" + set + "endif()") ==
          "2 architecture");
    CHECK(faults("cuda@13.0", "if(LEGACY)\n" + set + "endif()") == "2 architecture?");
    CHECK(faults("cuda@13.0", set, "presets/old.cmake") == "1 architecture?");
    CHECK(faults("cuda@13.0", set + "list(REMOVE_ITEM CMAKE_CUDA_ARCHITECTURES 52)").empty());
    CHECK(
        faults("cuda@13.0", "#[[\n" + set + "]]\nmessage(\"no sm_35\")\nset(A 75 CACHE STRING \"or sm_35\")").empty());
    CHECK(faults("cuda@13.0",
                 "ifeq ($(shell test $(CUDA_MAJOR) -lt 13; echo $$?),0)\nNVCCFLAGS += -arch=sm_50\nendif\n",
                 "Makefile") == "2 architecture?");
}

TEST_CASE("a standard or a library that the release lacks is found", "[doctor]") {
    const std::string standards = "set(CMAKE_CXX_FLAGS -std=c++20)\nset(CMAKE_CUDA_FLAGS -std=c++20)";
    CHECK(faults("cuda@11.8", standards) == "2 language-standard");
    CHECK(faults("cuda@11.8", "target_compile_features(t PUBLIC cuda_std_20)") == "1 language-standard");
    CHECK(faults("cuda@12.0", standards).empty());
    CHECK(faults("cuda@12.9", "target_link_libraries(t\n CUDA::nvToolsExt)") == "2 library");
    CHECK(faults("cuda@13.0", "LIBS += -lnvToolsExt\nDEPS = nvtx3/nvToolsExt.h", "Makefile") == "1 library");
    CHECK(faults("cuda@12.8", "LIBS += -lnvToolsExt", "Makefile").empty());
}

TEST_CASE("the declared minimum is read, and held against the toolkit", "[doctor]") {
    const std::string text =
        GENERATE("find_package(CUDAToolkit 12.2 REQUIRED)",
                 "if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.2)\nmessage(FATAL_ERROR old)\nendif()");
    CHECK(faults("cuda@11.8", text) == "1 declared-minimum");
    CHECK(faults("cuda@12.2", text).empty());
    CHECK(check({{"CMakeLists.txt", text}}, "cuda@12.4").minimum.value().release == Release{Family::cuda, 12, 2});
}
