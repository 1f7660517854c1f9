// The analysis on facts that are written out, with no toolkit and no parser.
#include "base/syntax/text.h"
#include "judge/analysis/judge.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;
using Catch::Contains;

namespace {

using Texts = std::vector<std::string>;

/// One file, in which an `@` marks the place of each fact in turn.
class Told {
public:
    Told(std::string_view release, std::string text) : release_(*parse_release(release)) {
        for (std::size_t at = text.find('@'); at != std::string::npos; at = text.find('@', at)) {
            marks_.push_back(at);
            text.erase(at, 1);
        }
        sources_.emplace(Overlay{{path, text}});
        unit.file = facts.main_file = path;
        unit.flag_source = FlagSource::database;
        facts.project_files[path];
        facts.sdk_headers = {"cuda.h", "cuda_runtime_api.h", "driver_types.h"};
    }

    SourceOffset next_mark() { return {path, marks_.at(used_++), Owner::project}; }

    void error(Meaning meaning, const std::string& name, const std::string& owner = "") {
        facts.diagnostics.push_back(
            {.is_error = true, .meaning = meaning, .name = name, .owner = owner, .at = next_mark()});
    }

    void missing_header(const std::string& header) { facts.inclusions.push_back({next_mark(), header}); }

    Judgement judgement() { return with_parse(judge); }

    std::optional<std::string> unjudged(const ReleaseSet& targets) {
        return with_parse([&](const UnitParse& parsed) { return unjudged_name(parsed, targets); });
    }

    /// "line:column symbol"
    Texts errors() {
        Texts found;
        for (const Finding& finding : judgement().findings) {
            if (finding.severity == Severity::error) {
                found.push_back(fmt::format("{}:{} {}", finding.place.line, finding.place.column, finding.symbol));
            }
        }
        return found;
    }

    Unit unit;
    Facts facts;

private:
    template <class Ask>
    std::invoke_result_t<Ask, UnitParse> with_parse(Ask ask) {
        static const Rules rules;
        const Context context{facts, release_, rules, *sources_, "/project"};
        const Guards guards(context);
        const HeaderSet headers{release_, release_};
        return ask(UnitParse{context, guards, unit, Role::source, Evidence::parsed, headers, ""});
    }

    static constexpr const char* path = "/project/a.cpp";
    Release release_;
    std::optional<Sources> sources_;
    std::vector<std::size_t> marks_;
    std::size_t used_ = 0;
};

} // namespace

TEST_CASE("an undeclared name that the history dates is a finding with its date") {
    Told told("cuda@13.0", "void f() { @cudaThreadExit(); }");
    told.error(Meaning::missing_name, "cudaThreadExit");
    CHECK(told.errors() == Texts{"1:12 cudaThreadExit"});
    CHECK(told.judgement().findings.at(0).message == "cudaThreadExit was removed in CUDA 13.0");
}

TEST_CASE("a missing member is named with its record") {
    Told told("cuda@13.0", "int f(cudaDeviceProp p) { return p.@clockRate; }");
    told.error(Meaning::missing_member, "clockRate", "cudaDeviceProp");
    CHECK(told.errors() == Texts{"1:36 cudaDeviceProp::clockRate"});
}

TEST_CASE("a removed name is found in code that the parser dropped after another error") {
    Told told("cuda@13.0", "void f() {\n for (@Unknown x : all) { cudaThreadExit(); }\n}");
    told.error(Meaning::missing_name, "Unknown");
    CHECK(told.errors() == Texts{"2:26 cudaThreadExit"});
}

TEST_CASE("an error that the history does not explain stays open") {
    Told told("cuda@12.4", "void f() { @ours(); }");
    told.error(Meaning::missing_name, "ours");
    CHECK(told.errors().empty());
    CHECK(told.judgement().open_errors.size() == 1);
}

TEST_CASE("another library's missing header is passed over only where the flags are inferred") {
    Told told("cuda@12.4", "@#include <mpi.h>\n");
    told.missing_header("mpi.h");
    CHECK(told.judgement().unchecked.size() == 1);
    CHECK(told.judgement().unchecked.contains("mpi.h was not found"));
    told.unit.flag_source = FlagSource::inferred;
    CHECK(told.judgement().unchecked.empty());
    CHECK(told.judgement().passed_over == std::set<std::string>{"mpi.h"});
}

TEST_CASE("a header that the release lacks is a finding on its name") {
    Told told("cuda@11.8", "\n@#include <cuda_fp4.h>\n");
    told.missing_header("cuda_fp4.h");
    CHECK(told.errors() == Texts{"2:10 cuda_fp4.h"});
}

TEST_CASE("a call that the parser never resolved counts only if it differs among the targets") {
    Told told("cuda@12.4", "void f(Buffer b) { cudaFree(b.p); cudaMemAdvise(b.p, 1, b.advice, b.device); }");
    CHECK(!told.unjudged({{Family::cuda, 12, 4}, {Family::cuda, 12, 6}}));
    CHECK(told.unjudged({{Family::cuda, 12, 4}, {Family::cuda, 13, 0}}) == "cudaMemAdvise at a.cpp:1");
}

TEST_CASE("a call from the host to a device function is a finding") {
    Told told("cuda@12.4", "void f() { @__syncthreads(); }");
    told.unit.language = Language::cuda;
    told.facts.side_faults.push_back({{told.next_mark(), "__syncthreads", "crt/device_functions.h", true}, Side::host});
    REQUIRE(told.errors() == Texts{"1:12 __syncthreads"});
    CHECK(told.judgement().findings.at(0).kind == FindingKind::execution_space);
}
