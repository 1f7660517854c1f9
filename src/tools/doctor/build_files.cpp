#include "tools/doctor/build_files.h"

#include "judge/analysis/build_values.h"
#include "judge/scan/configured.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

Check check_of(const BuildValue& value, const Finding& finding, Release release, const Catalog& catalog) {
    const bool is_certain = finding.severity == Severity::error && catalog.releases(release.family).contains(release);
    const auto check = [&](const char* id, const std::string& advice) {
        return Check{id, is_certain ? Health::error : Health::warning, finding.message, advice, finding.place};
    };
    const std::string leave_out = "Leave it out, or put it under a test of the toolkit's version.";
    switch (value.kind) {
    case ValueKind::architecture:
        return check("architecture",
                     fmt::format("{} This release's default is {}.", leave_out, catalog.default_architecture(release)));
    case ValueKind::standard:
        return check("language-standard", "Ask for an older standard for CUDA sources, or use a newer toolkit.");
    case ValueKind::library:
        return check("library", catalog.advice_for_library(value.name));
    case ValueKind::option:
        break;
    }
    return check("compiler-option", leave_out);
}

/// Those of the database where it has commands for nvcc, and else those of the build files.
std::vector<BuildValue> values_asked_of(const Toolkit& toolkit, DescribedBuilds& builds,
                                        const std::vector<CompileCommand>& commands) {
    const Release release = toolkit.release;
    FlagTranslator translator(builds.root());
    std::vector<BuildValue> values;
    std::set<std::string> unwritten;
    bool is_configured = false;
    for (const CompileCommand& command : commands) {
        if (command.compiler != Compiler::nvcc || release.family != Family::cuda) {
            continue;
        }
        const Flags flags = translator.translate(command.words, command.compiler, command.directory);
        // What no build file accounts for is reported once, at the first source that has it.
        std::ranges::copy_if(
            configured_on(make_unit(command.file, Language::cuda, command.compiler, flags, {}), release, builds).values,
            std::back_inserter(values),
            [&](const BuildValue& value) { return value.length > 0 || unwritten.insert(value.name).second; });
        is_configured = true;
    }
    for (const DescribedBuild& build : builds.read(release.family, release)) {
        for (const BuildCommand& command : build.commands) {
            std::ranges::copy_if(command.values, std::back_inserter(values), [&](const BuildValue& value) {
                return value.kind != ValueKind::library
                           ? !is_configured
                           : matches_under(toolkit.root,
                                           "{lib64,lib,lib/*-linux-gnu,targets/*/lib}/lib" + value.name + ".so")
                                 .empty();
            });
        }
    }
    return values;
}

/// The oldest release on which the build goes on, if it stops on all before that.
std::optional<DeclaredMinimum> minimum_of(DescribedBuilds& builds, Family platform, std::size_t index) {
    std::optional<Place> place;
    for (const Release release : builds.catalog().releases(platform)) {
        const std::optional<BuildRefusal>& refusal = builds.read(platform, release)[index].refusal;
        if (!refusal) {
            return place ? std::optional(DeclaredMinimum{release, *place}) : std::nullopt;
        }
        place = refusal->place;
    }
    return std::nullopt;
}

} // namespace

BuildFileChecks check_build_files(const fs::path& root, const std::vector<fs::path>& paths,
                                  const std::vector<CompileCommand>& commands, const Toolkit& toolkit) {
    const Catalog catalog;
    const Release release = toolkit.release;
    DescribedBuilds builds({.paths = paths}, root, catalog);
    BuildFileChecks result;
    const std::vector<BuildValue> values = values_asked_of(toolkit, builds, commands);
    for (const RefusedBuildValue& refused : judge_build_values(values, release, catalog)) {
        result.checks.push_back(check_of(*refused.value, refused.finding, release, catalog));
    }
    const std::vector<DescribedBuild>& described = builds.read(release.family, release);
    std::size_t files = 0;
    for (std::size_t i = 0; i < described.size(); ++i) {
        const DescribedBuild& build = described[i];
        const std::optional<DeclaredMinimum> minimum = minimum_of(builds, release.family, i);
        if (minimum && (!result.minimum || result.minimum->release < minimum->release)) {
            result.minimum = minimum;
        }
        if (build.refusal) {
            const bool is_too_old = minimum && release < minimum->release;
            result.checks.push_back(
                {is_too_old ? "declared-minimum" : "build-files", Health::error,
                 is_too_old ? fmt::format("the build asks for {} or later", title_of(minimum->release))
                            : "the build stops here: " + build.refusal->message,
                 is_too_old ? "Use a newer toolkit." : "Use another release of the toolkit.", build.refusal->place});
        }
        if (const std::optional<BuildGap> gap = first_gap(build); gap && commands.empty()) {
            result.checks.push_back({"build-files", Health::warning, "only running the build can tell " + gap->what,
                                     "Check the build with `gpucompat scan --build auto`.",
                                     Place{gap->place.file, std::max(gap->place.line, 1U)}});
        }
        files += build.files.size();
    }
    if (result.checks.empty()) {
        result.checks.push_back(
            {"build-files", Health::ok,
             fmt::format("nothing that {} refuses was seen in the build files ({} read)", title_of(release), files)});
    }
    return result;
}

} // namespace gpucompat
