#include "base/io/json.h"
#include "base/syntax/text.h"
#include "guards/scene.h"
#include "judge/behaviour/check.h"
#include "knowledge/rules/rule_file.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;
using test::Scene;

namespace {

const BehaviourRules& built_in() {
    static const BehaviourRules rules(test::built_in_rules());
    return rules;
}

/// Checks that the lines that end in `// RULE` get that warning, and that no other line gets any.
std::vector<Finding> check_marked_lines(std::string_view release, const std::string& code) {
    const Scene scene(release, code);
    for (const Diagnostic& diagnostic : scene.context().facts.diagnostics) {
        INFO(diagnostic.message);
        REQUIRE_FALSE(diagnostic.is_error);
    }
    const SourceFile file("main.cpp", code);
    std::multimap<unsigned, std::string> expected;
    for (const Token& comment : file.comments()) {
        expected.emplace(file.line_of(comment.offset), comment.text.substr(3));
    }
    std::multimap<unsigned, std::string> actual;
    std::vector<Finding> findings = check_behaviour(built_in(), scene.context());
    for (const Finding& finding : findings) {
        actual.emplace(finding.place.line, finding.rule);
    }
    std::string lines;
    for (const auto& [line, rule] : actual) {
        lines += std::string(file.line_text(line)) + "\n";
    }
    INFO(lines);
    CHECK(actual == expected);
    return findings;
}

std::string targets_of(const Finding& finding) {
    return describe_ranges(finding.targets, test::built_in_rules().catalog.releases(finding.targets.begin()->family));
}

} // namespace

TEST_CASE("an entry point that is called without a null test is warned of from CUDA 12", "[behaviour]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const std::vector<Finding> findings = check_marked_lines("cuda@12.4", R"(#include <cuda.h>
        #include <cuda_runtime_api.h>
        using Fn = int (*)();
        int a() { Fn f; if (cuGetProcAddress("x", (void**)&f, 1, 0, 0) != CUDA_SUCCESS) { return 0; } return f(); } // cuda/cuGetProcAddress-null-on-success
        int b() { void* f; cudaGetDriverEntryPoint("x", &f, 0); return ((Fn)f)(); } // cuda/cudaGetDriverEntryPoint-null-on-success
        int c() { Fn f; cuGetProcAddress("x", reinterpret_cast<void**>(&f), 1, 0, 0); return (*f)(); } // cuda/cuGetProcAddress-null-on-success
        int d() { Fn f; if (cuGetProcAddress("x", (void**)&f, 1, 0, 0) || !f) { return 0; } return f(); }
        int e() { Fn f; cuGetProcAddress("x", (void**)&f, 1, 0, 0); if (f) { return f(); } return 0; }
        int g() { Fn f; CUdriverProcAddressQueryResult q; cuGetProcAddress("x", (void**)&f, 1, 0, &q); return q ? 0 : f(); }
        void* h() { void* f; cuGetProcAddress("x", &f, 1, 0, 0); return f; }
        int i(void** out) { return cuGetProcAddress("x", out, 1, 0, 0); }
    )");
    CHECK(targets_of(findings.at(0)) == "12.0-13.5");
}

TEST_CASE("telling host memory by the status alone is warned of", "[behaviour]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    check_marked_lines("cuda@12.4", R"(#include <cuda_runtime_api.h>
        bool is_device(const cudaPointerAttributes&);
        bool a(void* p) { cudaPointerAttributes x; return cudaPointerGetAttributes(&x, p) == cudaSuccess; } // cuda/cudaPointerGetAttributes-host-memory
        int b(void* p) { cudaPointerAttributes x; int e = cudaPointerGetAttributes(&x, p); return e != 0 ? -1 : x.device; } // cuda/cudaPointerGetAttributes-host-memory
        bool c(void* p) { cudaPointerAttributes x; if (cudaPointerGetAttributes(&x, p) != 0) { return false; } return x.type == cudaMemoryTypeDevice; }
        bool d(void* p) { cudaPointerAttributes x; return cudaPointerGetAttributes(&x, p) == 0 && is_device(x); }
        bool e(void* p) { cudaPointerAttributes x; return cudaPointerGetAttributes(&x, p) == 0 && x.device >= 0; }
        bool f(void* p, cudaPointerAttributes& x) { return cudaPointerGetAttributes(&x, p) == cudaSuccess; }
        int g(void* p) { cudaPointerAttributes x; cudaPointerGetAttributes(&x, p); return x.device; }
    )");
}

