#include "tools/inspect/device.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/io/process.h"
#include "machine/toolchain/loader.h"
#include "machine/toolchain/version.h"

#include <fmt/format.h>

namespace gpucompat::inspect {
namespace {

/// An empty report if it gave none.
Json run_probe(std::vector<std::string> arguments, const std::filesystem::path& folder = {}) {
    arguments.insert(
        arguments.begin(),
        {std::filesystem::read_symlink("/proc/self/exe").replace_filename("gpucompat-probe"), "--format", "json"});
    const Json report = Json::parse(run_process(arguments, folder, std::chrono::hours(1)).out, nullptr, false);
    return report.is_object() ? report : Json{{"devices", Json::array()}};
}

} // namespace

std::vector<LocalDevice> local_devices() {
    const Json report = run_probe({"--only", "versions"});
    std::vector<LocalDevice> devices;
    for (const Json& found : report.at("devices")) {
        Device device{parse_gpu(found.at("architecture").get<std::string>())};
        if (device.gpu.family == Family::cuda) {
            device.driver = parse_driver(report.at("/versions/cuda/driver"_json_pointer).get<std::string>());
        }
        devices.push_back({device, found.at("index")});
    }
    return devices;
}

std::optional<Release> local_driver(const Machine& machine) {
    const std::optional<std::filesystem::path> library = driver_library(machine);
    if (const Version number = version_after(library.value_or("").filename().native(), "libcuda.so.");
        number > Version{400}) {
        return parse_driver(dotted(number));
    }
    const std::vector<LocalDevice> devices = library ? local_devices() : std::vector<LocalDevice>();
    return devices.empty() ? std::nullopt : devices.front().device.driver;
}

Trial try_on_device(const Judgement& judgement, int index) {
    const TemporaryDirectory folder;
    std::vector<std::string> files;
    for (const auto& [input, container] : judgement.loaded) {
        if (input->has_kernels(*container)) {
            const std::string name = std::filesystem::path(input->binary.name).filename();
            files.push_back(fmt::format("{}/{}#{}", files.size(), name.substr(0, 200), input->number_of(*container)));
            std::filesystem::create_directory((folder.path() / files.back()).parent_path());
            write_file(folder.path() / files.back(), container->bytes);
        }
    }
    Trial trial{judgement.device.gpu.target(), std::nullopt, "there is no container that the device loads by itself"};
    if (files.empty()) {
        return trial;
    }
    files.insert(files.begin(), {"--only", "loaded-code", "--timeout", "3000", "--platform",
                                 id_of(judgement.device.gpu.family), "--device", std::to_string(index), "--load"});
    const Json outcome = run_probe(files, folder.path()).value("/devices/0/probes/0"_json_pointer, Json::object());
    trial.message = outcome.value("message", "gpucompat-probe gave no answer");
    if (const std::string status = outcome.value("status", ""); status == "pass" || status == "fail") {
        trial.is_loaded = status == "pass";
    }
    return trial;
}

} // namespace gpucompat::inspect
