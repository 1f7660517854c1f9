#include "outputs/report/formats.h"
#include "outputs/report/progress.h"
#include "report/samples.h"
#include "support/support.h"

#include <catch2/catch.hpp>

#include <unistd.h>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;

namespace {

constexpr const char* hostile =
    "<img src=x>&\"'\x1b[2J\xC2\x9B\xE2\x80\xAE\xB5\r\n::stop-commands::x\n```\n[a](b){0}%0A]]>";

/// Every field that a project can influence holds text that would be markup or a command in some format.
Outcome hostile_outcome() {
    Finding finding = full_finding();
    finding.place.file = finding.symbol = finding.rule = finding.message = finding.source_line = hostile;
    finding.guard->macro = finding.guard->place.file = finding.details[0] = hostile;
    finding.notes = {{{hostile}, hostile}};
    Outcome outcome{report_of({finding}, {{hostile, {cuda(13, 0)}, hostile}})};
    outcome.report.root = hostile;
    outcome.report.checked_files = {hostile};
    outcome.report.ignored_errors = {{{hostile}, hostile}};
    outcome.patches[{finding.place, hostile, hostile}] = {Safety::unsafe, hostile, {}, {{hostile, 1, hostile, "x"}}};
    return outcome;
}

Outcome ordinary_outcome() {
    Finding warning = finding_at("my dir/é,1.c", 7, "/* é */ old();", "old", {cuda(12, 0), cuda(12, 4)});
    warning.severity = Severity::warning;
    return {report_of({full_finding(), warning}, {{"mpi.c", {cuda(13, 0)}, "mpi.h was not found"}})};
}

Outcome large_outcome() {
    std::vector<Finding> findings;
    findings.reserve(2000);
    for (unsigned i = 0; i < 2000; ++i) {
        const std::string symbol = "old" + std::to_string(i % 50);
        findings.push_back(finding_at("a.c", i + 1, symbol + "();", symbol, {cuda(13, 0)}));
    }
    return {report_of(findings)};
}

bool have_program(const std::string& name) {
    return have(find_program(name).value_or(name));
}

/// Runs a script with the report in a frame, in headless Chromium, and gives the page that results.
std::string in_browser(const std::map<std::string, std::string>& reports, const std::string& script) {
    const Tree tree;
    std::string page = "<body onload='check()'>";
    for (const auto& [name, html] : reports) {
        tree.write(name + ".html", html);
        page += "<iframe width=1280 height=720 name=" + name + " src=" + name + ".html></iframe>";
    }
    tree.write("index.html", page + "<script>function check() { document.body.append(" + script + "); }</script>");
    std::vector<std::string> command = {"chromium",
                                        "--headless",
                                        "--disable-gpu",
                                        "--disable-quic",
                                        "--no-first-run",
                                        "--disable-background-networking",
                                        "--disable-component-update",
                                        "--disable-sync",
                                        "--allow-file-access-from-files",
                                        "--user-data-dir=" + (tree.path() / "profile").string(),
                                        "--dump-dom",
                                        "file://" + (tree.path() / "index.html").string()};
    if (::geteuid() == 0) {
        command.emplace_back("--no-sandbox");
    }
    return run_process(command).out;
}

} // namespace

TEST_CASE("no format lets a project's text steer a terminal or a workflow", "[formats]") {
    for (std::size_t format = 0; format < names_of(Format{}).size(); ++format) {
        const std::string text = render(static_cast<Format>(format), hostile_outcome(), {.detail = Verbosity::full});
        INFO(names_of(Format{})[format]);
        CHECK_THAT(text, Contains("img src=x"));
        for (const char* raw : {"\x1b", "\r", "\xC2\x9B", "\xE2\x80\xAE", "\xB5"}) {
            CHECK(text.find(raw) == std::string::npos);
        }
        if (static_cast<Format>(format) != Format::html) {
            CHECK_THAT(text, !Contains("\n::stop-commands"));
        }
    }
    CHECK_THAT(format_markdown(hostile_outcome()), Contains("\n``````text\n") && Catch::EndsWith("\n``````\n"));
    CHECK_THAT(format_sarif(hostile_outcome()), Contains("[a] (b){{0}}"));
    CHECK_THAT(format_github(hostile_outcome()), Contains("{0}%250A"));
}

