#include "judge/analysis/build_values.h"

#include "judge/analysis/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {

Finding refusal_finding(const Refusal& refusal, Release release, const Catalog& catalog) {
    const char* const what = refusal.kind == ValueKind::architecture ? "architecture"
                             : refusal.kind == ValueKind::standard   ? "language standard"
                             : refusal.kind == ValueKind::library    ? "library"
                                                                     : "nvcc option";
    const ReleaseSet having = releases_taking(refusal.kind, refusal.value, catalog).value_or(ReleaseSet());
    Finding finding = {.rule = id_of(release.family) + "/flag",
                       .kind = FindingKind::flag,
                       .symbol = refusal.value,
                       .targets = {release},
                       .message =
                           fmt::format("the {} {} {}", what, refusal.value, availability(having, release, catalog))};
    if (refusal.kind == ValueKind::library && !catalog.advice_for_library(refusal.value).empty()) {
        finding.details.push_back(catalog.advice_for_library(refusal.value));
    }
    return finding;
}

std::string needed_standard(const Finding& finding) {
    const std::size_t at = finding.kind == FindingKind::header ? finding.message.find("C++") : std::string::npos;
    const std::size_t digits = at == std::string::npos ? at : finding.message.find_first_not_of(' ', at + 3);
    const std::string number = digits == std::string::npos ? "" : finding.message.substr(digits, 2);
    return number.size() == 2 && number.find_first_not_of("0123456789") == std::string::npos ? number : "";
}

bool is_older_standard(const std::string& standard, const std::string& needed) {
    return standard.find("++") != std::string::npos && year_of_standard(standard) < year_of_standard(needed);
}

std::vector<RefusedBuildValue> judge_build_values(const std::vector<BuildValue>& values, Release release,
                                                  const Catalog& catalog) {
    std::vector<const BuildValue*> refused;
    for (const BuildValue& value : values) {
        if (refuses(release, value.compiler, value, catalog)) {
            refused.push_back(&value);
        }
    }
    std::ranges::stable_sort(
        refused, {}, [](const BuildValue* value) { return std::pair(value->condition.has_value(), value->place); });
    std::vector<RefusedBuildValue> judged;
    std::set<std::tuple<std::string, unsigned, std::string>> faults;
    std::set<std::pair<Place, ValueKind>> conditions;
    for (const BuildValue* const value : refused) {
        // compute_60 and sm_60 on one line are one fault.
        const std::size_t prefix = value->kind == ValueKind::architecture ? value->name.find('_') + 1 : 0;
        if (!faults.emplace(value->place.file, value->place.line, value->name.substr(prefix)).second ||
            (value->condition && !conditions.emplace(*value->condition, value->kind).second)) {
            continue;
        }
        Finding finding = refusal_finding({value->kind, value->name}, release, catalog);
        finding.place = value->place;
        finding.length = value->length;
        if (value->condition) {
            make_conditional(finding, *value->condition);
        }
        judged.push_back({value, std::move(finding)});
    }
    return judged;
}

void make_conditional(Finding& finding, const Place& condition) {
    finding.severity = Severity::warning;
    finding.message += "; the build fails if it takes this line";
    if (condition != finding.place) {
        finding.notes.push_back({condition, "that depends on this"});
    }
}

} // namespace gpucompat
