#include "tools/advise/situation.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "gpucompat/fix.h"
#include "knowledge/rules/pytorch.h"
#include "tools/inspect/device.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::advise {
namespace {

bool has_code_for(const Report& report, Family platform) {
    const auto is_of_platform = [platform](const Target& target) { return target.release.family == platform; };
    const auto target = std::ranges::find_if(report.targets, is_of_platform);
    return target != report.targets.end() && std::ranges::none_of(report.unchecked, [&](const Unchecked& each) {
               return each.kind == UncheckedKind::no_code && each.targets.contains(target->release);
           });
}

/// That of the named GPU; else the one of the project's that this machine has a GPU for; else CUDA.
Family platform_for(const Request& request, const std::optional<inspect::Gpu>& gpu) {
    const Family likely = gpu ? gpu->family : Family::cuda;
    if (!request.gpu.empty() || !request.driver.empty()) {
        return request.gpu.empty() ? Family::cuda : likely;
    }
    const Family other = likely == Family::cuda ? Family::rocm : Family::cuda;
    const Report report = scan(request.options);
    return !has_code_for(report, likely) && has_code_for(report, other) ? other : likely;
}

void add_project(Situation& situation, ScanOptions options) {
    options.targets = id_of(situation.platform) + "@all";
    Report report = scan(options);
    if (!has_code_for(report, situation.platform)) {
        return;
    }
    mark_fixes(report, options);
    std::set<std::string> files = report.project_files;
    files.insert({"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "setup.py"});
    for (const std::string& file : files) {
        situation.project_text += lowercase(text_of(report.root / file).value_or(""));
    }
    situation.uses_torch = std::ranges::any_of(report.assumptions, [](const Assumption& each) {
        return each.kind == AssumptionKind::missing_header ? is_pytorch_header(each.name)
                                                           : each.name.starts_with("PyTorch");
    });
    situation.report = std::move(report);
}

} // namespace

const Json& install_facts() {
    static const Json facts = resource_json("installs.json");
    return facts;
}

HostCompiler named_host(const std::string& name) {
    const Json& hosts = install_facts().at("hosts");
    if (!hosts.contains(name)) {
        std::vector<std::string> names;
        for (const auto& [known, facts] : hosts.items()) {
            names.push_back(known);
        }
        throw Error(fmt::format("'{}' is no host that gpucompat knows; choose from {}", name, join(names, ", ")));
    }
    return {Compiler::gcc, leading_version(hosts[name].at("gcc").get<std::string>()),
            leading_version(hosts[name].at("glibc").get<std::string>())};
}

std::optional<HostCompiler> host_compiler(const std::string& name) {
    const std::optional<fs::path> compiler = Machine::current().program("g++");
    return !name.empty() ? named_host(name)
           : compiler    ? identify_host_compiler({*compiler}, TemporaryDirectory().path())
                         : std::nullopt;
}

Situation situation_of(Request request) {
    const Machine machine = Machine::current();
    Situation situation = {.host_title = request.host.empty() ? "this machine" : request.host};
    const bool is_here = request.host.empty();
    situation.host = host_compiler(request.host);
    const std::vector<inspect::LocalDevice> devices =
        is_here && request.gpu.empty() ? inspect::local_devices() : std::vector<inspect::LocalDevice>();
    situation.gpu = !request.gpu.empty() ? std::optional(inspect::parse_gpu(request.gpu))
                    : devices.empty()    ? std::nullopt
                                         : std::optional(devices.front().device.gpu);
    situation.driver = !request.driver.empty() ? inspect::parse_driver(request.driver)
                       : is_here               ? inspect::local_driver(machine)
                                               : std::nullopt;
    situation.platform = platform_for(request, situation.gpu);
    if (situation.gpu && situation.gpu->family != situation.platform) {
        situation.gpu.reset();
    }
    if (situation.platform != Family::cuda) {
        situation.driver.reset();
    }
    if (is_here) {
        situation.torch = active_torch(machine);
        std::ranges::copy_if(installed_toolkits(), std::back_inserter(situation.installed), [&](const Toolkit& each) {
            return each.release.family == situation.platform && compiler_of(each);
        });
    }
    add_project(situation, std::move(request.options));
    return situation;
}

} // namespace gpucompat::advise
