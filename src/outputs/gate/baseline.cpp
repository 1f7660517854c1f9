#include "outputs/gate/baseline.h"

#include "base/model/printable.h"
#include "base/model/report_json.h"
#include "base/model/report_names.h"
#include "outputs/gate/settings.h"
#include "outputs/report/formats.h"

namespace gpucompat {

constexpr int baseline_schema_version = 1;

std::span<const std::string_view> names_of(Coverage) {
    static constexpr std::string_view names[] = {"whole", "paths", "changes"};
    return names;
}

Baseline::Baseline(const Json& json, std::string_view name) {
    validate_versioned(json, "baseline", baseline_schema_version, name);
    for (const Json& entry : json.at("findings")) {
        const Key key = entry.get<Key>();
        for (const Release release : releases_from_json(entry.at("targets"))) {
            ++counts_[key][release];
        }
    }
}

// Names go through `printable` so that one that is not UTF-8 still matches after a trip through JSON.
Baseline::Key Baseline::key_of(const Finding& finding) {
    return {printable(finding.place.file), finding.rule, printable(finding.symbol), name_of(finding.severity),
            code_of(finding)};
}

Json Baseline::json() const {
    Json entries = Json::array();
    for (const auto& [key, counts] : counts_) {
        std::vector<ReleaseSet> copies;
        for (const auto& [release, count] : counts) {
            copies.resize(std::max(copies.size(), count));
            for (ReleaseSet& copy : std::span(copies).first(count)) {
                copy.insert(release);
            }
        }
        for (const ReleaseSet& targets : copies) {
            entries.push_back(key);
            entries.back()["targets"] = to_json(targets);
        }
    }
    return {{"schema", baseline_schema_version}, {"findings", std::move(entries)}};
}

std::vector<Finding> Baseline::take_accepted(Report& report) const {
    Counts left = counts_;
    std::vector<Finding> accepted;
    for (Finding& finding : report.findings) {
        const auto entry = left.find(key_of(finding));
        if (entry == left.end()) {
            continue;
        }
        Finding known = finding;
        std::erase_if(known.targets, [&](Release release) { return entry->second[release] == 0; });
        for (const Release release : known.targets) {
            --entry->second[release];
            finding.targets.erase(release);
        }
        if (!finding.targets.empty()) {
            finding.details.emplace_back("the baseline accepts this code, but on other targets or in fewer places");
        }
        if (!known.targets.empty()) {
            accepted.push_back(std::move(known));
        }
    }
    std::erase_if(report.findings, [](const Finding& finding) { return finding.targets.empty(); });
    return accepted;
}

void Baseline::update(const Report& report, Coverage coverage) {
    Counts fresh;
    for (const Finding& finding : report.findings) {
        std::map<Release, std::size_t>& counts = fresh[key_of(finding)];
        for (const Release release : finding.targets) {
            ++counts[release];
        }
    }
    std::set<std::string> checked;
    for (const std::string& file : report.checked_files) {
        checked.insert(printable(file));
    }
    std::map<std::string, ReleaseSet> unchecked;
    for (const Unchecked& item : report.unchecked) {
        unchecked[printable(item.file)].insert(item.targets.begin(), item.targets.end());
    }
    for (const auto& [key, counts] : counts_) {
        for (const auto& [release, count] : counts) {
            if (std::ranges::count(report.targets, release, &Target::release) == 0 ||
                unchecked[key.file].contains(release) || unchecked["."].contains(release) ||
                (coverage != Coverage::whole && !checked.contains(key.file))) {
                std::size_t& kept = fresh[key][release];
                kept = std::max(kept, count);
            }
        }
    }
    counts_ = std::move(fresh);
}

} // namespace gpucompat
