#include "base/io/digest.h"
#include "base/model/report_json.h"
#include "outputs/report/formats.h"
#include "outputs/report/summary.h"

namespace gpucompat {
namespace {

Json issue(std::string_view check, const std::string& description, const std::string& fingerprint,
           std::string_view severity, const Place& place) {
    return {{"check_name", check},
            {"description", description},
            {"fingerprint", fingerprint},
            {"severity", severity},
            {"location", {{"path", place.file}, {"lines", {{"begin", place.line}}}}}};
}

} // namespace

std::string format_gitlab(const Outcome& outcome) {
    constexpr std::string_view severities[] = {"critical", "minor", "info"};
    const Report& report = outcome.report;
    const std::vector<std::string> fingerprints = fingerprints_of(report.findings);
    Json issues = Json::array();
    for (const Finding& finding : report.findings) {
        issues.push_back(issue(finding.rule, full_message(finding), fingerprints[issues.size()],
                               severities[static_cast<std::size_t>(finding.severity)], finding.place));
    }
    for (const Unchecked& item : report.unchecked) {
        issues.push_back(issue("gpucompat/unchecked", full_message(item),
                               digest_of(json_text({item.file, item.reason, "unchecked"})), "minor", {item.file}));
    }
    return json_text(issues);
}

} // namespace gpucompat
