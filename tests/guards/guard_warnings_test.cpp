#include "guards/scene.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;
using test::Scene;

namespace {

const std::string with_numbers = "#include <cuda_runtime_api.h>\n#define MAJOR (CUDART_VERSION / 1000)\n"
                                 "#define MINOR (CUDART_VERSION % 1000 / 10)\n";
const std::string with_hip = "#include <hip/hip_runtime_api.h>\n";
const std::string new_call = "\nint f(unsigned long long* id) { return cudaStreamGetId(0, id); }\n";

std::vector<std::string> messages(const std::vector<Finding>& findings) {
    std::vector<std::string> texts;
    texts.reserve(findings.size());
    for (const Finding& finding : findings) {
        texts.push_back(finding.message);
    }
    return texts;
}

} // namespace

TEST_CASE("a bad guard gets one warning, at the faulty text", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const auto [release, code, rule] = GENERATE(table<std::string, std::string, std::string>(
        {{"cuda@12.4", with_numbers + "#if @CUDA_VERSION >= 12000\n#endif\n#if CUDA_VERSION < 9000",
          "cuda/guard-undefined-macro"},
         {"cuda@12.4", with_numbers + "#if @CUBLAS_VER_MAJOR >= 12", "cuda/guard-undefined-macro"},
         {"rocm@6.4", with_hip + "#if @ROCM_VERSION >= 60000", "rocm/guard-undefined-macro"},
         {"rocm@6.4", with_hip + "#define ROCM_VERSION 50701\n#if @ROCM_VERSION >= 60000",
          "rocm/guard-conflicting-macro"},
         {"cuda@12.4", with_numbers + "#if CUDART_VERSION >= @11800", "cuda/guard-wrong-encoding"},
         {"cuda@12.4", with_numbers + "#define LEAST @1200\n#if CUDART_VERSION >= LEAST", "cuda/guard-wrong-encoding"},
         {"cuda@12.4", with_numbers + "#if MAJOR * 100 + MINOR >= @12040", "cuda/guard-wrong-encoding"},
         {"rocm@6.4", with_hip + "#if HIP_VERSION >= @60200", "rocm/guard-wrong-encoding"},
         {"cuda@12.4", with_numbers + "#if @MAJOR >= 11 && MINOR >= 3", "cuda/guard-tested-apart"},
         {"cuda@12.4", with_numbers + "#if @MAJOR >= 13 && MINOR >= 1", "cuda/guard-tested-apart"},
         {"cuda@12.4", with_numbers + "#if MAJOR > 10 && @MINOR > 2", "cuda/guard-tested-apart"},
         {"cuda@12.4", with_numbers + "#if CUDART_VERSION >= @11080" + new_call, "cuda/guard-threshold"}}));
    INFO(code);
    const Scene scene(release, code + "\n#endif\n");
    const std::vector<Finding> findings = scene.guards().check_guards(FlagSource::database);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].rule == rule);
    CHECK(findings[0].severity == Severity::warning);
    CHECK(findings[0].place == scene.mark());
    CHECK(findings[0].targets.contains(*parse_release(release)));
}

