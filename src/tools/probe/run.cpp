#include "tools/probe/run.h"

#include "tools/probe/advice.h"
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace gpucompat::probe {
namespace {

constexpr double compile_time_factor = 6;

/// Whether the probe answers a question that the user put with -p, --arch, --scan-report or --load.
bool answers_project(const Probe& probe, const Request& request) {
    return (probe.when == When::with_builds && !request.builds.empty()) ||
           (probe.when == When::with_scan_report && request.driver_symbols.has_value()) ||
           (probe.when == When::with_code && !request.code_files.empty());
}

void check_ids(const Words& ids, const Request& request) {
    const std::map<When, std::string> options = {
        {When::with_builds, "-p or --arch"}, {When::with_scan_report, "--scan-report"}, {When::with_code, "--load"}};
    for (const std::string& id : ids) {
        const auto probe = std::ranges::find(catalog(), id, &Probe::id);
        if (probe == catalog().end()) {
            throw std::runtime_error("there is no probe named '" + id + "'. --list names them.");
        }
        if (options.contains(probe->when) && !answers_project(*probe, request)) {
            throw std::runtime_error(id + " needs " + options.at(probe->when) + ".");
        }
    }
}

bool is_chosen(const Probe& probe, const Request& request) {
    if (among(probe.id, request.required) || among(probe.id, request.only) || answers_project(probe, request)) {
        return true;
    }
    return request.only.empty() &&
           (probe.when == When::always || (probe.when == When::unless_quick && !request.is_quick));
}

std::vector<Platform> platforms_of(const Request& request) {
    std::vector<Platform> platforms = {Platform::cuda, Platform::rocm};
    std::erase_if(platforms, [&](Platform platform) {
        return request.platform.value_or(platform) != platform ||
               (!request.sdk.empty() && !toolkit_at(request.sdk, platform).exists());
    });
    if (platforms.empty()) {
        throw std::runtime_error(request.sdk.string() + " is not a " +
                                 (request.platform ? name_of(*request.platform) : "CUDA or ROCm") +
                                 " toolkit. Give --sdk the folder that holds its include, bin and lib.");
    }
    return platforms;
}

/// The setup as far as files tell it.
Setup locate(Platform platform, const Request& request) {
    Setup setup = {.platform = platform, .builds = request.builds, .code_files = request.code_files};
    std::erase_if(setup.builds, [platform](const Build& build) { return build.platform != platform; });
    setup.driver_symbols = request.driver_symbols.value_or(Words());
    if (request.sdk.empty()) {
        const Build build = setup.builds.empty() ? Build() : setup.builds.front();
        setup.toolkit = !build.toolkit_root.empty() && toolkit_at(build.toolkit_root, platform).exists()
                            ? toolkit_at(build.toolkit_root, platform)
                            : find_toolkit(platform, build.compiler);
    } else {
        setup.toolkit = toolkit_at(request.sdk, platform);
        for (Build& build : setup.builds) {
            if (platform == Platform::cuda && build.dialect == Dialect::clang) {
                build.toolchain_flags.push_back("--cuda-path=" + setup.toolkit.root.string());
            } else if (!setup.toolkit.compiler.empty()) {
                build.compiler.clear();
            }
        }
    }
    if (!request.uses_rtc) {
        setup.toolkit.rtc.clear();
    }
    return setup;
}

/// Adds the platform to the report's setups or to its problems.
void survey(Setup setup, Seconds limit, Report& report) {
    Worker driver([&](const Worker::Send& send) { send(survey_driver(setup.toolkit)); });
    Worker toolkit([&](const Worker::Send& send) { send(survey_toolkit(setup.toolkit)); });
    Message answer = driver.receive(limit, "starting the driver");
    if (answer.outcome.status != Status::pass) {
        answer.outcome.advice =
            answer.outcome.advice.empty() ? advice_for(answer.outcome.error) : answer.outcome.advice;
        report.problems.push_back({setup.platform, answer.outcome});
        return;
    }
    setup.driver = answer.data.get<Driver>();

    answer = toolkit.receive(limit, "asking the toolkit for its version");
    if (answer.outcome.status == Status::pass) {
        setup.toolkit = answer.data.get<Toolkit>();
    } else {
        report.unchecked.push_back("the " + name_of(setup.platform) + " toolkit, because " + answer.outcome.message);
        setup.toolkit.rtc.clear();
        setup.toolkit.compiler.clear();
    }
    report.setups.push_back(setup);
}

/// A probe that needs the device, and the place of its result.
struct Pending {
    const Probe* probe;
    std::size_t slot;
};

/// Runs probes in one worker until one fails, and returns how many are done. A failure can leave the context unusable
/// (a sticky error), so the next probe gets a new process.
std::size_t run_batch(const std::vector<Pending>& pending, std::size_t first, const Setup& setup, const Images& images,
                      Seconds limit, DeviceResult& result) {
    Worker worker([&](const Worker::Send& send) {
        // A cached result would hide a JIT compiler that no longer works, and the user's cache stays as it is.
        setenv("CUDA_CACHE_DISABLE", "1", 1);
        Gpu gpu(setup, result.device, images);
        send({{Status::pass, ""}});
        for (std::size_t i = first; i < pending.size(); ++i) {
            const Outcome outcome = gpu.run(pending[i].probe->run);
            send({outcome});
            if (outcome.status == Status::fail) {
                return;
            }
        }
    });
    Outcome opened = worker.receive(limit, "opening the device").outcome;
    if (opened.status != Status::pass) {
        for (std::size_t i = first; i < pending.size(); ++i) {
            result.probes[pending[i].slot].outcome = {Status::skipped, "the device could not be opened"};
        }
        opened.status = Status::fail;
        result.probes[pending[first].slot].outcome = opened;
        return pending.size();
    }
    for (std::size_t i = first; i < pending.size(); ++i) {
        Outcome& outcome = result.probes[pending[i].slot].outcome;
        outcome = worker.receive(limit, "the probe").outcome;
        if (outcome.status == Status::fail) {
            return i + 1;
        }
    }
    return pending.size();
}

/// `images` carries what was compiled for earlier devices.
DeviceResult probe_device(const Request& request, const Setup& setup, const Device& device, Images& images) {
    DeviceResult result = {setup.platform, device, {}};
    std::vector<Pending> pending;
    std::set<Compilation> compilations;
    for (const Probe& probe : catalog()) {
        if (probe.platform.value_or(setup.platform) != setup.platform || !is_chosen(probe, request)) {
            continue;
        }
        const std::optional<Outcome> outcome = settled(probe, setup, device);
        if (!outcome) {
            pending.push_back({&probe, result.probes.size()});
            compilations.merge(compilations_for(probe, setup, device));
        }
        result.probes.push_back({probe.id, outcome.value_or(Outcome())});
    }
    std::erase_if(compilations, [&](const Compilation& compilation) { return images.contains(compilation); });
    images.merge(compile_all(compilations, request.limit * compile_time_factor));

    for (std::size_t done = 0; done < pending.size();) {
        done = run_batch(pending, done, setup, images, request.limit, result);
    }
    for (auto& [id, outcome] : result.probes) {
        if (outcome.advice.empty() && (outcome.status == Status::fail || !outcome.error.empty())) {
            outcome.advice = advice_for(outcome.error, setup, device);
        }
    }
    return result;
}

std::string label_of(const DeviceResult& result) {
    return "device " + std::to_string(result.device.index) + " (" + result.device.name + ")";
}

void note_unmet(const Request& request, Report& report) {
    for (const DeviceResult& device : report.devices) {
        for (const std::string& id : request.required) {
            const auto probe = std::ranges::find(device.probes, id, &ProbeResult::id);
            if (probe == device.probes.end()) {
                report.unmet.push_back(id + " is required, but " + label_of(device) + " has no such probe");
            } else if (probe->outcome.status != Status::pass) {
                report.unmet.push_back(id + " is required, but its status on " + label_of(device) + " is " +
                                       std::string(name_of(probe->outcome.status)));
            }
        }
    }
}

/// A run in which no kernel started, or that left a question of the user's open, must not look like a success.
void note_unchecked(const Request& request, Report& report) {
    std::set<std::string> questions(request.only.begin(), request.only.end());
    for (const Probe& probe : catalog()) {
        if (answers_project(probe, request) || (probe.when == When::always && is_chosen(probe, request))) {
            questions.insert(probe.id);
        }
    }
    for (const std::string& id : questions) {
        bool answered = false;
        for (const DeviceResult& device : report.devices) {
            const auto probe = std::ranges::find(device.probes, id, &ProbeResult::id);
            if (probe == device.probes.end()) {
                continue;
            }
            // project-code is unsupported on a device of the other vendor, which says nothing about the project.
            answered = answered || probe->outcome.status != Status::unsupported || id != "project-code";
            if (probe->outcome.status == Status::skipped) {
                report.unchecked.push_back(id + " was skipped on " + label_of(device));
            }
        }
        if (!answered && !report.devices.empty()) {
            report.unchecked.push_back(id + " applies to no device here");
        }
    }
}

} // namespace

Report run_probes(const Request& request) {
    check_ids(request.only, request);
    check_ids(request.required, request);
    Report report;
    for (const Platform platform : platforms_of(request)) {
        survey(locate(platform, request), request.limit, report);
    }
    // Few machines have both vendors, so a driver that is not installed is news only if there is nothing else to say.
    const auto absent = [](const Problem& problem) { return problem.outcome.status == Status::skipped; };
    if (!report.setups.empty() || !std::ranges::all_of(report.problems, absent)) {
        std::erase_if(report.problems, absent);
    }

    Images images;
    for (const Setup& setup : report.setups) {
        for (const Device& device : setup.driver.devices) {
            if (request.device.value_or(device.index) == device.index) {
                report.devices.push_back(probe_device(request, setup, device, images));
            }
        }
    }
    if (report.devices.empty() && !report.setups.empty()) {
        throw std::runtime_error("there is no device " + std::to_string(*request.device) + ": the last one is " +
                                 std::to_string(report.setups.front().driver.devices.size() - 1) + ".");
    }
    note_unmet(request, report);
    note_unchecked(request, report);
    return report;
}

} // namespace gpucompat::probe
