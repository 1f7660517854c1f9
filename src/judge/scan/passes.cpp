#include "judge/scan/passes.h"

#include "base/io/digest.h"
#include "base/io/workers.h"
#include "base/syntax/text.h"
#include "knowledge/rules/compilers.h"
#include "knowledge/rules/device_limits.h"
#include "knowledge/rules/host_macros.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace gpucompat {
namespace {

/// What `-arch=all` or `-arch=all-major` stands for. The latter has the oldest, and the first of each generation.
std::vector<std::string> all_architectures(std::string_view request, Release release, const Catalog& catalog) {
    std::vector<std::string> names = catalog.architectures_on(release);
    const std::string oldest = names.front();
    std::erase_if(names, [&](const std::string& name) {
        return !is_digit(name.back()) || (request == "all-major" && name != oldest && !name.ends_with('0'));
    });
    return names;
}

/// Whether the unit's architectures are only assumed.
bool has_unknown_architectures(const Unit& unit) {
    return (unit.flag_source == FlagSource::inferred && unit.architectures.empty()) ||
           unit.architectures == std::vector<std::string>{"native"};
}

/// The device architectures that the unit is compiled for, the most restrictive first. None for a host file.
std::vector<std::string> architectures_of(const Unit& unit, Release platform, const Catalog& catalog) {
    std::vector<std::string> named;
    if (unit.language != Language::cuda && unit.language != Language::hip) {
        return named;
    }
    for (const std::string& name : unit.architectures) {
        if (unit.language == Language::hip ? name.starts_with("gfx")
                                           : cuda_arch_value(name) != 0 && !unit.assembled_only.contains(name)) {
            named.push_back(name);
        } else if (unit.language == Language::cuda && name.starts_with("all")) {
            std::ranges::move(all_architectures(name, platform, catalog), std::back_inserter(named));
        }
    }
    if (unit.language == Language::cuda) {
        std::ranges::stable_sort(named, {}, cuda_arch_value);
    }
    // Where the build's choice is not known, a recent device has every function, and so raises no false alarm.
    if (named.empty()) {
        named.push_back(has_unknown_architectures(unit) ? catalog.assumed_architecture(platform)
                                                        : catalog.default_architecture(platform));
    }
    return named;
}

/// A version macro that the build took from the toolkit at hand would have another value with another toolkit.
bool follows_toolkit(const std::string& argument, const VersionMacro& macro, const Toolkit* base) {
    const std::string prefix = "-D" + macro.name + '=';
    if (macro.source != MacroSource::build || base == nullptr || !argument.starts_with(prefix)) {
        return false;
    }
    const long long patch = std::strtoll(argument.c_str() + prefix.size(), nullptr, 10) - macro.value_on(base->release);
    return patch >= 0 && patch < (macro.has_patch ? macro.per_minor : 1);
}

Facts as_built(Facts facts, const Unit& unit) {
    std::erase_if(facts.side_faults, [&](const SideFault& fault) {
        const auto is_allowed = [&](Crossing crossing, std::string_view macro) {
            return fault.crossing == crossing && (unit.flag_source == FlagSource::inferred || sets_macro(unit, macro));
        };
        return is_allowed(Crossing::constexpr_call, relaxed_constexpr_macro) ||
               is_allowed(Crossing::launch, "__CUDACC_RDC__") || is_allowed(Crossing::launch, "__CUDACC_EWP__");
    });
    // The guards read the project's own text, which names the macros and not their aliases.
    for (const auto& [name, ignored] : gcc_identity(0)) {
        facts.predefined.erase(name);
        if (const auto alias = facts.command_macros.find(project_alias_of(name)); alias != facts.command_macros.end()) {
            const auto real = facts.command_macros.find(trimmed(alias->second));
            facts.predefined[name] = (real != facts.command_macros.end() ? real : alias)->second;
        }
    }
    return facts;
}

Facts parse_pass(const Workspace& workspace, const HeaderSet& headers, const std::string& architecture,
                 const std::vector<SourceOffset>& questions) {
    Unit unit = workspace.unit;
    for (std::string& argument : unit.arguments) {
        for (const VersionMacro& macro : workspace.rules.catalog.version_macros()) {
            if (headers.evidence == Evidence::predicted &&
                follows_toolkit(argument, macro, workspace.targets.base_of(headers.release))) {
                argument = fmt::format("-D{}={}", macro.name, macro.value_on(headers.release));
            }
        }
    }
    restart_time_limit();
    const ParseRequest request{
        .file = unit.file,
        .arguments = clang_arguments(unit, headers, architecture),
        .overlay = workspace.parser_overlay,
        .sources = workspace.sources,
        .identify = [&](const std::string& path) { return workspace.targets.identify(path, headers, unit); },
        .real_compiler = real_compiler_of(unit),
        // The CUDA toolkit's lean on what is built into nvcc, and a prediction's are not the release's own.
        .judges_sdk_headers = unit.language != Language::cuda && headers.evidence == Evidence::parsed,
        .questions = questions,
        .memory = workspace.shortcuts != nullptr ? &workspace.shortcuts->memory : nullptr};
    if (workspace.shortcuts == nullptr) {
        return parse(request);
    }
    const LayerSource source = {workspace.unit,
                                workspace.shortcuts->demand,
                                leading_headers(workspace.unit, workspace.includes),
                                workspace.rules.history,
                                workspace.shortcuts->store,
                                workspace.shortcuts->misled,
                                unit.language == Language::cuda && architecture.empty()};
    return parse_sharing_headers(source, headers, request);
}

MacroChanges architecture_change(std::string_view architecture) {
    MacroChanges changes;
    if (architecture.empty()) {
        changes.undefined.emplace("__CUDA_ARCH__");
    } else {
        changes.predefined["__CUDA_ARCH__"] = fmt::format(" {}", cuda_arch_value(architecture));
    }
    return changes;
}

bool tests_architecture(const Pass& pass, Family platform) {
    return std::ranges::any_of(pass.guards.tested_macros(),
                               [platform](const std::string& macro) { return is_architecture_macro(macro, platform); });
}

/// Whether another side or architecture can matter other than through the project's own #if lines.
bool depends_on_architecture(const Pass& pass) {
    const History& history = pass.context.rules.history;
    const auto is_by_architecture = [&](const std::string& name) {
        return std::ranges::any_of(history.with_name(Family::cuda, name), [&](const HistoryEntry* entry) {
            const ReleaseMask oldest = entry->releases & -entry->releases;
            return pass.facts.sdk_headers.contains(entry->header->path) &&
                   structure_of(history, *entry->header, oldest).is_under_test_of(entry->line, "__CUDA_ARCH");
        });
    };
    // What is deprecated on one architecture may be gone on a later one, and a project's stand-in collides only where
    // the toolkit has the real thing.
    const auto is_going = [&](const Diagnostic& diagnostic) {
        return diagnostic.at.owner == Owner::project && diagnostic.meaning == Meaning::deprecated &&
               is_by_architecture(diagnostic.name);
    };
    return std::ranges::any_of(pass.facts.diagnostics, is_going) || tests_architecture(pass, Family::cuda) ||
           std::ranges::any_of(pass.facts.device_functions, is_by_architecture);
}

} // namespace

