#include "base/model/report_json.h"
#include "outputs/gate/changes.h"
#include "outputs/gate/init.h"
#include "outputs/gate/outputs.h"
#include "outputs/gate/shards.h"
#include "outputs/report/formats.h"
#include "report/samples.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

Settings settings_from(const std::string& text) {
    return load_settings(Tree{{".gpucompat.json", text}}.path());
}

/// The case of a file a.c in which each line that calls old() is an error on CUDA 13.0.
Case case_of(const std::string& source) {
    const Tree tree{{"a.c", source}};
    std::vector<Finding> findings;
    std::istringstream lines(source);
    unsigned number = 0;
    for (std::string line; ++number, std::getline(lines, line);) {
        if (line.find("old(") != std::string::npos) {
            findings.push_back(finding_at("a.c", number, line, "old", {cuda(13, 0)}));
        }
    }
    Case scanned{report_of(findings)};
    scanned.report.root = tree.path();
    scanned.report.project_files = {"a.c", "filled-from-a-template.h"};
    scanned.ignores = read_ignores(scanned.report);
    return scanned;
}

std::vector<std::string> lines_and_rules(const Case& scanned) {
    std::vector<std::string> found;
    const Outcome outcome = judge(scanned);
    found.reserve(outcome.report.findings.size());
    for (const Finding& finding : outcome.report.findings) {
        found.push_back(std::to_string(finding.place.line) + ' ' + finding.rule);
    }
    return found;
}

Case with_baseline_of(const Case& earlier, Case scanned) {
    scanned.baseline = Baseline(parse_json(json_text(updated_baseline(earlier).json()), "b"), "b");
    return scanned;
}

void git(const Tree& tree, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.org"});
    const ProcessResult result = run_process(arguments, tree.path());
    INFO(result.err);
    REQUIRE(result.status == 0);
}

using Lines = std::vector<std::string>;

} // namespace

TEST_CASE("settings are read as people save them, and the command line overrides them", "[gate]") {
    const Tree tree{{"my règles/x", ""},
                    {".gpucompat.json", "\xEF\xBB\xBF{ // ünïcode\r\n"
                                        R"("targets": ["cuda@12..", "rocm@6.4"], "rules": ["my règles"], /* why */
        "flags": ["-DA", "-Iinc", "-include", "a.h", "-I/abs"], "exclude": ["x/"], "fail_on": "warning"})"}};
    const Settings settings = load_settings(tree.path());
    ScanOptions options{.flags = {"-UA"}};
    apply_settings(settings, options);
    const std::string root = tree.path().string();
    CHECK(options.targets == "cuda@12..,rocm@6.4");
    CHECK(options.flags == Lines{"-DA", "-I" + root + "/inc", "-include", root + "/a.h", "-I/abs", "-UA"});
    CHECK(options.rule_directories == std::vector{tree.path() / "my règles"});
    CHECK(options.exclude == Lines{"x/"});
    CHECK(settings.policy.fail_on == Severity::warning);
    options.targets = "cuda@11.8";
    apply_settings(settings, options);
    CHECK(options.targets == "cuda@11.8");
}

TEST_CASE("bad settings are refused with the cause", "[gate]") {
    CHECK_THROWS_WITH(settings_from(R"({"taget": []})"), Contains(R"("taget"; the nearest known key is "targets")"));
    CHECK_THROWS_WITH(settings_from(R"({"severities": {"a": "fatal"}})"), Contains(R"("note", "off")"));
    CHECK_THROWS_WITH(settings_from(R"({"flags": "-DA"})"), Contains("flags"));
    CHECK_THROWS_WITH(settings_from(R"({"schema": 2, "new": 1})"), Contains("install a newer gpucompat"));
    CHECK_THROWS_WITH(settings_from(R"({"rules": ["nowhere"]})"), Contains("nowhere"));
    CHECK_THROWS_WITH(settings_from("{\n\"flags\": [,]}"), Contains("line 2"));
    CHECK_THROWS_WITH(settings_from("[]"), Contains("top level"));
    CHECK_THROWS_WITH(settings_from(std::string(2 << 20, ' ')), Contains("limit"));
}

TEST_CASE("an ignore comment covers its own line, or the next if it stands alone", "[gate]") {
    CHECK(lines_and_rules(case_of("old(); // gpucompat: ignore[cuda/removed] we never ship this\r\n"
                                  "old();\r\n"
                                  "/* gpucompat: ignore[x, cuda/*] */\r\n"
                                  "// more words\r\n"
                                  "old();\r\n"
                                  "old(\"// gpucompat: ignore[cuda/removed]\");\r\n"
                                  "old(); // gpucompat: ignore\r\n")) ==
          Lines{"2 cuda/removed", "3 gpucompat/unused-ignore", "6 cuda/removed", "7 cuda/removed",
                "7 gpucompat/unused-ignore"});
}

