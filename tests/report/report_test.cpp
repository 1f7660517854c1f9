#include "base/model/report_json.h"
#include "outputs/report/text.h"
#include "report/samples.h"

#include <catch2/catch.hpp>

#include <random>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;

TEST_CASE("findings join across targets, but an error and a warning at one place do not", "[report]") {
    Finding warning = finding_at("a.c", 3, "old();", "old", {cuda(11, 8)});
    warning.severity = Severity::warning;
    const Report report = report_of({finding_at("a.c", 3, "old();", "old", {cuda(13, 0)}), warning,
                                     finding_at("a.c", 3, "old();", "old", {cuda(12, 4)})},
                                    {{"b.c", {cuda(12, 0)}, "why"}, {"b.c", {cuda(13, 0)}, "why"}});
    REQUIRE(report.findings.size() == 2);
    CHECK(report.findings[0].targets == ReleaseSet{cuda(12, 4), cuda(13, 0)});
    CHECK(report.findings[1].targets == ReleaseSet{cuda(11, 8)});
    CHECK(report.unchecked.size() == 1);
    CHECK(report.targets[0].status == Status::ok);
    CHECK(report.targets[1].status == Status::incomplete);
    CHECK(report.targets[3].status == Status::broken);
}

TEST_CASE("a settled report depends neither on the order of its parts nor on their grouping", "[report]") {
    std::mt19937 random(Catch::rngSeed()); // NOLINT(bugprone-random-generator-seed): the seed is fixed on purpose
    std::vector<Report> parts;
    for (int i = 0; i < 60; ++i) {
        const Release release = cuda(12, static_cast<int>(random() % 4));
        Finding finding = random() % 2 == 0 ? full_finding() : finding_at("a.c", random() % 3, "f", "f", {});
        finding.targets = {release};
        finding.message = std::to_string(random() % 2);
        finding.notes.push_back({{"n.h", static_cast<unsigned>(random() % 2)}, "note"});
        parts.push_back({.targets = {{release, static_cast<Evidence>(random() % 2)}}, .findings = {finding}});
    }
    std::set<std::string> results;
    for (int round = 0; round < 10; ++round) {
        std::ranges::shuffle(parts, random);
        Report whole;
        for (const Report& part : parts) {
            append(whole, part);
            if (random() % 10 == 0) {
                settle(whole);
            }
        }
        settle(whole);
        results.insert(json_text(to_json(whole)));
    }
    CHECK(results.size() == 1);
}

TEST_CASE("a report survives CBOR with every field and every byte", "[report]") {
    Report report = report_of({full_finding(), finding_at("\xB5.c", 1, "/* \xFF */ f();", "f", {cuda(12, 0)})},
                              {{"b.c", {cuda(12, 4)}, "why"}});
    report.targets[0].evidence = Evidence::predicted;
    report.ignored_errors = {{{"a.c", 2, 3}, "odd"}};
    report.project_files = {"a.h"};
    report.driver_symbols = {"cuInit"};
    const Report back = report_from_json(Json::from_cbor(Json::to_cbor(to_json(report))));
    CHECK(Json::to_cbor(to_json(back)) == Json::to_cbor(to_json(report)));
    CHECK(back.findings[0].guard->declared_when == "c");
    CHECK(back.findings[1].source_line == "/* \xFF */ f();");
    CHECK(back.driver_symbols == report.driver_symbols);
    CHECK_THAT(json_text(to_json(back)), Contains("\\ufffd.c"));
    CHECK_THROWS_WITH(report_from_json({{"schema", 2}}), Contains("schema 2"));
    CHECK_THROWS_WITH(report_from_json(Json::array()), Contains("not a gpucompat report"));
}

TEST_CASE("text gives each finding, then the matrix and the lines that end the range", "[report]") {
    Finding removed = finding_at("a.c", 10, "  old(1);", "old", {cuda(13, 0)});
    removed.details = {"use fresh"};
    removed.fix = Safety::safe;
    Report report = report_of({removed, finding_at("a.c", 20, "young();", "young", {cuda(11, 8)})});
    report.targets[1].evidence = Evidence::predicted;
    CHECK(format_text({report}) == R"(a.c:10:3: error: old is missing
   10 |   old(1);
      |   ^~~
      = use fresh
      = on CUDA 13.0; `gpucompat fix` can rewrite it  [cuda/removed]

a.c:20:1: error: young is missing
   20 | young();
      | ^~~~~
      = on CUDA 11.8  [cuda/removed]

CUDA 12.0 is the lower end; 11.8 breaks at
      a.c:20  young

CUDA  11.8 12.0 12.4 13.0
         1  ~ok   ok    1
~ predicted from the API history, not parsed
2 errors; 1 file checked
CUDA: builds on 12.0, 12.4; breaks on 11.8, 13.0
)");
}

TEST_CASE("carets stand under the name after tabs, wide characters and stray bytes", "[report]") {
    const Report report = report_of({finding_at("a.c", 1, "\t\"é漢\xB5\" old", "old", {cuda(13, 0)})});
    CHECK_THAT(format_text({report}), Contains("    1 |     \"é漢\\xb5\" old\n"
                                               "      |               ^~~\n"));
    const std::string padding(100000, 'x');
    CHECK(format_text({report_of({finding_at("a.c", 1, padding + "old" + padding, "old", {cuda(13, 0)})})}).size() <
          1000);
}

TEST_CASE("a cause is given once above its findings", "[report]") {
    Finding other = full_finding();
    other.place.file = "z.cu";
    const std::string text =
        format_text({report_of({full_finding(), finding_at("t.c", 1, "f", "f", {cuda(13, 0)}), other})});
    CHECK(text.starts_with("The next 2 findings have one cause.\nsrc/config.h:4:2: note: it is declared"));
    CHECK(text.find("it is declared") == text.rfind("it is declared"));
    CHECK(text.find("z.cu:12") < text.find("t.c:1"));
}

TEST_CASE("what went unchecked is never called ok, and long lists need --verbose", "[report]") {
    std::vector<Unchecked> unchecked = {{".", {cuda(11, 8)}, "no GPU code was found"}};
    for (int i = 0; i < 9; ++i) {
        unchecked.push_back({"f" + std::to_string(i), {cuda(12, 0), cuda(12, 4), cuda(13, 0)}, "mpi.h was not found"});
    }
    Report report = report_of({}, unchecked);
    report.ignored_errors = {{{"a.c", 2, 3}, "odd"}};
    const std::string brief = format_text({report});
    CHECK_THAT(brief, Contains("unchecked: 9 files: mpi.h was not found (on CUDA 12.0, 12.4, 13.0)") &&
                          Contains("\nunchecked: no GPU code") &&
                          Contains("not fully checked on 11.8-12.0, 12.4, 13.0"));
    CHECK_THAT(brief, !Contains("f8") && !Contains("odd") && !Contains("builds on"));
    CHECK_THAT(format_text({report}, {.detail = Verbosity::full}), Contains("f8") && Contains("a.c:2:3: ignored: odd"));
}

TEST_CASE("the matrix of 24 releases fits 80 columns, and has colour only on request", "[report]") {
    Outcome outcome;
    for (int minor = 0; minor < 24; ++minor) {
        outcome.report.targets.push_back({cuda(10 + (minor / 8), minor % 8), Evidence::predicted});
    }
    std::istringstream lines(format_text(outcome));
    for (std::string line; std::getline(lines, line);) {
        CHECK(line.size() <= 80);
        CHECK_THAT(line, !Contains("\x1b"));
    }
    CHECK_THAT(format_text(outcome, {Colour::on}), Contains("\x1b[1;32m  ~ok"));
}
