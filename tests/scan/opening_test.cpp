#include "base/syntax/text.h"
#include "frontend/parse/invocation.h"
#include "frontend/parse/precompile/opening.h"
#include "knowledge/rules/rules.h"
#include "support/cached_project.h"

#include <fmt/format.h>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

std::set<std::string> lines_of(const Facts& facts) {
    const auto text = [](const SourceOffset& at) { return fmt::format("{}:{}", at.file, at.offset); };
    std::set<std::string> lines(facts.declared_names.begin(), facts.declared_names.end());
    lines.insert(facts.sdk_headers.begin(), facts.sdk_headers.end());
    for (const auto& [path, skipped] : facts.project_files) {
        lines.insert(path);
        for (const auto& range : skipped) {
            lines.insert(fmt::format("{} skips {}-{}", path, range.begin, range.end));
        }
    }
    for (std::size_t i = 0; i < facts.inclusions.size(); ++i) {
        const auto& inclusion = facts.inclusions[i];
        lines.insert(fmt::format("{} is inclusion {}, of {}", text(inclusion.at), i, inclusion.resolved));
        for (const auto& [name, definition] : inclusion.defines) {
            lines.insert(fmt::format("inclusion {} defines {}{}", i, name, definition));
        }
    }
    for (const auto& at : facts.macro_expansions) {
        lines.insert(text(at) + " expands");
    }
    for (const auto& use : facts.uses) {
        lines.insert(text(use.at) + " uses " + use.name);
    }
    for (const auto& variable : facts.sdk_variables) {
        lines.insert(text(variable.at) + " is a " + variable.record);
    }
    for (const auto& diagnostic : facts.diagnostics) {
        lines.insert(fmt::format("{} {} {}", text(diagnostic.at), diagnostic.message, diagnostic.notes.size()));
    }
    return lines;
}

ParseRequest request_for_main(const Tree& tree, const Sources& sources) {
    const auto include = std::filesystem::canonical(sdk("cuda-13.0") / "include");
    return {tree.path() / "main.cpp",
            {"-xc++", "-isystem" + include.string(), "-I" + (tree.path() / "include").string(),
             fmt::format("-resource-dir={}", clang_resource_directory())},
            sources.overlay(),
            [include, &tree](const std::string& path) {
                return is_within(path, include)       ? FileIdentity{Owner::sdk, path}
                       : is_within(path, tree.path()) ? FileIdentity{Owner::project}
                                                      : FileIdentity{};
            }};
}

/// Parses main.cpp after precompiling the last header that it opens with. Where that is accepted, it checks the facts
/// against a plain parse.
bool starts_precompiled(const Tree& tree) {
    const Unit unit{.file = tree.path() / "main.cpp", .arguments = {"-I" + (tree.path() / "include").string()}};
    Sources sources;
    const ParseRequest request = request_for_main(tree, sources);
    const Rules rules;
    IncludeGraph includes([&](std::string_view spelled) { return rules.history.family_of_header(spelled); },
                          tree.path(), {});
    const auto opening = leading_headers(unit, includes, sources).opening;
    if (opening.empty()) {
        return false;
    }
    const CountsAsError is_error = &Diagnostic::is_error;
    const auto saved = tree.path() / "layer.pch";
    const auto summary =
        precompile(request, {nullptr, Precompiled::Origin::project, {opening.back().subject}, saved, saved}, is_error);
    const Precompiled layer(summary);
    const auto facts =
        layer.is_usable() ? parse_past_opening(layer, opening, sources, request, is_error) : std::nullopt;
    if (facts) {
        CHECK(lines_of(*facts) == lines_of(parse(request)));
    }
    return facts.has_value();
}

const char* const shared_header = R"(#define NEWER 12000
#include <cuda.h>
#include "inner.h"
#if CUDA_VERSION < NEWER || defined(RTLD_NOW)
int old;
#endif
inline CUresult detach(CUcontext context, CUipcMemHandle handle) { return cuCtxDetach(context); }
template <class T> int size_of(T copy) { return copy.WidthInBytes; }
)";

const char* const rest_of_source = R"(#include <dlfcn.h>
#if CUDA_IPC_HANDLE_SIZE > NEWER
int never;
#endif
int size = size_of(CUDA_MEMCPY2D()) + cuInit(0);
)";

} // namespace

TEST_CASE("a source that starts from its first header precompiled shows what a plain parse does", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const auto [before, after] = GENERATE(table<std::string, std::string>(
        {{"", ""}, {"#pragma once\n", ""}, {"#ifndef SHARED\n#define SHARED\n", "#endif\n"}}));
    const std::string opening =
        GENERATE("#include <shared.h>\n", "\xEF\xBB\xBF// A note.\r\n  #  include \"include/shared.h\" // Why.\r\n",
                 "#include \"own.h\"\n");
    CAPTURE(before, opening);
    CHECK(starts_precompiled({{"include/shared.h", before + shared_header + after},
                              {"include/inner.h", "#include <stdio.h>\n#ifndef EOF\n#error\n#endif\n"},
                              {"own.h", "#pragma once\n#include \"shared.h\"\nCUdevice own;\n"},
                              {"main.cpp", opening + rest_of_source}}));
}