TEST_CASE("one comment does not silence a whole file whose lines end in CR alone", "[gate]") {
    CHECK(lines_and_rules(case_of("old();\rf(); // gpucompat: ignore[*]\r")) == Lines{"1 cuda/removed"});
}

TEST_CASE("an ignore comment is not called unused where the scan could not tell", "[gate]") {
    Case scanned = case_of("f(); // gpucompat: ignore[cuda/removed]\n");
    CHECK(lines_and_rules(scanned).size() == 1);
    SECTION("in a shard") {
        scanned.shard = {1, 2};
    }
    SECTION("in an unchecked file") {
        scanned.report.unchecked = {{"a.c", {cuda(13, 0)}, "why"}};
    }
    SECTION("in a header whose other includers were not scanned") {
        scanned.coverage = Coverage::paths;
        scanned.report.checked_files = {"b.c"};
    }
    CHECK(lines_and_rules(scanned).empty());
}

TEST_CASE("severities and --fail-on decide the verdict", "[gate]") {
    Case scanned = case_of("old();\n");
    CHECK(verdict_on(judge(scanned)) == Verdict::failed);
    scanned.policy = settings_from(R"({"severities": {"*": "off", "cuda/*": "warning"}})").policy;
    CHECK(verdict_on(judge(scanned)) == Verdict::passed);
    scanned.policy.fail_on = Severity::warning;
    CHECK(verdict_on(judge(scanned)) == Verdict::failed);
    scanned.policy.severities["cuda/removed"] = std::nullopt;
    CHECK(judge(scanned).silenced == 1);
    scanned.report.unchecked = {{"b.c", {cuda(13, 0)}, "why"}};
    CHECK(verdict_on(judge(scanned)) == Verdict::incomplete);
    scanned.policy.incomplete = Incomplete::allowed;
    CHECK(verdict_on(judge(scanned)) == Verdict::passed);
}

TEST_CASE("a baseline survives moved lines, and fails on what is new", "[gate]") {
    const Case before = case_of("old(1);\nold(2); /* \xB5 */\n");
    const Outcome moved = judge(with_baseline_of(before, case_of("\r\n\told( 2 ); /* µ */\r\nf();\r\n  old(1);\r\n")));
    CHECK(verdict_on(moved) == Verdict::passed);
    CHECK_THAT(format_text(moved), Contains("ok  (2)\n") && Contains("builds on 11.8-12.0, 12.4;") &&
                                       Contains("2 findings in the baseline"));
    CHECK(to_json(moved)["targets"][3]["baselined_errors"] == 2);
    CHECK(lines_and_rules(with_baseline_of(before, case_of("old(3);\nold(1);\nold(1);\n"))) ==
          Lines{"1 cuda/removed", "3 cuda/removed"});

    Case spread = with_baseline_of(before, before);
    spread.report.findings[0].targets.insert(cuda(12, 4));
    CHECK(judge(spread).report.findings.at(0).targets == ReleaseSet{cuda(12, 4)});
    CHECK_THROWS_WITH(Baseline(Json::parse(R"({"schema": 1, "findings": [{}]})"), "b.json"), Contains("b.json"));
}

TEST_CASE("updating a baseline forgets only what the scan shows to be gone", "[gate]") {
    Case scanned = with_baseline_of(case_of("old();\nold();\n"), case_of("f();\n"));
    std::size_t kept = 2;
    SECTION("mended") {
        kept = 0;
    }
    SECTION("the target was not scanned") {
        scanned.report.targets.pop_back();
    }
    SECTION("the file went unchecked") {
        scanned.report.unchecked = {{"a.c", {cuda(13, 0)}, "why"}};
    }
    SECTION("the file was not scanned") {
        scanned.coverage = Coverage::paths;
        scanned.report.checked_files = {"b.c"};
    }
    CHECK(updated_baseline(scanned).json()["findings"].size() == kept);
}

TEST_CASE("a merge needs each shard of one scan once", "[gate]") {
    const Tree tree;
    const auto shard = [&](const std::string& name, Shard which, Severity fail_on = Severity::error) {
        Case scanned = case_of("old();\n");
        Finding note = finding_at("a.c", which.index, "old", "old", {cuda(13, 0)});
        note.rule = "toolchain/versions";
        scanned.report.findings.push_back(note);
        scanned.shard = which;
        scanned.policy.fail_on = fail_on;
        Json json = to_json(judge(scanned));
        json["shard"] = shard_json(scanned);
        tree.write(name, json_text(json));
        return tree.path() / name;
    };
    const fs::path first = shard("1", {1, 2});
    CHECK(lines_and_rules(merge_shards({shard("2", {2, 2}), first})) ==
          Lines{"1 cuda/removed", "1 toolchain/versions"});
    CHECK_THROWS_WITH(merge_shards({first}), Contains("shard 2/2 is missing"));
    CHECK_THROWS_WITH(merge_shards({first, first}), Contains("a second time"));
    CHECK_THROWS_WITH(merge_shards({first, shard("3", {2, 3})}), Contains("number of shards"));
    CHECK_THROWS_WITH(merge_shards({first, shard("4", {2, 2}, Severity::warning)}), Contains("settings"));
    tree.write("whole", json_text(to_json(report_of({}))));
    CHECK_THROWS_WITH(merge_shards({tree.path() / "whole"}), Contains("not a shard's report"));
    CHECK(parse_shard("2/8").index == 2);
    for (const char* bad : {"0/2", "3/2", "2", "-1/2", "1/2x", "", "1/99999999999"}) {
        CHECK_THROWS_WITH(parse_shard(bad), Contains("I/N"));
    }
}

TEST_CASE("changes are those since the fork, committed or not", "[gate]") {
    const Tree tree{{"a.h", "1"}, {"b.h", "1"}, {"c.h", "1"}, {"d.h", "1"}, {".gitignore", "build/"}};
    CHECK_THROWS_WITH(changes_since("main", tree.path(), {}), Contains("git work tree"));
    git(tree, {"init", "-b", "main"});
    git(tree, {"add", "."});
    git(tree, {"commit", "-m", "first"});
    git(tree, {"branch", "topic"});
    tree.write("d.h", "only on main");
    git(tree, {"commit", "-am", "main"});
    git(tree, {"checkout", "topic"});
    tree.write("a.h", "22");
    git(tree, {"commit", "-am", "topic"});
    tree.write("b.h", "22");
    tree.write("new dir/é.h.in", "");
    tree.write("build/x.h", "");

    const fs::path& root = tree.path();
    const Changes changes = changes_since("main", root, {});
    CHECK(changes.files == std::set{root / "a.h", root / "b.h", root / "new dir/é.h.in"});
    CHECK(changes.reason_to_scan_all.empty());
    CHECK_THROWS_WITH(changes_since("nothing", root, {}), Contains("'nothing' names none"));
    CHECK_THAT(changes_since("main", root, {root / "new dir"}).reason_to_scan_all, Contains("é.h.in changed"));
    tree.write("CMakeLists.txt", "");
    CHECK(changes_since("main", root, {}).reason_to_scan_all == "CMakeLists.txt changed");
    fs::remove(root / "c.h");
    CHECK(changes_since("main", root, {}).reason_to_scan_all == "c.h is gone");
}

TEST_CASE("first settings hold the releases that are known to work", "[gate]") {
    Report report = report_of({finding_at("a.c", 1, "old", "old", {cuda(13, 0)})});
    CHECK(settings_from(first_settings(report).text).targets == "cuda@11.8..12.0,cuda@12.4");
    report = report_of(report.findings, {{"a.c", {cuda(11, 8)}, "why"}});
    CHECK(settings_from(first_settings(report).text).targets == "cuda@12.0,cuda@12.4");
    CHECK_THAT(first_settings(report).summary, Contains("CUDA 11.8 could not be fully checked: a.c: why") &&
                                                   Contains("CUDA 13.0 breaks, first at a.c:1: old is missing"));
    CHECK(settings_from(first_settings(report, {.flags = {"-DA=\"b\""}}).text).flags == Lines{"-DA=\"b\""});
    report = report_of(report.findings, {{"a.c", {cuda(11, 8), cuda(12, 0), cuda(12, 4)}, "why"}});
    CHECK(first_settings(report).text.empty());
}

TEST_CASE("an output replaces a link, and leaves what it led to", "[gate]") {
    const Tree tree{{"precious", "mine"}};
    fs::create_symlink("precious", tree.path() / "report");
    write_output(tree.path() / "report", "new");
    CHECK(tree.read("precious") == "mine");
    CHECK(tree.read("report") == "new");
    CHECK(parse_outputs({"html=a=b"}).at(0).file.filename() == "a=b");
    CHECK_THROWS_WITH(parse_outputs({"pdf=a"}), Contains("sarif"));
    CHECK_THROWS_WITH(parse_outputs({"html=a", "json=./a"}), Contains("twice"));
    CHECK_THROWS_WITH(parse_outputs({"html=" + (tree.path() / "no/a").string()}), Contains("does not exist"));
}
