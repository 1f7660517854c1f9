#include "base/model/printable.h"
#include "base/model/report_names.h"
#include "outputs/report/formats.h"
#include "outputs/report/summary.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

/// What one file has on one target.
struct TestCase {
    std::string failing;
    std::string unchecked;
    std::string passing;
};

std::map<std::string, TestCase> cases_on(Release release, const Outcome& outcome) {
    const Report& report = outcome.report;
    std::map<std::string, TestCase> cases;
    for (const std::string& file : report.checked_files) {
        cases[file];
    }
    for (const Finding& finding : report.findings) {
        if (finding.targets.contains(release)) {
            TestCase& own = cases[finding.place.file];
            (finding.severity <= outcome.fail_on ? own.failing : own.passing) +=
                fmt::format("{}: {}: {} [{}]\n", printable(file_and_line(finding.place)), name_of(finding.severity),
                            full_message(finding), printable(finding.rule));
        }
    }
    for (const Unchecked& item : report.unchecked) {
        if (item.targets.contains(release)) {
            cases[item.file].unchecked += full_message(item) + '\n';
        }
    }
    return cases;
}

std::string suite_of(const Target& target, const Outcome& outcome) {
    const std::string id = id_of(target.release);
    const std::map<std::string, TestCase> cases = cases_on(target.release, outcome);
    std::map<std::string_view, std::size_t> counts;
    std::string body;
    for (const auto& [file, own] : cases) {
        body += fmt::format(R"(    <testcase classname="{0}" name="{1}" file="{1}">)", id, markup(printable(file)));
        if (const std::string text = own.failing + own.unchecked; !text.empty()) {
            const std::string_view unchecked_tag = outcome.incomplete == Incomplete::allowed ? "skipped" : "error";
            const std::string_view tag = own.failing.empty() ? unchecked_tag : "failure";
            ++counts[tag];
            body += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", tag, markup(text.substr(0, text.find('\n'))),
                                markup(text));
        }
        if (!own.passing.empty()) {
            body += "<system-out>" + markup(own.passing) + "</system-out>";
        }
        body += "</testcase>\n";
    }
    return fmt::format(R"(  <testsuite name="{}, {}" tests="{}" failures="{}" errors="{}" skipped="{}">)"
                       "\n{}  </testsuite>\n",
                       id, name_of(target.evidence), cases.size(), counts["failure"], counts["error"],
                       counts["skipped"], body);
}

} // namespace

std::string format_junit(const Outcome& outcome) {
    std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gpucompat\">\n";
    for (const Target& target : outcome.report.targets) {
        text += suite_of(target, outcome);
    }
    return text + "</testsuites>\n";
}

} // namespace gpucompat
