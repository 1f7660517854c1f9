#include "gpucompat/error.h"
#include "knowledge/rules/migration_reader.h"
#include "knowledge/rules/migrations.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;

namespace {

const Migrations& built_in() {
    static const Migrations migrations{Catalog()};
    return migrations;
}

Finding finding_of(FindingKind kind, const std::string& symbol, const std::string& target) {
    Finding finding;
    finding.rule = "plain";
    finding.kind = kind;
    finding.symbol = symbol;
    finding.targets = {parse_release(target).value()};
    return finding;
}

std::string rule_file_with(const std::string& members) {
    return R"({"schema": 1, "family": "cuda", "guard": {"macro": "CUDA_VERSION"}, "migrations": [{"id": "own/rule",
              "symbols": ["cuCtxCreate"], "reason": "Why.", "source": "Where.", )" +
           members + "}]}";
}

} // namespace

TEST_CASE("the built-in migrations fit their schema, and no two share an id", "[migrations]") {
    std::size_t count = 0;
    for (const RuleFile& file : rule_files("migrations", {})) {
        CHECK_NOTHROW(validate_json(file.content, "migrations", file.name));
        count += file.content["migrations"].size();
    }
    CHECK(built_in().all().size() == count);
}

TEST_CASE("a finding takes the id and the advice of the migration that names it", "[migrations]") {
    Finding finding = finding_of(FindingKind::signature, "cuGetProcAddress", "cuda@12.0");
    built_in().advise(finding);
    CHECK(finding.rule == "cuda/cuGetProcAddress-status-parameter");
    CHECK_THAT(finding.details.at(0), Contains("null pointer"));
}

TEST_CASE("a finding keeps its rule if a guard is to blame, or no migration names it", "[migrations]") {
    Finding blamed = finding_of(FindingKind::signature, "cuCtxCreate", "cuda@13.0");
    blamed.guard = GuardFault();
    for (Finding finding : {blamed, finding_of(FindingKind::signature, "cuInit", "cuda@13.0"),
                            finding_of(FindingKind::behaviour, "cuCtxCreate", "cuda@13.0"),
                            finding_of(FindingKind::signature, "cuCtxCreate", "rocm@6.4")}) {
        built_in().advise(finding);
        CHECK(finding.rule == "plain");
        CHECK(finding.details.empty());
    }
}

TEST_CASE("a migration shows the guard to write", "[migrations]") {
    CHECK(guard_to_write(*built_in().about("cuCtxCreate").at(0), "cuCtxCreate") ==
          std::vector<std::string>{"#if CUDA_VERSION >= 13000", "cuCtxCreate(context, NULL, flags, device)", "#else",
                                   "cuCtxCreate(context, flags, device)", "#endif"});
    CHECK(guard_to_write(*built_in().about("cudaThreadExit").at(0), "cudaThreadExit") ==
          std::vector<std::string>{"cudaDeviceReset"});
}

TEST_CASE("a project's own migration comes first, however its file was saved", "[migrations]") {
    const test::Tree tree{{"own rules.json", "\xEF\xBB\xBF" + rule_file_with("\r\n\"advice\": \"déjà vu\"")}};
    const Migrations migrations(Catalog(), {tree.path()});
    CHECK(migrations.about("cuCtxCreate").at(0)->advice == "déjà vu");
}

TEST_CASE("a malformed migration is refused with its file and the fault", "[migrations]") {
    const auto [members, fault] = GENERATE(table<std::string, std::string>({
        {R"("rewrites": [{"edit": "name", "forms": [{"on": "twelve", "text": "x"}]}])", "\"twelve\" is no release"},
        {R"("rewrites": [{"edit": "name", "forms": [{"on": "13.0..12.0", "text": "x"}]}])", "ends before it starts"},
        {R"("rewrites": [{"edit": "call", "forms": [{"text": "x"}]}])", "is no call"},
        {R"("rewrites": [{"edit": "name", "forms": [{}]}])", "a form needs"},
        {R"("rewrites": [{"edit": "paint"}])", "does not fit"},
        {R"("guard": {"macro": "NONE"}, "rewrites": [{"edit": "name"}])", "NONE is no version macro"},
        {R"("each": [["a", "b"], ["1"]])", "row 2"},
    }));
    const test::Tree tree{{"own.json", rule_file_with(members)}};
    CHECK_THROWS_WITH(Migrations(Catalog(), {tree.path()}), Contains("own.json") && Contains(fault));
}