Pass::Pass(const Workspace& workspace, const HeaderSet& headers, const std::string& architecture,
           const std::vector<SourceOffset>& questions)
    : headers(headers), facts(as_built(parse_pass(workspace, headers, architecture, questions), workspace.unit)),
      context{facts, headers.release, workspace.rules, workspace.sources, workspace.root}, guards(context),
      parsed{context, guards, workspace.unit, workspace.role, headers.evidence, this->headers, architecture},
      workspace_(workspace) {}

const Footprint& Pass::footprint() const {
    return footprint_ ? *footprint_ : footprint_.emplace(parsed);
}

std::string Pass::architecture_on(Release release) const {
    const Catalog& catalog = workspace_.rules.catalog;
    if (parsed.architecture.empty() || platform_of(release.family) != release.family) {
        return parsed.architecture;
    }
    const std::vector<std::string> there = architectures_of(workspace_.unit, release, catalog);
    return there.size() == 1 ? there.front() : parsed.architecture;
}

DeviceTarget Pass::device_target(Release release) const {
    const Unit& unit = workspace_.unit;
    const Catalog& catalog = workspace_.rules.catalog;
    DeviceTarget target = {platform_of(release.family) == release.family ? release : headers.platform,
                           {},
                           !has_unknown_architectures(unit)};
    if (unit.language == Language::cuda && !parsed.architecture.empty()) {
        target.architectures = target.is_known ? architectures_of(unit, target.release, catalog)
                                               : catalog.architectures_on(target.release);
    }
    // Where the build's choice is not known, it may choose one for which the code is another.
    const auto reads_otherwise = [this](const std::string& name) {
        return !guards.outcomes(architecture_change(name)).empty();
    };
    if (!target.is_known && std::ranges::any_of(target.architectures, reads_otherwise)) {
        target.architectures.clear();
    }
    // An architecture that the release lacks is a finding already.
    const std::vector<std::string> known = catalog.architectures_on(target.release);
    std::erase_if(target.architectures, [&](const std::string& name) {
        return target.is_known && (std::ranges::count(known, "sm" + name.substr(name.find('_'))) == 0 ||
                                   (name != architecture_on(release) && reads_otherwise(name)));
    });
    return target;
}

