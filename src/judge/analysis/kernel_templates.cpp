#include "base/io/json.h"
#include "judge/analysis/findings.h"
#include "knowledge/rules/release_range.h"

#include <fmt/format.h>

namespace gpucompat {

std::vector<Finding> judge_kernel_templates(const UnitParse& parsed) {
    static const Json fact = resource_json("toolchain.json").at("local_kernel_stubs");
    const Context& context = parsed.context;
    const ReleaseSet& known = context.rules.catalog.releases(Family::cuda);
    const KernelStubs stubs = parsed.unit.linkage.kernel_stubs;
    std::vector<Finding> findings;
    if (stubs != KernelStubs::by_release && stubs != KernelStubs::local) {
        return findings;
    }
    for (const Use& use : context.facts.undefined_kernels) {
        if (const std::optional<TokenRef> site = site_at(context, use.at)) {
            Finding& finding = findings.emplace_back(finding_for(
                context, *site, FindingKind::flag, use.name,
                fmt::format("the kernel template {} is instantiated in another file, which does not link", use.name)));
            finding.rule = "cuda/kernel-template";
            finding.details = {fact.at("advice").get<std::string>()};
            finding.targets =
                stubs == KernelStubs::local ? known : *select_releases(fact.at("cuda").get<std::string>(), known);
        }
    }
    return findings;
}

} // namespace gpucompat
