#include "base/model/report_json.h"

#include "base/model/report_names.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

constexpr std::pair<const char*, std::vector<Unchecked> Report::*> unchecked_lists[] = {
    {"unchecked", &Report::unchecked}, {"unchecked_behind_errors", &Report::unchecked_behind_errors}};

/// `fields`, and those of the place.
Json placed_json(const Place& place, Json fields) {
    fields["file"] = place.file;
    fields["line"] = place.line;
    fields["column"] = place.column;
    return fields;
}

Json guard_json(const GuardFault& guard) {
    return placed_json(guard.place, {{"kind", name_of(guard.kind)},
                                     {"macro", guard.macro},
                                     {"text", guard.text},
                                     {"corrected", guard.corrected},
                                     {"declared_when", guard.declared_when}});
}

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

std::string text_at(const Json& json, const char* key) {
    const Json& value = json.at(key);
    return value.is_null() ? std::string() : value.get<std::string>();
}

Place place_from(const Json& json) {
    return {text_at(json, "file"), json.at("line").get<unsigned>(), json.at("column").get<unsigned>()};
}

Release release_from(const Json& json) {
    const std::optional<Release> release = parse_release(json.get<std::string>());
    if (!release) {
        throw Error(fmt::format("found '{}' where a release such as 'cuda@12.4' is needed", json.get<std::string>()));
    }
    return *release;
}

Finding finding_from(const Json& json) {
    Finding finding;
    finding.rule = text_at(json, "rule");
    finding.kind = value_named<FindingKind>(text_at(json, "kind"));
    finding.severity = value_named<Severity>(text_at(json, "severity"));
    finding.symbol = text_at(json, "symbol");
    finding.place = place_from(json);
    json.at("length").get_to(finding.length);
    finding.targets = releases_from_json(json.at("targets"));
    finding.message = text_at(json, "message");
    json.at("details").get_to(finding.details);
    for (const Json& note : json.at("notes")) {
        finding.notes.push_back({place_from(note), text_at(note, "message")});
    }
    finding.cause = text_at(json, "cause");
    if (const Json& guard = json.at("guard"); !guard.is_null()) {
        finding.guard = GuardFault{.kind = value_named<GuardFaultKind>(text_at(guard, "kind")),
                                   .macro = text_at(guard, "macro"),
                                   .place = place_from(guard),
                                   .text = text_at(guard, "text"),
                                   .corrected = text_at(guard, "corrected"),
                                   .declared_when = text_at(guard, "declared_when")};
    }
    finding.needed_header = text_at(json, "needed_header");
    if (!json.at("fix").is_null()) {
        finding.fix = value_named<Safety>(text_at(json, "fix"));
    }
    finding.source_line = text_at(json, "source_line");
    json.at("generated").get_to(finding.generated);
    finding.is_on_device = json.value("on_device", false);
    if (json.contains("filled_at")) {
        finding.filled_at = place_from(json["filled_at"]);
    }
    return finding;
}

} // namespace

Json to_json(const ReleaseSet& releases) {
    Json json = Json::array();
    for (const Release release : releases) {
        json.push_back(id_of(release));
    }
    return json;
}

Json to_json(const Finding& finding) {
    Json json = placed_json(finding.place, {{"message", finding.message}});
    json["rule"] = finding.rule;
    json["kind"] = name_of(finding.kind);
    json["severity"] = name_of(finding.severity);
    json["symbol"] = finding.symbol;
    json["length"] = finding.length;
    json["targets"] = to_json(finding.targets);
    json["details"] = finding.details;
    Json& notes = json["notes"] = Json::array();
    for (const Note& note : finding.notes) {
        notes.push_back(placed_json(note.place, {{"message", note.message}}));
    }
    json["cause"] = text_or_null(finding.cause);
    json["guard"] = finding.guard ? guard_json(*finding.guard) : Json();
    json["needed_header"] = text_or_null(finding.needed_header);
    json["fix"] = finding.fix ? Json(name_of(*finding.fix)) : Json();
    json["source_line"] = finding.source_line;
    json["generated"] = finding.generated;
    if (finding.is_on_device) {
        json["on_device"] = true;
    }
    if (finding.filled_at) {
        json["filled_at"] = placed_json(*finding.filled_at, Json::object());
    }
    return json;
}

