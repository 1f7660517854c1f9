#include "base/io/build_info.h"
#include "base/model/printable.h"
#include "base/model/report_json.h"
#include "base/model/report_names.h"
#include "base/syntax/text.h"
#include "outputs/report/formats.h"
#include "outputs/report/summary.h"

#include <fmt/format.h>

#include <numeric>

namespace gpucompat {
namespace {

constexpr std::size_t max_results = 25000; // GitHub refuses a run with more.

/// In a SARIF message braces mark a placeholder, and `[text](target)` a link.
Json message(std::string text) {
    return {{"text", replaced(replaced(replaced(std::move(text), "{", "{{"), "}", "}}"), "](", "] (")}};
}

Json artifact(const std::string& file) {
    std::string uri;
    for (const char c : file) {
        const unsigned char byte = static_cast<unsigned char>(c);
        const bool plain = byte < 0x80 && (std::isalnum(byte) != 0 || contains("/-._~", {&c, 1}));
        uri += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
    }
    return file.starts_with('/') ? Json{{"uri", "file://" + uri}} : Json{{"uri", uri}, {"uriBaseId", "%SRCROOT%"}};
}

Json region(unsigned line, unsigned column, unsigned end_line, unsigned end_column) {
    return {{"startLine", line}, {"startColumn", column}, {"endLine", end_line}, {"endColumn", end_column}};
}

Json location(const std::string& file, const Json& region) {
    return {{"physicalLocation", {{"artifactLocation", artifact(file)}, {"region", region}}}};
}

Json fix_of(const Patch& patch) {
    std::map<std::string, Json> by_file;
    for (const Replacement& each : patch.replacements) {
        by_file[each.begin.file].push_back(
            {{"deletedRegion", region(each.begin.line, each.begin.column, each.end.line, each.end.column)},
             {"insertedContent", {{"text", each.text}}}});
    }
    Json changes = Json::array();
    for (const auto& [file, replacements] : by_file) {
        changes.push_back({{"artifactLocation", artifact(file)}, {"replacements", replacements}});
    }
    return {{"description", message(patch.safety == Safety::safe ? "Rewrite it to build on every target"
                                                                 : "Unsafe rewrite: " + printable(patch.caveat))},
            {"artifactChanges", std::move(changes)}};
}

Json result_of(const Finding& finding, const std::string& fingerprint, const Outcome& outcome) {
    const Place& place = finding.place;
    const Json span = region(place.line, code_point_column(finding.source_line, place.column), place.line,
                             code_point_column(finding.source_line, place.column + finding.length));
    Json result = {{"ruleId", finding.rule},
                   {"level", name_of(finding.severity)},
                   {"message", message(full_message(finding))},
                   {"locations", Json::array({location(place.file, span)})},
                   {"partialFingerprints", {{"gpucompat/v1", fingerprint}}},
                   {"properties", {{"symbol", finding.symbol}, {"targets", to_json(finding.targets)}}}};
    for (const Note& note : finding.notes) {
        Json related = location(note.place.file, {{"startLine", note.place.line}});
        related["id"] = result["relatedLocations"].size();
        related["message"] = message(printable(note.message));
        result["relatedLocations"].push_back(std::move(related));
    }
    if (const Patch* const patch = outcome.patch_for(finding)) {
        result["fixes"].push_back(fix_of(*patch));
    }
    return result;
}

Json rule_of(const Finding& example) {
    const std::string rule = printable(example.rule.substr(0, 200));
    return {{"id", example.rule},
            {"shortDescription", message(rule)},
            {"fullDescription", message(fmt::format("Code that depends on the release of the GPU toolkit ({}: {}).",
                                                    name_of(example.kind), rule))},
            {"help", message(fmt::format("`gpucompat explain SYMBOL` gives the history of the name in the result. "
                                         "The comment `// gpucompat: ignore[{}]` accepts one line.",
                                         rule))},
            {"defaultConfiguration", {{"level", name_of(example.severity)}}}};
}

Json notifications_of(const Report& report) {
    Json notifications = Json::array();
    for (const Unchecked& item : report.unchecked) {
        notifications.push_back({{"level", "warning"}, {"message", message(full_message(item))}});
        if (item.file != ".") {
            notifications.back()["locations"].push_back(location(item.file, {{"startLine", 1}}));
        }
    }
    if (report.findings.size() > max_results) {
        notifications.push_back({{"level", "warning"},
                                 {"message", message(fmt::format("only the {} most severe of {} findings are listed",
                                                                 max_results, report.findings.size()))}});
    }
    return notifications;
}

} // namespace

std::string format_sarif(const Outcome& outcome) {
    const std::vector<Finding>& findings = outcome.report.findings;
    const std::vector<std::string> fingerprints = fingerprints_of(findings);
    std::vector<std::size_t> order(findings.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return findings[index].severity; });
    order.resize(std::min(order.size(), max_results));

    Json results = Json::array();
    Json rules = Json::array();
    std::set<std::string_view> described;
    for (const std::size_t index : order) {
        results.push_back(result_of(findings[index], fingerprints[index], outcome));
        if (described.insert(findings[index].rule).second) {
            rules.push_back(rule_of(findings[index]));
        }
    }
    const Json invocation = {{"executionSuccessful", true},
                             {"toolExecutionNotifications", notifications_of(outcome.report)}};
    Json run = {{"tool", {{"driver", {{"name", "gpucompat"}, {"version", program_version()}, {"rules", rules}}}}},
                {"columnKind", "unicodeCodePoints"},
                {"invocations", Json::array({invocation})},
                {"results", std::move(results)}};
    return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", Json::array({std::move(run)})}});
}

} // namespace gpucompat
