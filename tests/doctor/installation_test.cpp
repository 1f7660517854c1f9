#include "machine/toolchain/advisories.h"
#include "support/support.h"
#include "tools/doctor/host_compiler.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

/// A made-up machine with CUDA 12.4 in new/, 11.8 in old/ and ROCm 6.1 in rocm/.
struct Site : test::Tree {
    Site()
        : Tree{{"new/include/cuda.h", "#define CUDA_VERSION 12040\n"},
               {"new/lib64/libcudart.so.12.4.127", ""},
               {"new/lib64/stubs/libcuda.so", ""},
               {"old/include/cuda.h", "#define CUDA_VERSION 11080\n"},
               {"old/lib64/libcudart.so.11.8.89", ""},
               {"rocm/include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 1\n"}} {}

    Toolkit toolkit(const std::string& name) const { return toolkits_under(path() / name, "PATH").at(0); }

    Machine machine(const std::string& variable = "A", const std::string& folder = "") const {
        return {{{variable, path() / folder}}, path()};
    }

    fs::path program(const std::string& name, const std::string& script) const {
        write(name, "#!/bin/sh\n" + script);
        fs::permissions(path() / name, fs::perms::owner_all);
        return path() / name;
    }
};

std::string said(const std::vector<Check>& checks) {
    std::string text;
    for (const Check& check : checks) {
        if (check.health != Health::ok) {
            text +=
                (check.health == Health::error ? "error: " : "warning: ") + check.message + " = " + check.advice + "\n";
        }
    }
    return text;
}

} // namespace

TEST_CASE("every part of a toolkit must be of one release", "[doctor]") {
    const Site site;
    site.write("new/version.json", R"({"cuda": {"version": "12.4.1"}})");
    CHECK(said({check_versions(site.toolkit("new"), {12, 4})}).empty());
    CHECK_THAT(said({check_versions(site.toolkit("new"), {12, 6})}),
               Contains("error: ") && Contains("nvcc is of 12.6"));
    const auto [file, text, message] = GENERATE(table<std::string, std::string, std::string>(
        {{"include/cuda_runtime_api.h", "#define CUDART_VERSION 12010\n", "cuda_runtime_api.h is of 12.1"},
         {"lib/libcudart.so.11.7.99", "", "libcudart.so.11.7.99 is of 11.7"},
         {"version.json", "\xEF\xBB\xBF{\"cuda\": {\"version\": \"12.2.0\"}}\r\n", "version.json is of 12.2"},
         {"version.txt", "CUDA Version 10.2.89\n", "version.txt is of 10.2"}}));
    fs::remove_all(site.path() / "new/lib64");
    site.write("new/" + file, text);
    CHECK_THAT(said({check_versions(site.toolkit("new"), {})}), Contains("error: ") && Contains(message));
}

TEST_CASE("each variable must point at the toolkit in use", "[doctor]") {
    const Site site;
    site.program("new/bin/nvcc", "");
    site.program("old/bin/nvcc", "");
    const auto [variable, folder, start, advice] = GENERATE(table<std::string, std::string, std::string, std::string>(
        {{"PATH", "/bin", "error: the nvcc on PATH", "export PATH="},
         {"CUDA_HOME", "", "error: CUDA_HOME", "export CUDA_HOME="},
         {"CPATH", "/include/", "error: CPATH", "out of CPATH"},
         {"LD_LIBRARY_PATH", "/lib64", "warning: LD_LIBRARY_PATH", "out of LD_LIBRARY_PATH"}}));
    CHECK(said(check_environment(site.toolkit("new"), site.machine(variable, "new" + folder))).empty());
    CHECK_THAT(said(check_environment(site.toolkit("new"), site.machine(variable, "old" + folder))),
               Catch::StartsWith(start) && Contains("11.8") && Contains(advice));
}

TEST_CASE("another release in /usr/include is a warning", "[doctor]") {
    const Site site;
    site.write("usr/include/cuda.h", "#define CUDA_VERSION 11080\n");
    CHECK(said(check_environment(site.toolkit("old"), site.machine())).empty());
    CHECK_THAT(said(check_environment(site.toolkit("new"), site.machine())),
               Contains("usr/include holds the headers of CUDA 11.8"));
}

