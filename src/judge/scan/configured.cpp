#include "judge/scan/configured.h"

#include "base/io/file.h"
#include "commands/compdb/refusals.h"

#include <algorithm>
#include <utility>

namespace gpucompat {
namespace {

/// compute_60 and sm_60 are one choice.
template <typename Value>
std::set<std::string> choices_of(const std::vector<Value>& values, ValueKind kind) {
    std::set<std::string> names;
    for (const FlagValue& value : values) {
        if (value.kind == kind) {
            names.insert(kind == ValueKind::architecture ? value.name.substr(value.name.find('_') + 1) : value.name);
        }
    }
    return names;
}

} // namespace

ConfiguredUnit configured_on(Unit unit, Release release, DescribedBuilds& builds) {
    const Catalog& catalog = builds.catalog();
    const std::vector<DescribedBuild>& described = builds.read(release.family, release);
    const std::vector<const BuildCommand*> commands = builds.commands_for(unit.file, release);
    const BuildCommand* const known = commands.size() == 1 && !commands[0]->unknown_flags ? commands[0] : nullptr;
    const auto is_on_some_release = [&](const std::function<bool(const BuildCommand&)>& fits) {
        return std::ranges::any_of(catalog.releases(release.family), [&](Release other) {
            return std::ranges::any_of(builds.commands_for(unit.file, other),
                                       [&](const BuildCommand* each) { return fits(*each); });
        });
    };
    std::vector<BuildValue> values;
    for (const ValueKind kind : {ValueKind::architecture, ValueKind::standard}) {
        const std::set<std::string> own = choices_of(unit.values, kind);
        const auto agrees = [&](const BuildCommand& command) { return choices_of(command.values, kind) == own; };
        if (known != nullptr && (agrees(*known) || is_on_some_release(agrees))) {
            std::erase_if(unit.values, [&](const FlagValue& value) { return value.kind == kind; });
            std::ranges::copy_if(known->values, std::back_inserter(values),
                                 [&](const BuildValue& value) { return value.kind == kind; });
            unit.standard = kind == ValueKind::standard && !agrees(*known) ? known->flags.standard : unit.standard;
            if (kind == ValueKind::architecture && !agrees(*known)) {
                unit.architectures = known->flags.architectures;
                unit.assembled_only.clear();
            }
        }
    }
    // Build files that are not understood may choose otherwise for this release.
    std::optional<Place> doubt = commands.empty() ? std::nullopt : commands[0]->unknown_flags;
    for (const DescribedBuild& build : described) {
        doubt = doubt || build.gaps.empty() || !is_within(unit.file, build.file.parent_path()) ? doubt
                                                                                               : build.gaps[0].place;
    }
    for (const FlagValue& value : std::exchange(unit.values, {})) {
        const auto has_it = [&](const BuildCommand& command) {
            return std::ranges::count(command.values, value.name, &BuildValue::name) > 0;
        };
        if (!refuses(release, unit.compiler, value, catalog)) {
            continue;
        }
        if (!commands.empty() && has_it(*commands[0])) {
            values.push_back(*std::ranges::find(commands[0]->values, value.name, &BuildValue::name));
        } else if (known == nullptr || value.kind != ValueKind::option || !is_on_some_release(has_it)) {
            values.push_back({value, unit.compiler, {display_path(unit.file, builds.root())}, 0, doubt});
        }
    }
    return {std::move(unit), std::move(values)};
}

} // namespace gpucompat