TEST_CASE("the JSON report fits its schema", "[formats]") {
    Outcome outcome = ordinary_outcome();
    outcome.baselined = {full_finding()};
    Json json = Json::parse(render(Format::json, outcome));
    CHECK_NOTHROW(validate_json(json, "report", "the report"));
    json["findings"][0]["severity"] = "fatal";
    CHECK_THROWS(validate_json(json, "report", "the report"));
}

TEST_CASE("SARIF has what code scanning needs, with columns in code points", "[formats]") {
    const Json run = Json::parse(format_sarif(ordinary_outcome())).at("runs").at(0);
    CHECK(run.at("columnKind") == "unicodeCodePoints");
    const Json& rule = run.at("tool").at("driver").at("rules").at(0);
    for (const char* key : {"shortDescription", "fullDescription", "help"}) {
        CHECK(rule.at(key).at("text").is_string());
    }
    CHECK(run.at("results").at(0).at("relatedLocations").size() == 1);
    const Json& warning = run.at("results").at(1);
    CHECK(warning.at("ruleId") == rule.at("id"));
    CHECK(warning.at("partialFingerprints").size() == 1);
    CHECK(warning.at("locations").at(0).at("physicalLocation") == Json::parse(R"({
        "artifactLocation": {"uri": "my%20dir/%C3%A9%2C1.c", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 7, "startColumn": 9, "endLine": 7, "endColumn": 12}})"));
    CHECK_THAT(run.at("invocations").dump(), Contains("mpi.h was not found"));
}

TEST_CASE("a fix becomes replacements in code points, and hunks of whole lines", "[formats]") {
    Outcome outcome{report_of({finding_at("a.c", 4, "é(old);", "old", {cuda(13, 0)})})};
    const FixPlan plan{.fixes = {{.edits = {{{"a.c", 1, 1}, {"a.c", 1, 1}, 3, 0, "#include <new.h>\r\n"},
                                            {{"a.c", 4, 4}, {"a.c", 4, 7}, 16, 3, "young"}}}},
                       .files = {{"a.c", "\xEF\xBB\xBFx;\r\ny;\r\n\r\né(old);"}}};
    outcome.patches = patches_of(plan, outcome.report);
    CHECK_THAT(format_html(outcome), !Contains("<ins>"));
    outcome.report.findings[0].fix = Safety::safe;
    CHECK_THAT(format_html(outcome), Contains("<ins>+ #include &#60;new.h&#62;</ins>  x;\n</pre>") &&
                                         Contains("<del>- é(old);</del><ins>+ é(young);</ins></pre>"));
    const Json fix = Json::parse(format_sarif(outcome))["runs"][0]["results"][0]["fixes"][0];
    CHECK(fix.at("artifactChanges").at(0).at("replacements").at(1).at("deletedRegion") ==
          Json{{"startLine", 4}, {"startColumn", 3}, {"endLine", 4}, {"endColumn", 6}});
}

TEST_CASE("GitHub annotations escape their properties, and end with the matrix", "[formats]") {
    CHECK_THAT(format_github(ordinary_outcome()),
               Catch::StartsWith("::warning file=my dir/é%2C1.c,line=7,col=9,endColumn=12,title=cuda/removed::"
                                 "my dir/é,1.c:7: old is missing (on CUDA 12.0, 12.4)\n::error file=src/graph.cu") &&
                   Contains("%0Asrc/config.h:4: ") && Contains("::warning file=mpi.c,") &&
                   Contains("builds on 12.0, 12.4"));
}

