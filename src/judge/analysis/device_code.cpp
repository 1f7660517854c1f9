#include "base/syntax/text.h"
#include "judge/analysis/findings.h"
#include "knowledge/rules/device_limits.h"
#include <algorithm>
#include <fmt/format.h>
#include <ranges>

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

/// Which of the release's architectures have the instructions.
std::string describe_need(const PtxGroup& group, Release release, const Catalog& catalog) {
    const std::vector<std::string> all = catalog.architectures_on(release);
    std::vector<std::string> having;
    std::ranges::copy_if(all, std::back_inserter(having),
                         [&](const std::string& name) { return group.is_on(release, name).value_or(false); });
    if (having.empty()) {
        return "only older releases have an architecture with it";
    }
    if (std::ranges::equal(having, all | std::views::drop(all.size() - having.size()))) {
        return fmt::format("it needs {} or later", having.front());
    }
    return std::ranges::equal(having, all | std::views::take(having.size()))
               ? fmt::format("it ends before {}", all[having.size()])
               : fmt::format("it needs {}", fmt::join(having, " or "));
}

/// Whether it is a register that the code declares itself. One `.reg` can declare %r0, %r1 and so on.
bool is_own_register(const PtxUse& use, const std::set<std::string>& declared) {
    const std::string name = use.name.substr(0, use.name.find('.'));
    return declared.contains(name) || declared.contains(name.substr(0, name.find_last_not_of("0123456789") + 1));
}

/// Each instruction and special register in the unit's asm statements, with its statement.
std::vector<std::pair<const InlinePtx*, PtxUse>> ptx_uses(const Facts& facts) {
    std::vector<std::pair<const InlinePtx*, PtxUse>> uses;
    std::set<std::string> declared;
    for (const InlinePtx& assembly : facts.inline_ptx) {
        PtxCode code = read_ptx(ptx_of_function(assembly.text).value_or(assembly.text));
        declared.merge(code.declared);
        for (PtxUse& use : code.uses) {
            uses.emplace_back(&assembly, std::move(use));
        }
    }
    std::erase_if(uses, [&](const auto& each) { return is_own_register(each.second, declared); });
    return uses;
}

} // namespace

Judgement judge_device_code(const UnitParse& parsed, const DeviceTarget& target) {
    const Context& context = parsed.context;
    Judgement judgement;
    if (target.architectures.empty()) {
        return judgement;
    }
    const auto add = [&](const SourceOffset& at, const std::string& symbol, std::string message, std::string detail) {
        if (const std::optional<TokenRef> site = site_at(context, at)) {
            Finding& finding = judgement.findings.emplace_back(
                finding_for(context, *site, FindingKind::refused, symbol, std::move(message)));
            finding.rule = "cuda/device-code";
            finding.details = {std::move(detail)};
        }
    };
    const Catalog& catalog = context.rules.catalog;
    for (const auto& [assembly, use] : ptx_uses(context.facts)) {
        const std::string& name = ptx_of_function(assembly->text) ? assembly->text : use.name;
        const PtxGroup* const group = ptx_group_of(use);
        const auto is_on = [&](const std::string& architecture) {
            return group == nullptr ? std::nullopt : group->is_on(target.release, architecture);
        };
        const auto may_take = [&](const std::string& architecture) { return is_on(architecture) != false; };
        const auto takes = [&](const std::string& architecture) { return is_on(architecture) == true; };
        const ReleaseSet& releases = catalog.releases(Family::cuda);
        const auto is_in = [group](Release release) { return group->is_in(release); };
        if (group != nullptr && !is_in(target.release) &&
            std::any_of(releases.upper_bound(target.release), releases.end(), is_in)) {
            add(assembly->at, name, fmt::format("ptxas does not know {} on these releases", name),
                fmt::format("it came with {}",
                            title_of(*std::find_if(releases.upper_bound(target.release), releases.end(), is_in))));
        } else if (const std::optional<std::string> architecture = refusing(target, may_take)) {
            add(assembly->at, name, fmt::format("ptxas refuses {} for {}", name, *architecture),
                describe_need(*group, target.release, catalog));
        } else if (refusing(target, takes)) {
            judgement.unchecked.emplace(
                fmt::format("gpucompat does not know whether ptxas takes the inline PTX {}{}; compile the file with "
                            "that release's nvcc",
                            name, use.operands > 0U ? " with " + counted(*use.operands, "operand") : ""),
                UncheckedKind::limit);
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
    return judgement;
}

} // namespace gpucompat
