#include "tools/inspect/inspection.h"

#include "base/model/report_names.h"
#include "base/syntax/text.h"
#include "commands/project/project.h"
#include "knowledge/rules/rules.h"
#include "outputs/gate/outputs.h"
#include "outputs/gate/settings.h"

#include <fmt/format.h>

#include <ostream>

namespace gpucompat::inspect {
namespace {

constexpr std::size_t listed_by_default = 3;

/// The GPUs that were asked for, and the well-known ones of the vendors for which there is code.
std::vector<Gpu> rows_of_grid(const Inputs& inputs, const std::vector<Judgement>& asked) {
    std::set<Family> families;
    std::set<int> architectures;
    for (const Input& input : inputs.files) {
        for (const binary::Container& container : input.binary.containers) {
            families.insert(container.family);
            std::ranges::transform(container.images, std::inserter(architectures, architectures.end()),
                                   &binary::Image::sm);
        }
    }
    std::vector<Gpu> rows;
    std::ranges::transform(asked, std::back_inserter(rows), [](const Judgement& each) { return each.device.gpu; });
    for (const Gpu& gpu : known_gpus()) {
        if (gpu.is_shown && families.contains(gpu.family) && (!gpu.is_jetson || architectures.contains(gpu.sm)) &&
            std::ranges::count(rows, gpu.processor, &Gpu::processor) == 0) {
            rows.push_back(gpu);
        }
    }
    std::ranges::stable_sort(
        rows, {}, [](const Gpu& gpu) { return std::tuple(gpu.family, gpu.processor.size(), gpu.processor); });
    return rows;
}

std::vector<LocalDevice> devices_of(const Request& request, std::optional<Release>& driver, const Machine& machine) {
    std::vector<LocalDevice> devices = request.gpus.empty() ? local_devices() : std::vector<LocalDevice>();
    for (const std::string& list : request.gpus) {
        for (const std::string_view name :
             split(list, ',').empty() ? std::vector<std::string_view>{list} : split(list, ',')) {
            devices.push_back({{parse_gpu(name)}});
        }
    }
    driver = !request.driver.empty() ? parse_driver(request.driver)
             : !request.gpus.empty() ? local_driver(machine)
             : devices.empty()       ? std::nullopt
                                     : devices.front().device.driver;
    std::set<std::string> seen;
    std::erase_if(devices, [&](const LocalDevice& each) { return !seen.insert(each.device.gpu.target()).second; });
    if (request.tries_on_device && devices.empty()) {
        throw Error("--probe needs a GPU, and none was found; `gpucompat probe --quick` says why");
    }
    return devices;
}

std::string rendered(Format format, const Inspection& inspection) {
    return format == Format::json ? json_of(inspection).dump(2, ' ', false, Json::error_handler_t::replace) + '\n'
                                  : render(format, page_of(inspection));
}

} // namespace

Verdict verdict_of(const Inspection& inspection) {
    const auto has = [&](Support support) {
        return std::ranges::count(inspection.asked, support, &Judgement::support) > 0;
    };
    const auto has_trial = [&](std::optional<bool> result) {
        return std::ranges::count(inspection.trials, result, &Trial::is_loaded) > 0;
    };
    const bool lacks_library =
        inspection.is_about_here && std::ranges::any_of(inspection.inputs.files, [](const Input& input) {
            return std::ranges::any_of(input.libraries, &NeededLibrary::fails_here);
        });
    if (has(Support::partly) || has(Support::none) || has_trial(false) || lacks_library) {
        return Verdict::failed;
    }
    return inspection.asked.empty() || has(Support::unknown) || has_trial(std::nullopt) ||
                   !inspection.inputs.unreadable.empty()
               ? Verdict::incomplete
               : Verdict::passed;
}

Verdict run_inspect(Request request, std::ostream& out) {
    const std::vector<Output> outputs = parse_outputs(request.outputs);
    for (const Output& output : outputs) {
        if (!is_one_of(name_of(output.format), {"text", "json", "markdown", "html"})) {
            throw Error(
                fmt::format("inspect cannot write {}; choose text, json, markdown or html", name_of(output.format)));
        }
    }
    if (!request.tries_on_device) {
        const Settings settings = load_settings(project_root({}));
        request.gpus = request.gpus.empty() ? settings.gpus : request.gpus;
        request.driver = request.driver.empty() ? settings.driver : request.driver;
    }
    const Machine machine = Machine::current();
    const Rules rules;
    Inspection inspection{.is_about_here = request.gpus.empty(), .lists_all = request.lists_all};
    const std::vector<LocalDevice> devices = devices_of(request, inspection.driver, machine);
    inspection.inputs = read_inputs(request.paths, rules.history, machine);
    const auto judge_on = [&](const Gpu& gpu) {
        return judge(inspection.inputs, {gpu, gpu.family == Family::cuda ? inspection.driver : std::nullopt},
                     rules.catalog, request.lists_all ? SIZE_MAX : listed_by_default);
    };
    for (const LocalDevice& local : devices) {
        inspection.asked.push_back(judge_on(local.device.gpu));
        if (request.tries_on_device) {
            inspection.trials.push_back(try_on_device(inspection.asked.back(), local.index));
        }
    }
    std::ranges::transform(rows_of_grid(inspection.inputs, inspection.asked), std::back_inserter(inspection.grid),
                           judge_on);
    out << rendered(value_named<Format>(request.format), inspection) << std::flush;
    for (const Output& output : outputs) {
        write_output(output.file, rendered(output.format, inspection));
    }
    return verdict_of(inspection);
}

} // namespace gpucompat::inspect
