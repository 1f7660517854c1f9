#include "base/syntax/text.h"
#include "judge/analysis/build_values.h"
#include "tools/fix/verifier.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// Whether what a command makes for `name` runs on `gpu`: PTX on all later ones, machine code on its generation.
bool runs_on(const std::string& name, const std::string& gpu, bool is_accepted) {
    const std::string number = name.substr(name.find('_') + 1);
    const long made = std::strtol(number.c_str(), nullptr, 10);
    const long wanted = std::strtol(gpu.c_str() + gpu.find('_') + 1, nullptr, 10);
    if (made == 0 || made > wanted || number.ends_with('a')) {
        return false;
    }
    return (name.starts_with("compute_") && !number.ends_with('f')) ||
           (made / 10 == wanted / 10 && (is_accepted || made % 10 == 0));
}

/// Those among the release's own.
std::set<std::string> gpus_served(const BuildCommand& command, Release release, const Catalog& catalog) {
    const std::vector<FlagValue>& values = command.flags.values;
    std::set<std::string> served;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string& name = values[i].name;
        // In -gencode, the first only says what the rest is compiled from.
        const bool is_source = i + 1 < values.size() && values[i + 1].word == values[i].word &&
                               (i == 0 || values[i - 1].word != values[i].word) && name.starts_with("compute_");
        if (values[i].kind != ValueKind::architecture || values[i].is_overridden || is_source) {
            continue;
        }
        const bool is_accepted = !catalog.refuses_architecture(name, release);
        if (is_accepted && !name.starts_with("compute_")) {
            served.insert(name);
        }
        if (release.family == Family::cuda) {
            std::ranges::copy_if(
                catalog.architectures_on(release), std::inserter(served, served.end()), [&](const std::string& gpu) {
                    return !gpu.ends_with('a') && !gpu.ends_with('f') && runs_on(name, gpu, is_accepted);
                });
        }
    }
    return served;
}

/// It may gain an option, as one that mends a later release.
bool keeps_meaning(const Flags& before, const Flags& after) {
    return before.arguments == after.arguments && before.standard == after.standard &&
           before.architectures == after.architectures &&
           std::ranges::all_of(before.values, [&](const FlagValue& value) {
               return std::ranges::count(after.values, value.name, &FlagValue::name) > 0;
           });
}

std::string compare(const DescribedBuild& before, const DescribedBuild& after, Release release, bool must_stay,
                    const Catalog& catalog) {
    if (before.refusal) {
        return "";
    }
    if (after.refusal || before.commands.size() != after.commands.size()) {
        return "changes what is built";
    }
    must_stay = must_stay && std::ranges::all_of(before.commands, [&](const BuildCommand& command) {
                    return judge_build_values(command.values, release, catalog).empty();
                });
    for (std::size_t i = 0; i < before.commands.size(); ++i) {
        if (must_stay && !keeps_meaning(before.commands[i].flags, after.commands[i].flags)) {
            return "changes a command that works";
        }
        const std::set<std::string> left = gpus_served(after.commands[i], release, catalog);
        if (after.commands[i].flags.architectures.empty() && !before.commands[i].flags.architectures.empty()) {
            return "leaves no architecture";
        }
        for (const std::string& gpu : gpus_served(before.commands[i], release, catalog)) {
            if (!left.contains(gpu)) {
                return fmt::format("loses the code for {}", gpu);
            }
        }
    }
    return "";
}

} // namespace

std::string harm_to_build(const Goal& goal, const Assembly& assembly, const ScanOptions& options,
                          const Overlay& after_edits, const std::filesystem::path& root) {
    ReleaseSet failing;
    for (const Task* const task : assembly.applied) {
        failing.insert(task->edits_build ? task->failing.begin() : task->failing.end(), task->failing.end());
    }
    if (failing.empty()) {
        return "";
    }
    ScanOptions edited = options;
    edited.overlay = after_edits;
    const Catalog& catalog = goal.rules.catalog;
    DescribedBuilds before(options, root, catalog);
    DescribedBuilds after(edited, root, catalog);
    const Family platform = platform_of(failing.begin()->family);
    const bool keeps = goal.portability == Portability::keep_releases;
    const bool is_for_every_toolkit = std::ranges::any_of(assembly.applied, &Task::builds_nowhere);
    for (const Release release : catalog.releases(platform)) {
        const bool is_target = goal.targets.contains(release);
        if (!is_target && !keeps) {
            continue;
        }
        const bool must_stay =
            keeps && !is_for_every_toolkit && !failing.contains(release) && (is_target || release < *failing.begin());
        const std::vector<DescribedBuild>& old_builds = before.read(platform, release);
        for (const DescribedBuild& build : after.read(platform, release)) {
            const auto old = std::ranges::find(old_builds, build.file, &DescribedBuild::file);
            const std::optional<BuildGap> gap = first_gap(build);
            if (old == old_builds.end() ||
                std::ranges::none_of(build.files, [&](const auto& file) { return assembly.files.contains(file); })) {
                continue;
            }
            if (gap && options.build_command.empty() && (is_target || !first_gap(*old))) {
                const Place place = first_gap(*old).value_or(*gap).place;
                return fmt::format("only running the build can check an edit, because of {}:{}; add --build auto",
                                   place.file, place.line);
            }
            if (const std::string harm = gap ? "" : compare(*old, build, release, must_stay, catalog); !harm.empty()) {
                return fmt::format("on {} the edit {}", title_of(release), harm);
            }
        }
    }
    return "";
}

} // namespace gpucompat::fix