TEST_CASE("a stub libcuda is found wherever the loader would take it", "[doctor]") {
    const Site site;
    CHECK(said({check_stubs(site.machine("LD_LIBRARY_PATH", "new/lib64"))}).empty());
    CHECK_THAT(said({check_stubs(site.machine("LD_LIBRARY_PATH", "new/lib64/stubs"))}), Catch::StartsWith("warning: "));
    fs::create_symlink("stubs/libcuda.so", site.path() / "new/lib64/libcuda.so.1");
    site.write("etc/ld.so.conf.d/cuda.conf", "# CUDA\n/new/lib64\n");
    CHECK_THAT(said({check_stubs(site.machine())}), Catch::StartsWith("error: ") && Contains("= rm "));
}

TEST_CASE("ROCm's version file must be N.N.N and agree with the headers", "[doctor]") {
    const Site site;
    const auto verdict = [&](const std::string& text) {
        site.write("rocm/.info/version", text);
        return said({check_rocm_version(site.toolkit("rocm"))});
    };
    CHECK(said({check_rocm_version(site.toolkit("rocm"))}).empty());
    CHECK(verdict("6.1.2-119\n").empty());
    CHECK(verdict("6.1.0\r\n").empty());
    CHECK_THAT(verdict("60100-66\n"),
               Catch::StartsWith("error: ") && Contains("ROCM_VERSION undefined") && Contains("echo 6.1.0"));
    CHECK_THAT(verdict("60103"), Contains("echo 6.1.3"));
    CHECK_THAT(verdict(""), Contains("echo 6.1.0"));
    CHECK_THAT(verdict("5.7.1-98"), Catch::StartsWith("error: ") && Contains("headers are of 6.1"));
}

TEST_CASE("a driver is full, minor-compatible or unsupported", "[doctor]") {
    const Site site;
    CHECK_THAT(check_driver({Family::cuda, 12, 4}, site.machine()).message, Contains("no NVIDIA driver"));
    const auto [driver, health, verdict] = GENERATE(
        table<std::string, Health, std::string>({{"550.54.14", Health::ok, "full: "},
                                                 {"570.26", Health::ok, "full: "},
                                                 {"535.104.05", Health::warning, "minor-compatible: driver 535.104.05"},
                                                 {"520.61.05", Health::error, "unsupported: "}}));
    site.program("bin/nvidia-smi", "echo " + driver);
    const Check asked = check_driver({Family::cuda, 12, 4}, site.machine("PATH", "bin"));
    site.write("proc/driver/nvidia/version",
               "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  " + driver + "  Release\n");
    const Check read = check_driver({Family::cuda, 12, 4}, site.machine());
    CHECK(read.health == health);
    CHECK_THAT(read.message, Catch::StartsWith(verdict));
    CHECK(asked.message == read.message);
    CHECK(check_driver({Family::cuda, 19, 0}, site.machine()).health == Health::warning);
}

TEST_CASE("libcuda may be newer than the kernel's module only as the compatibility package", "[doctor]") {
    const Site site;
    site.write("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  470.57.02  Tue\n");
    const std::string folder = GENERATE("usr/lib64", "new/compat");
    site.write(folder + "/libcuda.so.550.54.15", "");
    fs::create_symlink("libcuda.so.550.54.15", site.path() / folder / "libcuda.so.1");
    CHECK_THAT(check_driver({Family::cuda, 12, 4}, site.machine("LD_LIBRARY_PATH", folder)).message,
               Catch::StartsWith(folder == "new/compat" ? "full: " : "the kernel's module is of driver 470.57.02"));
}

TEST_CASE("the known bad pairs are objected to, and their neighbours are not", "[doctor]") {
    const Site site;
    site.write("kit/include/cuda.h", "#define CUDA_VERSION 11050\n");
    const auto objection = [&](const Version& gcc, const Version& glibc) {
        return said(objections_to({Compiler::gcc, gcc, glibc}, site.toolkit("kit")));
    };
    CHECK(objection({10, 4, 0}, {2, 35}).empty());
    CHECK_THAT(objection({11, 4, 0}, {2, 35}), Contains("std_function.h"));
    CHECK_THAT(objection({12, 1, 0}, {2, 35}), Contains("GCC 11 at most") && !Contains("std_function.h"));
    CHECK_THAT(objection({4, 9, 3}, {2, 17}), Catch::StartsWith("warning: ") && Contains("-std=c++11"));
    site.write("kit/include/crt/math_functions.h", "double cospi(double x) noexcept(true);");
    CHECK(objection({10, 4, 0}, {2, 41}).empty());
}

