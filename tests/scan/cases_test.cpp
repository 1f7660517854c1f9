// Each folder of tests/cases, against the verdicts of real compilers in its case.json.
#include "base/io/json.h"
#include "base/model/report_json.h"
#include "base/syntax/text.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

bool is_near(const Finding& finding, const Json& site) {
    return site["file"] == finding.place.file &&
           std::abs(site["line"].get<int>() - static_cast<int>(finding.place.line)) <= 2;
}

void check_verdict(const Json& spec, const Report& report, const std::string& toolkit, bool may_be_incomplete) {
    INFO(toolkit << '\n' << json_text(to_json(report)));
    const std::string id = replaced(toolkit, "-", "@");
    const Status status = status_on(report, id);
    if (may_be_incomplete && status == Status::incomplete) {
        return;
    }
    CHECK(status == (spec["breaks"].contains(toolkit) ? Status::broken : Status::ok));
    bool is_named = false;
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::error && finding.targets.contains(*parse_release(id))) {
            CHECK(std::ranges::any_of(spec["sites"], [&](const Json& site) { return is_near(finding, site); }));
            is_named = is_named || std::ranges::any_of(spec["sites"], [&](const Json& site) {
                           return is_near(finding, site) && contains(finding.symbol, site["symbol"].get<std::string>());
                       });
        }
    }
    CHECK(is_named == (status == Status::broken));
}

/// The report, once it is seen to be what plain parses give.
Report scan_both_ways(ScanOptions options) {
    Report report = scan(options);
    options.caching = Caching::off;
    CHECK(json_text(to_json(report)) == json_text(to_json(scan(options))));
    return report;
}

/// Parsed and predicted, with and without the caches, in a scratch copy with a compile database.
void check_case() {
    const std::filesystem::path folder = source_directory() / "tests" / Catch::getResultCapture().getCurrentTestName();
    const Json spec = read_json(folder / "case.json");
    const std::vector<std::string> toolkits = spec["family"] == "cuda"
                                                  ? std::vector<std::string>{"cuda-11.8", "cuda-12.4", "cuda-13.0"}
                                                  : std::vector<std::string>{"rocm-5.7", "rocm-6.4", "rocm-7.2"};
    if (!std::ranges::all_of(toolkits, [](const std::string& name) { return have(sdk(name)); })) {
        return;
    }
    const Tree tree;
    std::filesystem::copy(folder, tree.path(), std::filesystem::copy_options::recursive);
    write_database(tree, spec["files"], spec.value("flags", std::vector<std::string>()));

    const Report parsed = scan_both_ways(options_for(tree, {toolkits.front(), toolkits.back()}));
    check_verdict(spec, parsed, toolkits.front(), false);
    check_verdict(spec, parsed, toolkits.back(), false);

    const std::string ends = replaced(toolkits.front() + ',' + toolkits.back(), "-", "@");
    const Report predicted =
        scan_both_ways(options_for(tree, {toolkits[1]}, ends + ',' + replaced(toolkits[1], "-", "@")));
    const bool uses_templates = std::ranges::any_of(
        predicted.unchecked, [](const Unchecked& unchecked) { return contains(unchecked.reason, "Thrust"); });
    for (const std::string& toolkit : toolkits) {
        check_verdict(spec, predicted, toolkit, uses_templates && toolkit != toolkits[1]);
    }
}

/// Each folder is a test named "cases/FOLDER".
[[maybe_unused]] const bool are_cases_registered = []() noexcept {
    std::error_code ignored;
    for (const auto& folder : std::filesystem::directory_iterator(source_directory() / "tests/cases", ignored)) {
        if (folder.is_directory()) {
            const std::string name = "cases/" + folder.path().filename().string();
            REGISTER_TEST_CASE(check_case, name);
        }
    }
    return true;
}();

} // namespace
