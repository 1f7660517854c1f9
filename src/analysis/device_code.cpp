#include "analysis/findings.h"
#include "rules/device_limits.h"
#include <algorithm>
#include <fmt/format.h>

namespace gpucompat {

namespace {

/// The architecture that refuses, if the build cannot do without it.
std::optional<std::string> refusing(const DeviceTarget& target, const std::function<bool(const std::string&)>& takes) {
    const auto found = std::ranges::find_if_not(target.architectures, takes);
    if (found == target.architectures.end() || (!target.is_known && std::ranges::any_of(target.architectures, takes))) {
        return std::nullopt;
    }
    return target.is_known ? *found : "any architecture that nvcc has there";
}

std::string describe_need(const PtxRule& rule) {
    if (!rule.only.empty()) {
        return fmt::format("it needs sm_{}", fmt::join(rule.only, " or sm_"));
    }
    return rule.below != 0 ? fmt::format("it ends before sm_{}; use its .sync form", rule.below)
                           : fmt::format("it needs sm_{} or later{}", rule.from,
                                         rule.late_releases.empty() ? "" : ", and a newer release for that one");
}

} // namespace

std::vector<Finding> judge_device_code(const UnitParse& parsed, const DeviceTarget& target) {
    const Context& context = parsed.context;
    std::vector<Finding> findings;
    const auto add = [&](const SourceOffset& at, const std::string& symbol, std::string message, std::string detail) {
        if (const std::optional<TokenRef> site = site_at(context, at)) {
            findings.push_back(finding_for(context, *site, FindingKind::refused, symbol, std::move(message)));
            findings.back().rule = "cuda/device-code";
            findings.back().details = {std::move(detail)};
        }
    };
    for (const InlinePtx& assembly : context.facts.inline_ptx) {
        for (const auto& [instruction, dated] : dated_instructions(assembly.text)) {
            const PtxRule& rule = *dated;
            if (!rule.is_in(target.release) && !target.architectures.empty()) {
                add(assembly.at, instruction, fmt::format("ptxas does not know {} on these releases", instruction),
                    fmt::format("it came with CUDA {}", rule.releases.substr(0, rule.releases.find(".."))));
            } else if (const std::optional<std::string> architecture = refusing(
                           target, [&](const std::string& name) { return rule.is_on(target.release, name); })) {
                add(assembly.at, instruction, fmt::format("ptxas refuses {} for {}", instruction, *architecture),
                    describe_need(rule));
            }
        }
    }
    for (const Kernel& kernel : context.facts.kernels) {
        const auto fits = [&](const std::string& name) {
            return kernel.parameter_bytes <= kernel_parameter_limit(target.release, name);
        };
        if (const std::optional<std::string> architecture = refusing(target, fits)) {
            const std::string& tightest = target.is_known ? *architecture : target.architectures.back();
            add(kernel.at, kernel.name,
                fmt::format("the parameters of {} take {} bytes, and these releases allow {} for {}", kernel.name,
                            kernel.parameter_bytes, kernel_parameter_limit(target.release, tightest), *architecture),
                "pass the large ones by pointer, or keep them in __constant__ memory");
        }
    }
    return findings;
}

} // namespace gpucompat