TEST_CASE("the limits and the clash with glibc are read from the real headers", "[doctor]") {
    const auto [name, gcc, clang, first_bad_glibc] = GENERATE(table<std::string, int, int, int>(
        {{"cuda-11.8", 11, 14, 41}, {"cuda-12.4", 13, 17, 41}, {"cuda-13.0", 15, 20, 42}}));
    if (!test::have(test::sdk(name))) {
        return;
    }
    const Toolkit toolkit = identify_toolkits(test::sdk(name))[0];
    CHECK(newest_accepted(toolkit, Compiler::gcc) == gcc);
    CHECK(newest_accepted(toolkit, Compiler::clang) == clang);
    CHECK(objections_to({Compiler::gcc, {10}, {2, first_bad_glibc - 1}}, toolkit).empty());
    CHECK_THAT(said(objections_to({Compiler::gcc, {10}, {2, first_bad_glibc}}, toolkit)), Contains("math_functions.h"));
}

TEST_CASE("the real nvcc 11.8 refuses GCC 12, and 12.4 accepts it", "[doctor]") {
    if (!test::have("/usr/bin/g++-12") || !test::have(test::sdk("cuda-11.8/bin/nvcc")) ||
        !test::have(test::sdk("cuda-12.4/bin/nvcc")) || !test::have(test::sdk("host-gcc-10"))) {
        return;
    }
    const auto verdict = [](const std::string& name) {
        const Toolkit toolkit = identify_toolkits(test::sdk(name))[0];
        CHECK(version_of_compiler(compiler_of(toolkit).value()) == numbers_of(toolkit.release));
        return said(check_cuda_compilers(toolkit, compiler_of(toolkit), "/usr/bin/g++-12", Machine::current()));
    };
    CHECK(verdict("cuda-12.4").empty());
    CHECK_THAT(verdict("cuda-11.8"), Catch::StartsWith("error: CUDA 11.8 refuses GCC 12") &&
                                         Contains("is installed and works: give nvcc -ccbin /") &&
                                         Contains("unsupported GNU version"));
}

TEST_CASE("a machine without a host compiler is told so", "[doctor]") {
    const Site site;
    CHECK_THAT(said(check_cuda_compilers(site.toolkit("new"), std::nullopt, "", site.machine())),
               Contains("Install g++"));
}

TEST_CASE("hipcc's failure is matched to a known fault", "[doctor]") {
    const Site site;
    CHECK(said({check_hipcc(site.program("bin/hipcc", "touch tiny.o"))}).empty());
    CHECK_THAT(said({check_hipcc(
                   site.program("bin/hipcc", "echo \"w.h:50:10: fatal error: 'cmath' file not found\" >&2; exit 1"))}),
               Catch::StartsWith("error: ") && Contains("libstdc++-N-dev"));
}

TEST_CASE("a scan mentions a fault only where it may explain an error", "[doctor]") {
    const Site site;
    site.write("rocm/.info/version", "60100-66");
    site.write("new/version.txt", "CUDA Version 10.2.89");
    const std::vector<Toolkit> toolkits = {site.toolkit("rocm"), site.toolkit("new")};
    Report report = {.findings = {{.place = {"a.cpp", 9}, .targets = {{Family::rocm, 6, 1}}}}};
    CHECK(toolchain_advisories(report, toolkits, site.machine()).empty());
    report.findings[0].guard = GuardFault{.kind = GuardFaultKind::undefined_macro, .macro = "ROCM_VERSION"};
    report.findings.push_back({.place = {"b.cu"}, .targets = {{Family::cuda, 12, 4}}});
    const std::vector<Finding> notes = toolchain_advisories(report, toolkits, site.machine());
    REQUIRE(notes.size() == 2);
    CHECK(notes[0].place == report.findings[0].place);
    CHECK_THAT(notes[0].details.at(0), Contains("6.1.0"));
    CHECK(notes[1].rule == "toolchain/toolkit-version");
}
