#include "outputs/gate/shards.h"

#include "base/model/report_json.h"
#include "base/model/report_names.h"
#include "base/syntax/text.h"
#include "outputs/gate/settings.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

Case read_shard(const std::filesystem::path& path) {
    const Json json = read_json(path);
    validate_versioned(json, "report", report_schema_version, path.string());
    if (!json.contains("shard")) {
        throw Error(fmt::format(
            "{} is not a shard's report; write each with `gpucompat scan --shard I/N --format json`, or set "
            "whole projects' reports side by side with `gpucompat survey`",
            path.string()));
    }
    try {
        const Json& shard = json.at("shard");
        Case scanned{.report = report_from_json(shard.at("scan")),
                     .policy = policy_from_json(shard.at("policy")),
                     .baseline = Baseline(shard.at("baseline"), path.string()),
                     .coverage = value_named<Coverage>(shard.at("coverage")),
                     .shard = {shard.at("index"), shard.at("count")}};
        for (const Json& ignore : shard.at("ignores")) {
            scanned.ignores.insert({{ignore.at("file"), ignore.at("line"), ignore.at("column")},
                                    ignore.at("code_line"),
                                    ignore.at("rule"),
                                    ignore.at("source_line")});
        }
        return scanned;
    } catch (const std::exception& error) {
        throw Error(fmt::format("{} is damaged; scan that shard again ({})", path.string(), error.what()));
    }
}

/// What all the shards of one scan have alike, by the words for it.
Json common_part(const Case& scanned) {
    ReleaseSet targets;
    std::ranges::transform(scanned.report.targets, std::inserter(targets, targets.end()), &Target::release);
    return {{"number of shards", scanned.shard.count},
            {"targets", to_json(targets)},
            {"settings", to_json(scanned.policy)},
            {"baseline", scanned.baseline.json()},
            {"choice of files", name_of(scanned.coverage)}};
}

/// A note about a toolchain stands at the first error on its release, and each shard has its own first.
void keep_first_toolchain_notes(std::vector<Finding>& settled) {
    std::set<std::pair<std::string, Release>> said;
    for (Finding& finding : settled) {
        if (finding.rule.starts_with("toolchain/")) {
            std::erase_if(finding.targets,
                          [&](Release release) { return !said.emplace(finding.rule, release).second; });
        }
    }
    std::erase_if(settled, [](const Finding& finding) { return finding.targets.empty(); });
}

} // namespace

Shard parse_shard(std::string_view text) {
    const std::size_t slash = std::min(text.find('/'), text.size());
    const Shard shard{number_in<unsigned>(text.substr(0, slash)).value_or(0),
                      number_in<unsigned>(text.substr(std::min(slash + 1, text.size()))).value_or(0)};
    if (shard.index == 0 || shard.index > shard.count) {
        throw Error(fmt::format("--shard is '{}', and needs I/N with I from 1 to N, such as 2/8", text));
    }
    return shard;
}

Json shard_json(const Case& scanned) {
    Json ignores = Json::array();
    for (const Ignore& ignore : scanned.ignores) {
        ignores.push_back({{"file", ignore.place.file},
                           {"line", ignore.place.line},
                           {"column", ignore.place.column},
                           {"code_line", ignore.code_line},
                           {"rule", ignore.rule},
                           {"source_line", ignore.source_line}});
    }
    return {{"index", scanned.shard.index},         {"count", scanned.shard.count},
            {"scan", to_json(scanned.report)},      {"ignores", std::move(ignores)},
            {"policy", to_json(scanned.policy)},    {"baseline", scanned.baseline.json()},
            {"coverage", name_of(scanned.coverage)}};
}

Case merge_shards(const std::vector<std::filesystem::path>& reports) {
    std::map<unsigned, Case> shards;
    Json expected;
    for (const std::filesystem::path& path : reports) {
        Case part = read_shard(path);
        const Json common = common_part(part);
        expected = shards.empty() ? common : expected;
        for (const auto& [what, value] : common.items()) {
            if (value != expected.at(what)) {
                throw Error(fmt::format("{} and {} differ in their {}; scan every shard with the same options",
                                        reports.front().string(), path.string(), what));
            }
        }
        const Shard shard = part.shard;
        if (!shards.emplace(shard.index, std::move(part)).second) {
            throw Error(fmt::format("{} is shard {}/{} a second time; give each report once", path.string(),
                                    shard.index, shard.count));
        }
    }
    const unsigned count = shards.empty() ? 1 : shards.begin()->second.shard.count;
    Case whole;
    for (unsigned index = 1; index <= count; ++index) {
        const auto found = shards.find(index);
        if (found == shards.end()) {
            throw Error(fmt::format("shard {}/{} is missing; a merge needs the report of every shard", index, count));
        }
        Case& part = found->second;
        append(whole.report, std::move(part.report));
        whole.ignores.merge(part.ignores);
        whole.policy = std::move(part.policy);
        whole.baseline = std::move(part.baseline);
        whole.coverage = part.coverage;
    }
    settle(whole.report);
    keep_first_toolchain_notes(whole.report.findings);
    return whole;
}

} // namespace gpucompat
