#include "judge/scan/pytorch_targets.h"

#include "commands/project/pytorch_unit.h"
#include "judge/analysis/wording.h"
#include "knowledge/rules/pytorch.h"

#include <fmt/format.h>

namespace gpucompat {

const Way* PyTorchTargets::way_for(const Way& way, Release target) {
    if (!way.unit.uses_pytorch) {
        return &way;
    }
    const bool is_target = target.family == Family::torch;
    const std::optional<Toolkit> named = is_target ? std::nullopt : pytorch_named_by(way.unit);
    const std::optional<Toolkit>& in_use = named ? named : targets_.pytorch();
    if (!is_target && !in_use) {
        return &way;
    }
    const Release release = is_target ? target : in_use->release;
    const auto [slot, is_new] = ways_.try_emplace({&way, release}, way);
    if (is_new) {
        slot->second.unit = with_pytorch(way.unit, release, is_target ? targets_.toolkit_of(target) : &*in_use);
    }
    return &slot->second;
}

void PyTorchTargets::add(const Way& way, Report parse) {
    const Release target = *way.unit.pytorch;
    const std::string file = parse.checked_files.empty() ? way.unit.file.string() : *parse.checked_files.begin();
    const auto leave_open = [&](std::string reason) {
        parse.unchecked.push_back({file, {}, std::move(reason), UncheckedKind::limit});
    };
    if (way.unit.library_directories.empty()) {
        parse.unchecked.clear();
        parse.ignored_errors.clear();
        parse.assumptions.clear();
        leave_open(fmt::format("the headers of this PyTorch are not at hand; {}",
                               targets_.could_fetch(target) ? "add --fetch" : "name its environment with --sdk"));
    }
    for (const Assumption& assumed : parse.assumptions) {
        if (assumed.kind == AssumptionKind::missing_header && is_pytorch_header(assumed.name)) {
            leave_open(assumed.name + " was not found; a PyTorch that is built for the CPU lacks some headers");
        }
    }
    // PyTorch is not to blame for what the toolkit beside it refuses.
    std::erase_if(parse.findings, [&](const Finding& finding) {
        const bool is_own = is_about_pytorch(finding);
        if (!is_own && finding.severity == Severity::error && parse.unchecked.empty()) {
            leave_open(
                fmt::format("it does not build with {}: {}", title_of(*finding.targets.begin()), finding.message));
        }
        return !is_own;
    });
    std::erase_if(parse.assumptions, [](const Assumption& each) { return each.kind == AssumptionKind::library; });
    const auto aim = [target](auto& items) {
        std::ranges::for_each(items, [target](auto& item) { item.targets = {target}; });
    };
    aim(parse.findings);
    aim(parse.unchecked);
    aim(parse.unchecked_behind_errors);
    aim(parse.assumptions);
    verdicts_.emplace_back(&way, std::move(parse));
}

std::vector<std::pair<const Way*, Report>> PyTorchTargets::take_verdicts(Sources& sources,
                                                                         const std::filesystem::path& root) {
    std::map<std::pair<std::filesystem::path, Standing>, Release> building;
    for (const auto& [way, verdict] : verdicts_) {
        if (verdict.findings.empty() && verdict.unchecked.empty() && verdict.ignored_errors.empty()) {
            Release& newest = building[{way->unit.file, way->standing}];
            newest = std::max(newest, *way->unit.pytorch);
        }
    }
    for (auto& [way, verdict] : verdicts_) {
        const auto witness = building.find({way->unit.file, way->standing});
        if (witness == building.end() || !verdict.findings.empty() || verdict.ignored_errors.empty() ||
            std::ranges::count(verdict.unchecked, UncheckedKind::limit, &Unchecked::kind) > 0) {
            continue;
        }
        // The later ones may be its echoes.
        const IgnoredError& first = *verdict.ignored_errors.begin();
        const SourceFile* const file = sources.find(root / first.place.file);
        verdict.findings.push_back(
            {.rule = id_of(Family::torch) + "/type",
             .place = first.place,
             .targets = {*way->unit.pytorch},
             .message = first.message,
             .details = {"this line builds on " + title_of(witness->second)},
             .source_line = file != nullptr ? std::string(file->line_text(first.place.line)) : ""});
        verdict.ignored_errors.erase(verdict.ignored_errors.begin());
        verdict.unchecked_behind_errors = std::exchange(verdict.unchecked, {});
    }
    return std::exchange(verdicts_, {});
}

std::vector<Finding> PyTorchTargets::judge_builder(const DescribedBuild& build, Release target) const {
    if (!build.pytorch_extension || (target.family != Family::torch && !targets_.pytorch())) {
        return {};
    }
    const Release release = target.family == Family::torch ? target : targets_.pytorch()->release;
    std::vector<Finding> findings;
    const auto add = [&](const Place& place, const std::string& symbol, std::string message) -> Finding& {
        return findings.emplace_back(Finding{.rule = id_of(Family::torch) + "/refused",
                                             .kind = FindingKind::refused,
                                             .symbol = symbol,
                                             .place = place,
                                             .targets = {target},
                                             .message = std::move(message)});
    };
    for (const auto& [name, place] : build.pytorch_architectures) {
        const ReleaseSet having = pytorch_releases_with(name, catalog_);
        if (catalog_.releases(Family::torch).contains(release) && !having.contains(release)) {
            add(place, name,
                fmt::format("for PyTorch's extension builder, the architecture {} {}", name,
                            availability(having, release, catalog_)));
        }
    }
    ReleaseSet wheels = wheels_of(release);
    std::erase_if(wheels, [](Release wheel) { return wheel.family != Family::cuda; });
    const ReleaseSet named = targets_.releases_of(Family::cuda);
    const ReleaseSet toolkits = named.empty() ? ReleaseSet{targets_.platform_for(target)} : named;
    if (release == target && !wheels.empty() && target >= pytorch_release(pytorch_facts().checks_toolkit_from) &&
        (!named.empty() || targets_.toolkit_of(*toolkits.begin()) != nullptr) &&
        std::ranges::find_first_of(wheels, toolkits, {}, &Release::major, &Release::major) == wheels.end()) {
        const ReleaseSet& known = catalog_.releases(Family::cuda);
        // One who names no toolkit asks about the code, and can install the one that fits.
        add(*build.pytorch_extension, title_of(release),
            fmt::format("the wheels of {} are for CUDA {}, so its extension builder refuses {}", title_of(release),
                        describe_ranges(wheels, known), describe_ranges(toolkits, known)))
            .severity = named.empty() ? Severity::warning : Severity::error;
    }
    return findings;
}

} // namespace gpucompat