TEST_CASE("a header is not precompiled for a source to which that could matter", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const auto [header, source] = GENERATE(table<std::string, std::string>({
        {"int n = N;\n", "#define N 1\n#include <shared.h>\n"},
        {"int n;\n", "namespace inner {\n#include <shared.h>\n}\n"},
        {"#ifdef AGAIN\nint n;\n#endif\n", "#include <shared.h>\n#define AGAIN\n#include <shared.h>\n"},
        {"#ifndef AGAIN\n#else\nint n;\n#endif\n", "#include <shared.h>\n#define AGAIN\n#include <shared.h>\n"},
        {"#define N 1\n#pragma push_macro(\"N\")\n#undef N\n", "#include <shared.h>\n#pragma pop_macro(\"N\")\n"},
        {"namespace open {\n", "#include <shared.h>\n}\n"},
        {"#pragma once\nint n;\n#include \"../main.cpp\"\n", "#include <shared.h>\n"},
    }));
    CAPTURE(header, source);
    CHECK_FALSE(starts_precompiled({{"include/shared.h", header}, {"main.cpp", source}}));
}

TEST_CASE("standard headers that a source lacks serve it only where it can do without them", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree;
    const Sources sources;
    const ParseRequest request = request_for_main(tree, sources);
    const CountsAsError is_error = &Diagnostic::is_error;
    const auto saved = tree.path() / "layer.pch";
    const auto summary = precompile(
        request, {nullptr, Precompiled::Origin::standard, {"iosfwd", "cstdlib", "cstdint", "string"}, saved, saved},
        is_error);
    const Precompiled layer(summary);
    for (const auto& [source, is_served] : std::map<std::string, bool>{
             {"std::size_t n;\n", true},
             {"template <class T> T sum(T a, T b) { return a + b; }\nusing namespace std;\n", true},
             {"using namespace std;\ntemplate <class T> T sum(T a, T b) { return a + b; }\n", true},
             {"#include <not_installed.h>\nint n;\n", true},
             {"#include <stdint.h>\nstd::uint32_t n;\n", false},
             {"using namespace std;\ntemplate <class T> auto text(T a) { return to_string(a); }\n", false},
         }) {
        CAPTURE(source);
        tree.write("main.cpp", "#include <iosfwd>\n" + source);
        CHECK(parse_after(layer, request, is_error).has_value() == is_served);
    }
}

TEST_CASE("a precompiled header of the project's is dropped when it is changed or shadowed", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    project.files.write("common.h", "#include \"config.h\"\n#include <cuda_runtime.h>\n"
                                    "template <class T> int rate(T device) { return device.RATE; }\n");
    project.files.write("include/config.h", "#define RATE warpSize\n");
    for (const auto* name : {"a.cu", "b.cu"}) {
        project.files.write(name, "#include \"common.h\"\nint n = rate(cudaDeviceProp());\n");
    }
    project.scan();
    const auto without = project.stored(".pch").size();
    std::filesystem::remove_all(project.outside.path() / "cache/gpucompat/results");
    project.files.write("d.cu", "#include \"common.h\"\n");
    CHECK_FALSE(contains(project.report(), R"("error")"));
    REQUIRE(project.stored(".pch").size() > without);

    project.files.write("include/config.h", "#define RATE clockRate\n");
    CHECK(contains(project.report(), "cudaDeviceProp::clockRate"));
    project.files.write("config.h", "#define RATE computeMode\n");
    CHECK(contains(project.report(), "cudaDeviceProp::computeMode"));
}

TEST_CASE("a macro of a precompiled header still reaches the standard headers that come after it", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    project.files.write("common.h", "#include <cuda.h>\n#include <cstdint>\n#define key_comp 1\n");
    for (const auto* name : {"a.cpp", "b.cpp", "c.cpp", "d.cpp"}) {
        project.files.write(name, "#include \"common.h\"\n#include <map>\nstd::map<int, int> all;\n");
    }
    CHECK(contains(project.report(), "stl_"));
}

TEST_CASE("a header that the SDK's cannot be read before is precompiled with them in it", "[precompile]") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const CachedProject project;
    project.files.write("common.h", "namespace own {}\nusing namespace own;\n#include <cuda_runtime.h>\n");
    for (const auto* name : {"a.cpp", "b.cpp", "c.cpp"}) {
        project.files.write(name, "#include \"common.h\"\nint n = cudaDeviceProp().clockRate;\n");
    }
    CHECK(contains(project.report(), "cudaDeviceProp::clockRate"));
    CHECK(std::ranges::any_of(project.stored(".pch"), [](std::filesystem::path layer) {
        return contains(read_file(layer.replace_extension(".summary")), "/common.h");
    }));
}

TEST_CASE("past a missing header, only those of the SDK's that follow it directly are hoisted", "[precompile]") {
    const Tree tree{{"main.cpp", "#include <cuda.h>\n#include <absent/library.h>\n#include <nvml.h>\n"
                                 "#include \"own.h\"\n#include <cublas_v2.h>\n"},
                    {"own.h", "AbsentType value;\n"}};
    const Rules rules;
    IncludeGraph includes([&](std::string_view spelled) { return rules.history.family_of_header(spelled); },
                          tree.path(), {});
    Sources sources;
    CHECK(leading_headers({.file = tree.path() / "main.cpp"}, includes, sources).sdk ==
          std::vector<std::string>{"cuda.h", "nvml.h"});
}