std::uint64_t Pass::image_on(Release release) const {
    const std::string architecture = architecture_on(release);
    MacroChanges changes =
        workspace_.unit.language == Language::cuda ? architecture_change(architecture) : MacroChanges();
    for (const VersionMacro& macro : workspace_.rules.catalog.version_macros()) {
        const auto follows = [&](const std::string& argument) {
            return follows_toolkit(argument, macro, workspace_.targets.base_of(release));
        };
        if (macro.family == release.family &&
            (macro.source != MacroSource::build || std::ranges::any_of(workspace_.unit.arguments, follows))) {
            changes.redefined[macro.name] = fmt::format(" {}", macro.value_on(release));
        }
    }
    // Those of nvcc are among the changes, and count only where they are tested.
    const std::vector<std::string> hip_macros =
        workspace_.unit.language == Language::hip && release.family == Family::rocm
            ? compiler_macros({release, true, architecture})
            : std::vector<std::string>();
    const std::uint64_t image =
        (likeness_ ? *likeness_ : likeness_.emplace(parsed, footprint())).image_on(release, architecture);
    // With -arch=all, another release has other passes, which matters if the code tests the architecture.
    std::vector<std::string> several;
    if (platform_of(release.family) == release.family && guards.tested_macros().contains("__CUDA_ARCH__")) {
        several = architectures_of(workspace_.unit, release, workspace_.rules.catalog);
        several.resize(several.size() > 1 ? several.size() : 0);
    }
    const FamilyLayout& layout = layout_of(release.family);
    const bool lacks_old_name =
        release > layout.last_at_top && std::ranges::any_of(facts.inclusions, [&](const Inclusion& inclusion) {
            return !layout.moved_to(inclusion.spelled).empty();
        });
    // Equal headers are not enough: the project's own version tests must come out alike too.
    return hash_of(fmt::format("{:x} {} {} {} {}", image, fmt::join(several, " "), fmt::join(hip_macros, " "),
                               lacks_old_name, guards.outcomes(changes)));
}

Passes run_passes(const Workspace& workspace, const HeaderSet& headers) {
    // The device comes first, because the host side leaves out much of the kernels' bodies, and those can break between
    // releases. A CUDA unit needs a further pass only where its #if lines, or the toolkit's, choose other code there.
    std::vector<std::string> sides = architectures_of(workspace.unit, headers.platform, workspace.rules.catalog);
    sides.emplace_back();
    Passes passes;
    passes.push_back(std::make_unique<Pass>(workspace, headers, sides.front()));
    const Pass& first = *passes.front();
    for (std::size_t i = 1; i < sides.size(); ++i) {
        bool is_needed = sides[i].empty();
        if (workspace.unit.language == Language::cuda) {
            is_needed =
                (i + 2 >= sides.size() && depends_on_architecture(first)) ||
                (sides[i].empty() && std::ranges::count(first.facts.side_faults, Side::host, &SideFault::caller) > 0) ||
                std::ranges::none_of(passes, [&](const std::unique_ptr<Pass>& pass) {
                    return pass->guards.outcomes(architecture_change(sides[i])).empty();
                });
        } else {
            is_needed = is_needed || tests_architecture(first, Family::rocm);
        }
        if (is_needed) {
            passes.push_back(std::make_unique<Pass>(workspace, headers, sides[i]));
        }
    }
    return passes;
}

} // namespace gpucompat
