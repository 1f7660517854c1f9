#include "judge/scan/build_plan.h"

#include "base/io/file.h"
#include "commands/compdb/refusals.h"
#include "commands/project/inference.h"
#include "commands/project/recorded_commands.h"
#include "judge/scan/configured.h"
#include "judge/scan/unsure_macros.h"
#include "knowledge/rules/device_limits.h"
#include "machine/sdk/folders.h"

#include <algorithm>
#include <utility>

namespace gpucompat {
namespace {

bool is_same_way(const Way& a, const Way& b) {
    return std::tie(a.is_lone_header, a.standing, a.doubt, a.unsure_macros) ==
               std::tie(b.is_lone_header, b.standing, b.doubt, b.unsure_macros) &&
           identity_of(a.unit) == identity_of(b.unit);
}

bool uses_platform(const Unit& unit, Family platform) {
    return std::ranges::count(unit.families, platform, platform_of) > 0;
}

} // namespace

BuildPlanner::BuildPlanner(const ScanOptions& options, const Project& project, DescribedBuilds* builds,
                           const Rules& rules)
    : options_(options), project_(project), builds_(builds), catalog_(rules.catalog) {
    if (!project.unlisted_sources.empty()) {
        ScanOptions others = options;
        others.paths = project.unlisted_sources;
        Project inferred = infer_project(
            others, [&rules](std::string_view spelled) { return rules.history.family_of_header(spelled); });
        unlisted_ = std::move(inferred.units);
        parser_text = std::move(inferred.parser_text);
    }
}

const Plan& BuildPlanner::plan_for(Release release) {
    const auto [slot, is_new] = plans_.try_emplace(release);
    Plan& plan = slot->second;
    if (is_new) {
        builds_ == nullptr || project_.database ? add_configured(plan, release) : add_described(plan, release);
    }
    return plan;
}

void BuildPlanner::add_way(Plan& plan, Way way, Release release) {
    Unit& unit = way.unit;
    for (const FlagValue& value : std::exchange(unit.values, {})) {
        if (way.standing == Standing::built && refuses(release, unit.compiler, value, catalog_)) {
            plan.values.push_back({value, unit.compiler, {display_path(unit.file, project_.root)}});
        }
    }
    // What the compiler refuses is reported once, and the code is judged as it will be when that is mended.
    const auto is_refused = [&](ValueKind kind, const std::string& name) {
        return unit.flag_source != FlagSource::database && refuses(release, unit.compiler, {kind, name}, catalog_);
    };
    const Release newest = *catalog_.releases(release.family).rbegin();
    const std::size_t dropped = std::erase_if(unit.architectures, [&](const std::string& name) {
        // The parser is a recent clang, which knows no more of AMD's devices than the newest ROCm does.
        return is_refused(ValueKind::architecture, name) ||
               (unit.flag_source == FlagSource::build_files && name.starts_with("gfx") &&
                refuses(newest, unit.compiler, {ValueKind::architecture, name}, catalog_));
    });
    if (unit.architectures.empty() &&
        (dropped > 0 || (unit.language == Language::hip && unit.flag_source == FlagSource::build_files))) {
        unit.architectures = {"native"};
    }
    unit.standard = is_refused(ValueKind::standard, unit.standard) ? "" : unit.standard;
    std::list<Way>& known = ways_[unit.file];
    const auto same = std::ranges::find_if(known, [&](const Way& other) { return is_same_way(way, other); });
    const Way* const kept = same != known.end() ? &*same : &known.emplace_back(std::move(way));
    if (plan.ways.empty() || plan.ways.back() != kept) {
        plan.ways.push_back(kept);
    }
}

void BuildPlanner::add_configured(Plan& plan, Release release) {
    const std::vector<DescribedBuild> none;
    const std::vector<DescribedBuild>& builds = builds_ != nullptr ? builds_->read(release.family, release) : none;
    plan.is_inferred = std::ranges::any_of(builds, [](const DescribedBuild& build) { return !build.gaps.empty(); });
    for (const Unit& unit : project_.units) {
        if (uses_platform(unit, release.family)) {
            ConfiguredUnit there = builds.empty() || unit.flag_source != FlagSource::database
                                       ? ConfiguredUnit{unit}
                                       : configured_on(unit, release, *builds_);
            std::ranges::move(there.values, std::back_inserter(plan.values));
            plan.is_inferred |= unit.flag_source == FlagSource::inferred;
            add_way(plan, {std::move(there.unit)}, release);
        }
    }
    for (const Unit& unit : unlisted_) {
        if (uses_platform(unit, release.family)) {
            add_way(plan, {unit, false, Standing::unbuilt}, release);
        }
    }
    for (const Unit& unit : project_.headers) {
        if (uses_platform(unit, release.family) && !project_.included_headers.contains(unit.file)) {
            add_way(plan, {unit, true}, release);
        }
    }
    // A database has no links, and no record of a refusal.
    for (const DescribedBuild& build : builds) {
        plan.refusals.insert(plan.refusals.end(), build.refusal ? 1 : 0, build.refusal.value_or(BuildRefusal()));
        for (const BuildCommand& command : build.commands) {
            std::ranges::copy_if(command.values, std::back_inserter(plan.values), [&](const BuildValue& value) {
                return value.kind == ValueKind::library && builds_->concerns_scan(command.folder);
            });
        }
    }
}

void BuildPlanner::add_described(Plan& plan, Release release) {
    const std::vector<DescribedBuild>& builds = builds_->read(release.family, release);
    for (const DescribedBuild& build : builds) {
        const fs::path folder = build.file.parent_path();
        const auto lies_there = [&](const Unit& unit) {
            return is_within(unit.file, folder) && uses_platform(unit, release.family);
        };
        if (!build.is_for_gpu && std::ranges::none_of(project_.units, lies_there)) {
            continue;
        }
        plan.gaps.insert(plan.gaps.end(), build.gaps.begin(), build.gaps.end());
        plan.refusals.insert(plan.refusals.end(), build.refusal ? 1 : 0, build.refusal.value_or(BuildRefusal()));
        if (!build.switch_on.empty()) {
            plan.assumptions.push_back(
                {AssumptionKind::build, display_path(build.file, project_.root), build.switch_on});
        }
        for (const BuildCommand& command : build.commands) {
            if (command.compiler != (release.family == Family::cuda ? Compiler::hipcc : Compiler::nvcc)) {
                add_values(plan, build, command, release.family);
                for (const BuildSource& source : command.sources) {
                    add_source(plan, build, command, source, release);
                }
            }
        }
    }
    std::set<fs::path> commanded;
    std::ranges::transform(plan.ways, std::inserter(commanded, commanded.end()),
                           [](const Way* way) { return way->unit.file; });
    for (const std::vector<Unit>* const units : {&project_.units, &project_.headers}) {
        for (const Unit& unit : *units) {
            const bool is_header = units == &project_.headers;
            if (uses_platform(unit, release.family) && !commanded.contains(unit.file) &&
                !(is_header && project_.included_headers.contains(unit.file))) {
                add_uncommanded(plan, unit, is_header, release);
            }
        }
    }
    const bool has_guess = std::ranges::any_of(
        plan.ways, [](const Way* way) { return way->is_guessed && way->standing != Standing::unbuilt; });
    plan.is_inferred = has_guess || !plan.gaps.empty();
}

void BuildPlanner::add_values(Plan& plan, const DescribedBuild& build, const BuildCommand& command,
                              Family platform) const {
    const auto is_scanned = [this](const BuildSource& source) { return builds_->concerns_scan(source.file); };
    if (command.sources.empty() ? !builds_->concerns_scan(command.folder)
                                : std::ranges::none_of(command.sources, is_scanned)) {
        return;
    }
    std::ranges::copy_if(command.values, std::back_inserter(plan.values), [&](const BuildValue& value) {
        const bool is_outranked = value.kind <= ValueKind::standard &&
                                  std::ranges::count(project_.given.values, value.kind, &FlagValue::kind) > 0;
        return !is_outranked && !builds_->is_excluded(project_.root / value.place.file);
    });
    if (command.unknown_flags &&
        (is_for_platform(command, platform) || (command.sources.empty() && build.is_for_gpu))) {
        plan.gaps.push_back(gap_of(command));
    }
}

const Unit* BuildPlanner::inferred_unit(const fs::path& file, Family platform) const {
    const auto units = std::ranges::equal_range(
        project_.units, file.native(), {}, [](const Unit& unit) -> const std::string& { return unit.file.native(); });
    const auto found =
        std::ranges::find_if(units, [platform](const Unit& unit) { return uses_platform(unit, platform); });
    return found != units.end() ? &*found : nullptr;
}

Unit BuildPlanner::unit_of(const BuildCommand& command, const BuildSource& source, Flags flags, Family platform) const {
    const Unit* const inferred = inferred_unit(source.file, platform);
    // Many HIP projects leave it to the user to make hipcc the C++ compiler.
    const bool needs_hipcc =
        inferred != nullptr && inferred->language == Language::hip && source.language == Language::cxx;
    if (command.unknown_flags || !project_.given.architectures.empty()) {
        flags.architectures.clear();
    }
    if (command.unknown_flags && year_of_standard(flags.standard) < year_of_standard("17")) {
        flags.standard.clear();
    }
    Unit unit = make_unit(source.file, project_.given.language.value_or(needs_hipcc ? Language::hip : source.language),
                          command.compiler, flags, project_.given);
    unit.flag_source = command.unknown_flags ? FlagSource::inferred : FlagSource::build_files;
    unit.linkage = source.linkage;
    // HIP's headers refuse a host compiler that names no platform.
    if (platform == Family::rocm && unit.language <= Language::cxx && !sets_macro(unit, "__HIP_PLATFORM_AMD__") &&
        inferred != nullptr && sets_macro(*inferred, "__HIP_PLATFORM_AMD__")) {
        unit.arguments.emplace_back("-D__HIP_PLATFORM_AMD__");
    }
    return unit;
}

void BuildPlanner::add_source(Plan& plan, const DescribedBuild& build, const BuildCommand& command,
                              const BuildSource& source, Release release) {
    const Family platform = release.family;
    if (!builds_->concerns_scan(source.file)) {
        return;
    }
    Way way = {unit_of(command, source, command.flags, platform)};
    const Reach reach = project_.includes->reach(way.unit, project_.index.get());
    if (!reach.problem.empty()) {
        if (!is_present(source.file) && (build.generates(source.file) || source.language >= Language::cuda)) {
            plan.gaps.push_back({command.place, "what " + display_path(source.file, project_.root) + " holds"});
        }
        return;
    }
    const auto has_changed = [this](const ReachedFile& file) { return options_.affected_by->contains(*file.path); };
    if (options_.affected_by && std::ranges::none_of(reach.files, has_changed) &&
        inferred_unit(source.file, platform) == nullptr) {
        return;
    }
    if (source.linkage.is_in_program && !source.condition && !command.unknown_flags) {
        plan.programs.push_back(source);
    }
    std::set<Family> families = families_of(way.unit.language, reach);
    std::erase_if(families, [platform](Family family) { return platform_of(family) != platform; });
    if (families.empty()) {
        return;
    }
    for (const ReachedFile& file : reach.files) {
        if (!file.outline->parser_text.empty() && is_within(*file.path, project_.root)) {
            parser_text.try_emplace(*file.path, file.outline->parser_text);
        }
    }
    const auto complete = [&](Unit& unit) {
        unit.arguments.insert(unit.arguments.end(), reach.search_flags.begin(), reach.search_flags.end());
        unit.families = families;
        unit.sdk_includes = reach.sdk_includes;
        unit.uses_pytorch = reach.uses_pytorch;
    };
    complete(way.unit);
    Unit other = unit_of(command, source, command.possible_flags.value_or(command.flags), platform);
    complete(other);
    if (sets_macro(other, relaxed_constexpr_macro) && !sets_macro(way.unit, relaxed_constexpr_macro)) {
        assume_defined(way.unit, std::string(relaxed_constexpr_macro));
    }
    const UnsureMacros unsure = unsure_macros_of(way.unit, other, reach, command, build.generated, project_, platform);
    if (unsure.gap) {
        plan.gaps.push_back(*unsure.gap);
    }
    // Where the build may turn the GPU code on unseen, it is taken to.
    const Unit* const inferred = inferred_unit(source.file, platform);
    way.unsure_macros = unsure.names;
    for (const Assumption& assumed :
         inferred != nullptr ? std::span(inferred->assumptions) : std::span<const Assumption>()) {
        if (assumed.kind == AssumptionKind::switch_on && way.unsure_macros.erase(assumed.name) > 0 &&
            !sets_macro(way.unit, assumed.name)) {
            assume_defined(way.unit, assumed.name);
            other.arguments.push_back("-D" + assumed.name);
        }
    }
    const bool is_taken_as_built = !source.condition || is_asked_for(source.file, &build);
    way.standing = is_taken_as_built ? Standing::built : Standing::perhaps;
    way.doubt = is_taken_as_built ? unsure.place : source.condition;
    way.is_guessed = command.unknown_flags.has_value() || way.unit.language != source.language;
    const bool has_other = !unsure.gap && (!way.unsure_macros.empty() || unsure.has_other_flags);
    for (const std::string& name : has_other ? way.unsure_macros : std::set<std::string>()) {
        if (!sets_macro(other, name)) {
            other.arguments.push_back("-D" + name);
        }
    }
    if (unsure.gap && is_asked_for(source.file, &build)) {
        way.unsure_macros.clear();
    }
    add_way(plan, std::move(way), release);
    if (has_other) {
        add_way(plan, {std::move(other), false, Standing::perhaps, unsure.place}, release);
    }
}

bool BuildPlanner::is_asked_for(const fs::path& file, const DescribedBuild* build) const {
    return std::ranges::any_of(options_.paths, [&](const fs::path& spelled) {
        const fs::path path = resolved(spelled);
        return path == file || (build != nullptr && is_within(file, path) && !is_within(build->file, path));
    });
}

void BuildPlanner::add_uncommanded(Plan& plan, const Unit& unit, bool is_lone_header, Release release) {
    const std::vector<DescribedBuild>& builds = builds_->read(release.family, release);
    const auto unknown = std::ranges::find_if(builds, [&](const DescribedBuild& build) {
        return !build.gaps.empty() && is_within(unit.file, build.file.parent_path());
    });
    Way way = {.unit = unit, .is_lone_header = is_lone_header, .is_guessed = true};
    if (is_asked_for(unit.file, unknown != builds.end() ? &*unknown : nullptr)) {
        // It is judged as it stands.
    } else if (unknown != builds.end()) {
        way.standing = unknown->unknown_sources ? Standing::perhaps : Standing::built;
        way.doubt = unknown->unknown_sources.value_or(unknown->gaps[0].place);
        way.unsure_macros =
            undefined_macros_of(unit, project_.includes->reach(unit, project_.index.get()), release.family);
    } else if (std::ranges::any_of(builds, &DescribedBuild::is_for_gpu)) {
        way.standing = Standing::unbuilt;
    }
    add_way(plan, std::move(way), release);
}

} // namespace gpucompat
