#include "frontend/parsing.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

TEST_CASE("a diagnostic says what it is about, in the history's names") {
    const auto [code, meaning, name, owner] = GENERATE(table<std::string, Meaning, std::string, std::string>({
        {"#include <absent.h>", Meaning::missing_header, "absent.h", ""},
        {"int n = gone;", Meaning::missing_name, "gone", ""},
        {"int n = ::gone;", Meaning::missing_name, "gone", ""},
        {"lib::Gone g;", Meaning::missing_name, "Gone", "lib"},
        {"int n = Desc().gone;", Meaning::missing_member, "gone", "Desc"},
        {"int n = Desc().res.linear.gone;", Meaning::missing_member, "gone", "Desc::res::linear"},
        {"int n = lib::Box<int>().gone;", Meaning::missing_member, "gone", "lib::Box"},
        {"Opaque o;", Meaning::incomplete_type, "Opaque", ""},
        {"int n = query();", Meaning::call, "query", ""},
        {"float query;", Meaning::redefinition, "query", ""},
        {"int n = old();", Meaning::deprecated, "old", ""},
        {"#error no", Meaning::directive, "", ""},
        {"static_assert(false);", Meaning::assertion, "", ""},
    }));
    CAPTURE(code);
    Source source{{{"sdk/gpu.h", "namespace lib { inline namespace v2 { template <class T> struct Box {}; } }\n"
                                 "typedef struct { union { struct { int size; } linear; } res; } Desc;\n"
                                 "struct Opaque;\nint query(int);\n[[deprecated(\"use query\")]] int old();\n"},
                   {"main.cpp", "#include <gpu.h>\n" + code + '\n'}}};
    const Facts facts = parse(source.request());
    REQUIRE(facts.diagnostics.size() == 1);
    const Diagnostic& diagnostic = facts.diagnostics.front();
    CHECK(std::tie(diagnostic.meaning, diagnostic.name, diagnostic.owner) == std::tie(meaning, name, owner));
    if (name == "query" || name == "old") {
        REQUIRE(diagnostic.notes.at(0).entity);
        CHECK(diagnostic.notes.at(0).entity->name == name);
    }
}

TEST_CASE("each error in an instance is traced to the project's line") {
    Source source{{{"sdk/gpu.h", "template <class T> void use(T t) { t.a(); t.b(); }\n"},
                   {"main.cpp", "#include <gpu.h>\nvoid f() { use(1); }\n"}}};
    const Facts facts = parse(source.request());
    REQUIRE(facts.diagnostics.size() == 2);
    for (const Diagnostic& diagnostic : facts.diagnostics) {
        CHECK((diagnostic.is_instantiated && diagnostic.reached_from->offset == 28));
    }
}

TEST_CASE("a name of the project's that makes one in the toolkit's headers ambiguous is an error at that name") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu", "namespace own { int __float2half; }\nusing namespace own;\n#include <cuda_fp16.h>\n"}};
    CHECK(errors_on(scan(options_for(tree, {"cuda-12.4"})), "cuda@12.4") ==
          std::vector<std::string>{"a.cu:1:21 __float2half"});
}

TEST_CASE("a missing header hides no error that only some releases have") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cpp", "#include <absent.h>\n#include <cuda.h>\nAbsent a;\ntemplate <bool> struct Only;\n"
                              "template <> struct Only<true> {};\nOnly<(CUDA_VERSION < 13000)> only;\n"}};
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@13.0"));
    CHECK(status_on(report, "cuda@12.4") == Status::ok);
    CHECK(status_on(report, "cuda@13.0") == Status::broken);
}

TEST_CASE("a name that the SDK's own headers paste is none of the project's") {
    Source source{{{"sdk/a.h", "#define NAME(x) cuda##x\nint NAME(Theirs);\n"},
                   {"main.cpp", "#include <a.h>\nint NAME(Ours);\n"}}};
    CHECK(parse(source.request()).pasted_names == std::set<std::string>{"cudaOurs"});
}

TEST_CASE("a name that a macro pastes, in code that the parser dropped, is not passed over") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cpp", "#include <absent.h>\n#include <cuda_runtime.h>\n#define CALL(x) cuda##x()\n"
                              "void f() { ABSENT int a b = CALL(ThreadExit); }\n"}};
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@12.9,cuda@13.0"));
    CHECK(status_on(report, "cuda@12.9") == Status::ok);
    CHECK(status_on(report, "cuda@13.0") == Status::incomplete);
}

TEST_CASE("a predicted template, which has no body, may be used with a local type") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu", "void f() { struct Local { int n; }* p; cudaMalloc(&p, 4); }\n"}};
    CHECK(status_on(scan(options_for(tree, {"cuda-12.4"}, "cuda@13.0")), "cuda@13.0") == Status::ok);
}