TEST_CASE("guards that are right get no warning", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    std::string code = with_numbers;
    for (const char* condition :
         {"defined(CUDA_VERSION) && CUDA_VERSION >= 12000", "!defined(CUDA_VERSION) || CUDA_VERSION < 12000",
          "CUDA_VERSION > 0", "HIP_VERSION >= 60000000 || ROCM_VERSION > 50000", "__CUDACC_VER_MAJOR__ >= 12",
          "MAJOR > 11 || (MAJOR == 11 && MINOR >= 3)", "MAJOR >= 12 || (MAJOR >= 11 && MINOR >= 3)",
          "MAJOR >= 11 && (MAJOR > 11 || MINOR >= 3)", "MAJOR == 12 && MINOR >= 3", "MAJOR >= 12 && MINOR >= 0",
          "MAJOR > 11 && MAJOR < 13 && MINOR > 2", "MAJOR >= 13\n#elif MAJOR >= 12 && MINOR >= 3", "MAJOR == 12",
          "MAJOR * 100 + MINOR >= 1204", "CUDART_VERSION >= 2020", "CUDART_VERSION <= 11999", "CUDART_VERSION > 12001",
          "CUDART_VERSION >= 100000", "CUDART_VERSION >= 14000"}) {
        code += std::string("#if ") + condition + "\nextern int a;\n#endif\n";
    }
    const std::vector<std::string> raised =
        messages(Scene("cuda@12.4", code).guards().check_guards(FlagSource::database));
    CAPTURE(raised);
    CHECK(raised.empty());

    const std::string early = "#if CUDART_VERSION >= 11080" + new_call + "#endif\n";
    for (const std::string& quiet :
         std::vector<std::string>{"#if CUDART_VERSION >= 12040" + new_call + "#endif\n",
                                  "#if CUDART_VERSION >= 4000" + new_call + "#endif\n",
                                  "#if CUDART_VERSION < 12000\n#error too old\n#endif\n" + early,
                                  "int g() { return cudaInitDevice(0, 0, 0); }\n" + early,
                                  "#if CUDART_VERSION < 12000\n#define cudaStreamGetId(s, id) 0\n#endif\n" + early,
                                  "#include \"config.h\"\n#if CUDA_VERSION >= 12000\n#endif\n"}) {
        INFO(quiet);
        CHECK(messages(Scene("cuda@12.4", with_numbers + quiet).guards().check_guards(FlagSource::database)).empty());
    }
}

TEST_CASE("the build's own ROCM_VERSION is judged only where it is known, and in the usual encoding", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const std::string code = with_hip + "#if ROCM_VERSION >= 62\n#endif\n";
    CHECK(Scene("rocm@6.4", code).guards().check_guards(FlagSource::inferred).empty());
    CHECK(Scene("rocm@6.4", code, {}, {"-DROCM_VERSION=64"}).guards().check_guards(FlagSource::database).empty());
    CHECK(Scene("rocm@6.4", code, {}, {"-DROCM_VERSION=60401"}).guards().check_guards(FlagSource::database).size() ==
          1);
}

static std::vector<Finding> hidden_notes(const Scene& scene) {
    std::vector<Finding> notes;
    for (const HiddenCode& code : scene.guards().hidden_code([](std::string_view) { return false; })) {
        notes.insert(notes.end(), code.notes.begin(), code.notes.end());
    }
    std::ranges::stable_sort(notes, {}, &Finding::place);
    return notes;
}

TEST_CASE("a feature macro that hides GPU code gets a note with the number of lines", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene scene("cuda@12.4", R"(@#if defined(WITH_GPU) || defined(WITH_MORE)
#include "gpu.h"
int b;
#endif
#ifdef VERBOSE
int c = min(1, 2);
#endif
#if defined(_WIN32) || defined(WIN32) || defined(__CUDACC__)
#include <cuda.h>
#endif
#if !defined(FAST) || !defined(WIDE)
#else
int d = cudaDeviceSynchronize();
#endif
)",
                      {{"gpu.h", "#include <cuda.h>\nint a;\n"}});
    const std::vector<Finding> notes = hidden_notes(scene);
    REQUIRE(messages(notes) ==
            std::vector<std::string>{"WITH_GPU is not defined, which hides 4 lines with GPU code from the scan",
                                     "FAST and WIDE are not defined, which hides 1 line with GPU code from the scan"});
    CHECK(notes[0].place == scene.mark());
    CHECK(notes[0].severity == Severity::note);
    CHECK_THAT(notes[1].details.at(0), Contains("-DFAST -DWIDE"));
}

TEST_CASE("a macro that picks another back end hides no GPU code", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene scene("cuda@12.4", "#ifdef OTHER_VENDOR\n#include <other.h>\n#define cudaMalloc otherMalloc\n#else\n"
                                   "#include <cuda_runtime_api.h>\n#endif\n");
    CHECK(hidden_notes(scene).empty());
}