TEST_CASE("a renumbered enumeration is warned of where it is used as a number", "[behaviour]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    const std::vector<Finding> findings = check_marked_lines("rocm@6.4", R"(#include <hip/hip_runtime_api.h>
        const char* const names[] = {"host", "device"};
        struct Own { int type; int operator[](int); } own;
        auto a(hipPointerAttribute_t* x) { return names[x->type]; } // rocm/hipMemoryType-renumbered
        auto b(hipPointerAttribute_t x) { unsigned i = (unsigned)x.type; return names[i]; } // rocm/hipMemoryType-renumbered
        auto c(hipMemoryType kind) { return static_cast<int>(kind) == 1; } // rocm/hipMemoryType-renumbered
        void d(hipPointerAttribute_t x) { switch (x.type) { case 1: break; default: break; } } // rocm/hipMemoryType-renumbered
        auto e(hipPointerAttribute_t x, int kind) { return x.type == hipMemoryTypeDevice || own.type == 1 || kind == 1; }
        auto newer(hipPointerAttribute_t x) { return x.type == 10; }
        auto node(hipGraphNodeType kind) { return kind == 1; } // rocm/hipGraphNodeType-renumbered
        auto f(hipPointerAttribute_t x) { return own[x.type]; }
        void g(hipPointerAttribute_t x) { switch (x.type) { case hipMemoryTypeHost: break; default: break; } }
        #if HIP_VERSION_MAJOR >= 6
        auto h(hipPointerAttribute_t x) { return x.type == 0; }
        #endif
    )");
    CHECK_THAT(findings.at(0).details.at(0), Contains("hipMemoryTypeHost is 0 before 6.0 and 1 on 6.0 and later"));
}

TEST_CASE("a versioned symbol loaded by its plain name is warned of", "[behaviour]") {
    if (!test::have_scene_toolkits()) {
        return;
    }
    check_marked_lines("cuda@12.4", R"(#include <cuda.h>
        #include <dlfcn.h>
        #define LOAD(name) dlsym(0, #name)
        #define LOAD_EXPANDED(name) LOAD(name)
        void* a = dlsym(0, "cuMemAlloc"); // cuda/versioned-symbol-by-name
        void* b = LOAD(cuMemFree); // cuda/versioned-symbol-by-name
        void* c = LOAD_EXPANDED(cuMemcpyHtoD);
        void* d = dlsym(0, "cuInit");
        void* e = dlsym(0, "cuCtxDestroy_v2") ? 0 : dlsym(0, "cuCtxDestroy");
        void* f = dlsym(0, "cuGetProcAddress");
        const char* g = "cuMemGetInfo";
    )");
    const std::vector<Finding> findings = check_marked_lines("rocm@5.7", R"(#include <hip/hip_runtime_api.h>
        #include <dlfcn.h>
        void* a = dlsym(0, "hipGetDeviceProperties"); // rocm/versioned-symbol-by-name
    )");
    CHECK(targets_of(findings.at(0)) == "6.0-10.2");
}

TEST_CASE("the built-in behaviour rules fit their schema and the history", "[behaviour]") {
    for (const RuleFile& file : rule_files("behaviour", {})) {
        CHECK_NOTHROW(validate_json(file.content, "behaviour", file.name));
    }
    const History& history = test::built_in_rules().history;
    for (const BehaviourRule& rule : built_in().all()) {
        INFO(rule.id);
        for (const std::string& symbol : rule.symbols) {
            CHECK((rule.pattern == BehaviourPattern::loaded_by_name || rule.pattern == BehaviourPattern::mentioned ||
                   !history.declarations(symbol).empty()));
        }
        for (const std::string& name :
             rule.pattern == BehaviourPattern::number_for_enum ? rule.names : std::vector<std::string>()) {
            CHECK(history.declarations(name).front().value != history.declarations(name).back().value);
        }
    }
}

TEST_CASE("a project's own behaviour rule is read, and a faulty one is refused with the cause", "[behaviour]") {
    const std::string valid =
        R"({"schema": 1, "behaviour": [{"id": "cuda/own", "pattern": "loaded-by-name", "argument": 1,
        "symbols": ["load"], "releases": "12..", "summary": "s", "advice": "a", "source": "o"}]})";
    const auto load = [](const std::string& text) {
        const test::Tree tree({{"own.json", text}});
        return BehaviourRules(Rules({tree.path()})).all().back().id;
    };
    CHECK(load("\xEF\xBB\xBF" + replaced(valid, "\n", "\r\n")) == "cuda/own");
    CHECK_THROWS_WITH(load(replaced(valid, "12..", "twelve")), Contains("own.json") && Contains("twelve"));
    CHECK_THROWS_WITH(load(replaced(valid, R"("argument": 1,)", "")), Contains("argument"));
    CHECK_THROWS_WITH(load(replaced(valid, "cuda/own", "cuda/versioned-symbol-by-name")), Contains("already"));
    CHECK_THROWS_WITH(load(replaced(valid, "loaded-by-name", "guess")), Contains("pattern"));
}