TEST_CASE("GitLab fingerprints are unique, and stay when lines move", "[formats]") {
    const auto fingerprints = [](const Outcome& outcome) {
        std::set<std::string> found;
        for (const Json& issue : Json::parse(format_gitlab(outcome))) {
            found.insert(issue.at("fingerprint").get<std::string>());
        }
        return found;
    };
    Outcome outcome = large_outcome();
    const std::set<std::string> before = fingerprints(outcome);
    CHECK(before.size() == 2000);
    for (Finding& finding : outcome.report.findings) {
        finding.place.line += 5;
    }
    CHECK(fingerprints(outcome) == before);
    const Json issue = Json::parse(format_gitlab(ordinary_outcome())).at(1);
    CHECK(issue.at("severity") == "critical");
    CHECK(issue.at("location") == Json::parse(R"({"path": "src/graph.cu", "lines": {"begin": 12}})"));
}

TEST_CASE("JUnit is well-formed XML that fails where the gate does", "[formats]") {
    if (!have_program("xmllint")) {
        return;
    }
    const auto query = [](const Outcome& outcome, const std::string& path) {
        const Tree tree{{"r.xml", format_junit(outcome)}};
        return run_process({"xmllint", "--xpath", path, "r.xml"}, tree.path()).out;
    };
    const std::string counts = "concat(count(//failure), sum(//@failures), count(//error), count(//skipped))";
    Outcome outcome = ordinary_outcome();
    CHECK(query(outcome, counts) == "1110\n");
    outcome.fail_on = Severity::warning;
    outcome.incomplete = Incomplete::allowed;
    CHECK(query(outcome, counts) == "3301\n");
    CHECK_THAT(query(hostile_outcome(), "string(//failure)"), Contains("<img src=x>&\"'\\x1b[2J"));
}

TEST_CASE("Markdown fits a comment, errors first", "[formats]") {
    const std::string text = format_markdown(ordinary_outcome());
    CHECK_THAT(text, Contains("### gpucompat failed") && Contains("| errors | **1** | ok | ok | ? |"));
    CHECK(text.find("graph is missing") < text.find("old is missing"));
    const std::string large = format_markdown(large_outcome());
    CHECK(large.size() < 65536);
    CHECK_THAT(large, Contains("```\n\nCut short"));
}

TEST_CASE("in a browser the page opens on the grid, each cell leads to its source, and text stays text", "[formats]") {
    if (!have_program("chromium")) {
        return;
    }
    Outcome outcome = large_outcome();
    outcome.report.targets[0].evidence = Evidence::predicted;
    const std::string page =
        in_browser({{"large", format_html(outcome)}, {"hostile", format_html(hostile_outcome())}}, R"([
        'articles', large.document.querySelectorAll('article').length,
        'cells', [...large.document.querySelectorAll('td a')].filter(a =>
            large.document.querySelector(a.hash + ' mark').textContent == a.closest('tr').cells[0].title).length,
        'in view', large.document.querySelector('td a').getBoundingClientRect().bottom < 720,
        'hatched', [...large.document.querySelectorAll('th[scope=col]')].map(th =>
            large.getComputedStyle(th).backgroundImage != 'none'),
        'images', hostile.document.images.length,
        'as text', hostile.document.querySelector('del').textContent.startsWith('- <img src=x>&"')].join(' '))");
    CHECK_THAT(page,
               Contains("articles 2000 cells 50 in view true hatched true,false,false,false images 0 as text true"));
}

TEST_CASE("the progress bar shows only after its delay, and wipes itself", "[formats]") {
    std::ostringstream quick;
    ProgressBar waiting(quick, std::chrono::hours(1));
    waiting(1, 2);
    waiting(2, 2);
    CHECK(quick.str().empty());
    std::ostringstream slow;
    ProgressBar shown(slow, {});
    shown(1, 2);
    shown(2, 2);
    CHECK(slow.str() == "\r[###############               ] 1/2\r" + std::string(36, ' ') + '\r');
}
