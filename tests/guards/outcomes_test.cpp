#include "guards/scene.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using test::Scene;

namespace {

std::string key_on(const Scene& scene, int version) {
    return scene.guards().outcomes({.redefined = {{"CUDA_VERSION", " " + std::to_string(version)}}});
}

} // namespace

TEST_CASE("releases share a key only if they take the same branches", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    SECTION("also inside a branch that the parse skipped") {
        const Scene scene("cuda@12.4", "#include <cuda.h>\n#define FROM(a, b) (CUDA_VERSION >= a * 1000 + b * 10)\n"
                                       "#if !FROM(12, 0)\n#if FROM(11, 3)\nint a;\n#endif\n#endif\n");
        CHECK(key_on(scene, 13000).empty());
        CHECK_FALSE(key_on(scene, 11080).empty());
        CHECK(key_on(scene, 11080) == key_on(scene, 11030));
        CHECK(key_on(scene, 11080) != key_on(scene, 11020));
        CHECK(scene.guards().tested_macros().contains("CUDA_VERSION"));
        CHECK_FALSE(scene.guards().tested_macros().contains("a"));
    }
    SECTION("also inside a header that the parse never read") {
        const Scene scene("cuda@12.4", "#include <cuda.h>\n#if CUDA_VERSION < 12000\n#include \"old.h\"\n#endif\n",
                          {{"old.h", "#ifndef OLD_H\n#define OLD_H\n#if CUDA_VERSION < 11000\n#endif\n#endif\n"}});
        CHECK(key_on(scene, 11080) == key_on(scene, 11020));
        CHECK(key_on(scene, 11080) != key_on(scene, 10020));
    }
    SECTION("a header is read as often as it is included") {
        const Scene scene("cuda@12.4",
                          "#include <cuda.h>\n#define LEAST 11000\n#include \"step.h\"\n#include \"once.h\"\n"
                          "#undef LEAST\n#define LEAST 13000\n#include \"step.h\"\n#include \"once.h\"\n",
                          {{"step.h", "#if CUDA_VERSION >= LEAST\n#endif\n"},
                           {"once.h", "#pragma once\n#if CUDA_VERSION >= LEAST - 500\nint a;\n#endif\n"}});
        CHECK(key_on(scene, 12090).empty());
        CHECK_FALSE(key_on(scene, 13000).empty());
        CHECK_FALSE(key_on(scene, 10090).empty());
    }
    SECTION("a macro that is not yet defined, or that the project sets, does not change") {
        const Scene scene("cuda@12.4",
                          "#if CUDA_VERSION > 1\nint a;\n#endif\n#include <cuda.h>\n"
                          "#pragma push_macro(\"CUDA_VERSION\")\n#undef CUDA_VERSION\n#define CUDA_VERSION 5\n"
                          "#if CUDA_VERSION > 12000\nint b;\n#endif\n#pragma pop_macro(\"CUDA_VERSION\")\n"
                          "#if CUDA_VERSION > 13000\nint c;\n#endif\n");
        CHECK(key_on(scene, 11000).empty());
        CHECK_FALSE(key_on(scene, 13020).empty());
    }
    SECTION("a device pass defines its macro from the start") {
        const Scene scene("cuda@12.4", "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800\nint a;\n#endif\n");
        const auto key = [&](const char* value) {
            return scene.guards().outcomes({.predefined = {{"__CUDA_ARCH__", value}}});
        };
        CHECK(key(" 750").empty());
        CHECK_FALSE(key(" 800").empty());
        CHECK(key(" 800") == key(" 900"));
    }
    SECTION("a macro can be taken away") {
        const Scene scene("cuda@12.4", "#include <cuda.h>\n#ifdef CU_MEM_CREATE_USAGE_TILE_POOL\nint a;\n#endif\n");
        CHECK_FALSE(scene.guards().outcomes({.undefined = {"CU_MEM_CREATE_USAGE_TILE_POOL"}}).empty());
    }
}

TEST_CASE("keys differ where the branches cannot be told", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const std::string old = "#include <cuda.h>\n#if CUDA_VERSION < 12000\n";
    const std::map<std::string, std::string> headers = {
        {"forced.h", "#include <cuda.h>\n#if CUDA_VERSION < 11050\n#endif\n"},
        {"option.h", "#if defined(OPTION) && CUDA_VERSION < 11050\n#endif\n"}};
    const auto [main, flag] = GENERATE_COPY(
        table<std::string, std::string>({{old + "#if __has_include(<cuda_fp8.h>)\n#endif\n#endif\n", "-DX"},
                                         {old + "#include \"elsewhere.h\"\n#endif\n", "-DX"},
                                         {old + "#include \"option.h\"\n#endif\n", "-DOPTION"},
                                         {"int a;\n", "-includeROOT/forced.h"}}));
    INFO(main);
    const Scene scene("cuda@12.4", main, headers, {flag});
    CHECK(key_on(scene, 11080) != key_on(scene, 11020));
    CHECK(key_on(scene, 11080) == key_on(scene, 11080));
}

TEST_CASE("a question for the compiler keeps the answer that the parse gave", "[guards]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const Scene scene(
        "cuda@12.4",
        "#include <cuda.h>\n#if __has_include(<stddef.h>)\n#if CUDA_VERSION < 12000\nint a;\n#endif\n#endif\n");
    CHECK(key_on(scene, 11080) == key_on(scene, 11020));
    CHECK_FALSE(key_on(scene, 11080).empty());
}
