#include "base/io/json.h"
#include "knowledge/rules/pytorch.h"
#include "tools/advise/advice.h"
#include "tools/inspect/device.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::advise {

std::string remark_on_host(const Report& report, const std::string& host) {
    ReleaseSet building;
    for (const Target& target : report.targets) {
        if (target.release.family == Family::cuda && target.status == Status::ok) {
            building.insert(target.release);
        }
    }
    const auto is_for_nvcc = [](const std::string& file) { return file.ends_with(".cu"); };
    const std::optional<HostCompiler> compiler =
        building.empty() || std::ranges::none_of(report.checked_files, is_for_nvcc) ? std::nullopt
                                                                                    : host_compiler(host);
    if (!compiler) {
        return "";
    }
    const std::vector<Toolkit> installed = host.empty() ? installed_toolkits() : std::vector<Toolkit>();
    std::erase_if(building, [&](Release release) {
        // A distribution may have patched its toolkit for its own C library.
        const auto own = std::ranges::find(installed, release, &Toolkit::release);
        const Toolkit toolkit = own != installed.end() ? *own : Toolkit{.release = release};
        return std::ranges::count(objections_to(*compiler, toolkit), Health::error, &Check::health) == 0;
    });
    return building.empty()
               ? ""
               : fmt::format(
                     "note: on {}, nvcc of CUDA {} cannot work with {} and glibc {}; see `gpucompat advise{}`\n",
                     host.empty() ? "this machine" : host, describe_ranges(building, Catalog().releases(Family::cuda)),
                     compiler->title(), dotted(compiler->glibc), host.empty() ? "" : " --host " + host);
}

Check check_torch_on(const ActiveTorch& torch, int architecture) {
    const Catalog catalog;
    const Release toolkit = *torch.built_for;
    const Version version = leading_version(torch.version);
    const Release release = {Family::torch, version.at(0), version.at(1)};
    // Machine code runs on the later GPUs of its generation.
    const std::vector<std::string> made = catalog.architectures_on(toolkit);
    const bool has_code = architecture >= install_facts().at("torch_oldest_gpu").value(id_of(toolkit), 0) &&
                          std::ranges::any_of(made, [&](const std::string& name) {
                              const int number = leading_version(name.substr(name.find('_') + 1)).at(0);
                              return number <= architecture && number / 10 == architecture / 10;
                          });
    const ReleaseSet knowing =
        pytorch_releases_with(fmt::format("{}.{}", architecture / 10, architecture % 10), catalog);
    const bool is_known = knowing.empty() || *knowing.begin() <= release;
    const std::string title = fmt::format("the wheel of PyTorch {}", torch.version);
    if (!has_code) {
        return {"pytorch-gpu", Health::error, fmt::format("{} has no code for this GPU, sm_{}", title, architecture),
                "`gpucompat advise` names a PyTorch that has."};
    }
    return is_known ? Check{"pytorch-gpu", Health::ok, fmt::format("{} serves this GPU, sm_{}", title, architecture)}
                    : Check{"pytorch-gpu", Health::warning,
                            fmt::format("{} runs on this GPU, but builds no extension for sm_{}", title, architecture),
                            fmt::format("Set TORCH_CUDA_ARCH_LIST={}.0+PTX.", architecture / 10)};
}

std::vector<Check> check_torch_on_gpus() {
    const std::optional<ActiveTorch> torch = active_torch(Machine::current());
    if (!torch || !torch->built_for || torch->built_for->family != Family::cuda ||
        leading_version(torch->version).size() < 2) {
        return {};
    }
    std::set<int> seen;
    std::vector<Check> checks;
    for (const inspect::LocalDevice& local : inspect::local_devices()) {
        if (local.device.gpu.family == Family::cuda && seen.insert(local.device.gpu.sm).second) {
            checks.push_back(check_torch_on(*torch, local.device.gpu.sm));
        }
    }
    return checks;
}

} // namespace gpucompat::advise
