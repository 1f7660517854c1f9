#include "tools/probe/report.h"

#include "base/syntax/text.h"
#include "tools/probe/catalog.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ostream>

namespace gpucompat::probe {
namespace {

using Json = nlohmann::ordered_json;

constexpr int status_width = 13;
constexpr int id_width = 22;

std::size_t count(const Report& report, Status status) {
    std::size_t total = 0;
    for (const DeviceResult& device : report.devices) {
        for (const ProbeResult& probe : device.probes) {
            total += probe.outcome.status == status ? 1 : 0;
        }
    }
    return total;
}

void write_setup(std::ostream& out, const Setup& setup) {
    const Driver& driver = setup.driver;
    if (setup.platform == Platform::cuda) {
        out << "NVIDIA driver " << (driver.release.empty() ? "" : driver.release + " ") << "for CUDA ";
    } else {
        out << "HIP runtime ";
    }
    out << driver.version.text();
    if (setup.needed_version().known()) {
        out << "; toolkit " << setup.needed_version().text();
    }
    if (!setup.toolkit.root.empty()) {
        out << " in " << setup.toolkit.root.string();
    }
    out << '\n';
}

void write_device(std::ostream& out, const DeviceResult& result) {
    const Device& device = result.device;
    out << "\nDevice " << device.index << ": " << device.name << " (" << device.architecture << ")\n";
    std::set<std::string> advised;
    for (const auto& [id, outcome] : result.probes) {
        out << fmt::format("  {:<{}}{:<{}}{}\n", name_of(outcome.status), status_width, id, id_width, outcome.message);
        if (!outcome.advice.empty() && (advised.insert(outcome.advice).second || outcome.status == Status::fail)) {
            out << std::string(2 + status_width + id_width, ' ') << "= " << outcome.advice << '\n';
        }
    }
}

Json or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json or_null(Version version) {
    return version.known() ? Json(version.text()) : Json();
}

Json with_outcome(Json object, const Outcome& outcome) {
    object["message"] = outcome.message;
    object["error"] = or_null(outcome.error);
    object["advice"] = or_null(outcome.advice);
    return object;
}

Json versions_of(const Setup& setup) {
    const std::optional<Compatibility> verdict = setup.verdict();
    return {
        {"driver", or_null(setup.driver.version)},
        {"driver_release", or_null(setup.driver.release)},
        {"driver_path", setup.driver.path},
        {"runtime", or_null(setup.platform == Platform::cuda ? setup.toolkit.runtime_version : setup.driver.version)},
        {"toolkit", or_null(setup.toolkit.version)},
        {"toolkit_path", or_null(setup.toolkit.root.string())},
        {"verdict", or_null(verdict ? name_of(*verdict) : "")}};
}

void write(std::ostream& out, const Json& json) {
    // A compiler's message may be in any encoding.
    out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

/// The catalog, with one row for each id.
Json listing() {
    Json rows = Json::array();
    for (const Probe& probe : catalog()) {
        if (rows.empty() || rows.back()["id"] != probe.id) {
            rows.push_back({{"id", probe.id}, {"platforms", Json::array()}, {"summary", probe.summary}});
        }
        for (const Platform platform : {Platform::cuda, Platform::rocm}) {
            if (probe.platform.value_or(platform) == platform) {
                rows.back()["platforms"].push_back(id_of(platform));
            }
        }
    }
    return rows;
}

} // namespace

int exit_status(const Report& report) {
    if (count(report, Status::fail) != 0 || !report.unmet.empty()) {
        return 1;
    }
    return report.devices.empty() || !report.unchecked.empty() ? 3 : 0;
}

void write_text(std::ostream& out, const Report& report) {
    for (const auto& [platform, outcome] : report.problems) {
        out << name_of(platform) << ": " << outcome.message << "\n  = " << outcome.advice << '\n';
    }
    for (const Setup& setup : report.setups) {
        write_setup(out, setup);
        for (const DeviceResult& device : report.devices) {
            if (device.platform == setup.platform) {
                write_device(out, device);
            }
        }
        out << '\n';
    }
    if (report.devices.empty()) {
        out << "No GPU could be probed.\n";
        return;
    }
    for (const std::string& sentence : report.unmet) {
        out << "Unmet: " << sentence << '\n';
    }
    for (const std::string& sentence : report.unchecked) {
        out << "Unchecked: " << sentence << '\n';
    }
    out << count(report, Status::pass) << " passed, " << count(report, Status::fail) << " failed, "
        << count(report, Status::unsupported) << " unsupported, " << count(report, Status::skipped) << " skipped\n";
}

void write_json(std::ostream& out, const Report& report) {
    Json json = {{"schema", 1},
                 {"versions", Json::object()},
                 {"devices", Json::array()},
                 {"problems", Json::array()},
                 {"unmet", report.unmet},
                 {"unchecked", report.unchecked}};
    for (const Setup& setup : report.setups) {
        json["versions"][id_of(setup.platform)] = versions_of(setup);
    }
    for (const DeviceResult& result : report.devices) {
        Json probes = Json::array();
        for (const auto& [id, outcome] : result.probes) {
            probes.push_back(with_outcome({{"id", id}, {"status", name_of(outcome.status)}}, outcome));
        }
        json["devices"].push_back({{"name", result.device.name},
                                   {"platform", id_of(result.platform)},
                                   {"index", result.device.index},
                                   {"architecture", result.device.architecture},
                                   {"probes", probes}});
    }
    for (const auto& [platform, outcome] : report.problems) {
        json["problems"].push_back(with_outcome(Json::object({{"platform", id_of(platform)}}), outcome));
    }
    write(out, json);
}

void write_catalog_text(std::ostream& out) {
    for (const Json& row : listing()) {
        out << fmt::format("{:<{}}{:<{}}{}\n", row["id"].get<std::string>(), id_width,
                           join(row["platforms"].get<Words>(), ", "), status_width, row["summary"].get<std::string>());
    }
}

void write_catalog_json(std::ostream& out) {
    write(out, {{"schema", 1}, {"probes", listing()}});
}

} // namespace gpucompat::probe