Json to_json(const Report& report) {
    Json json = {{"schema", report_schema_version}, {"root", report.root.string()}};
    Json& targets = json["targets"] = Json::array();
    for (const Target& target : report.targets) {
        targets.push_back({{"id", id_of(target.release)},
                           {"evidence", name_of(target.evidence)},
                           {"status", name_of(target.status)},
                           {"commands", report.inferred_targets.contains(target.release) ? "inferred" : "known"}});
    }
    Json& findings = json["findings"] = Json::array();
    for (const Finding& finding : report.findings) {
        findings.push_back(to_json(finding));
    }
    for (const auto& [key, member] : unchecked_lists) {
        Json& list = json[key] = Json::array();
        for (const Unchecked& item : report.*member) {
            list.push_back({{"file", item.file},
                            {"targets", to_json(item.targets)},
                            {"reason", item.reason},
                            {"kind", name_of(item.kind)},
                            {"line", item.line}});
        }
    }
    Json& assumptions = json["assumptions"] = Json::array();
    for (const Assumption& item : report.assumptions) {
        assumptions.push_back({{"kind", name_of(item.kind)},
                               {"name", item.name},
                               {"detail", item.detail},
                               {"targets", to_json(item.targets)}});
    }
    Json& ignored = json["ignored_errors"] = Json::array();
    for (const IgnoredError& error : report.ignored_errors) {
        ignored.push_back(placed_json(error.place, {{"message", error.message}}));
    }
    json["checked_files"] = report.checked_files;
    json["project_files"] = report.project_files;
    json["driver_symbols"] = report.driver_symbols;
    return json;
}

ReleaseSet releases_from_json(const Json& json) {
    ReleaseSet releases;
    for (const Json& id : json) {
        releases.insert(release_from(id));
    }
    return releases;
}

Report report_from_json(const Json& json) {
    try {
        if (json.at("schema") != report_schema_version) {
            throw Error(fmt::format("the report has schema {}, and this gpucompat reads schema {}",
                                    json.at("schema").dump(), report_schema_version));
        }
        Report report;
        report.root = text_at(json, "root");
        for (const Json& target : json.at("targets")) {
            report.targets.push_back({release_from(target.at("id")), value_named<Evidence>(text_at(target, "evidence")),
                                      value_named<Status>(text_at(target, "status"))});
            if (target.value("commands", "inferred") != "known") {
                report.inferred_targets.insert(report.targets.back().release);
            }
        }
        for (const Json& finding : json.at("findings")) {
            report.findings.push_back(finding_from(finding));
        }
        for (const auto& [key, member] : unchecked_lists) {
            // Only the first is in every report.
            for (const Json& item : member == &Report::unchecked ? json.at(key) : json.value(key, Json::array())) {
                (report.*member)
                    .push_back({text_at(item, "file"), releases_from_json(item.at("targets")), text_at(item, "reason"),
                                value_named<UncheckedKind>(item.value("kind", "unexplained")), item.value("line", 0U)});
            }
        }
        for (const Json& item : json.value("assumptions", Json::array())) {
            report.assumptions.push_back({value_named<AssumptionKind>(text_at(item, "kind")), text_at(item, "name"),
                                          text_at(item, "detail"), releases_from_json(item.at("targets"))});
        }
        for (const Json& error : json.at("ignored_errors")) {
            report.ignored_errors.insert({place_from(error), text_at(error, "message")});
        }
        json.at("checked_files").get_to(report.checked_files);
        json.at("project_files").get_to(report.project_files);
        json.at("driver_symbols").get_to(report.driver_symbols);
        return report;
    } catch (const Json::exception& error) {
        throw Error(fmt::format("this is not a gpucompat report: {}", error.what()));
    }
}

std::string json_text(const Json& json) {
    return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

} // namespace gpucompat
