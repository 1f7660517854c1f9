#include "commands/build/running/chosen_builds.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "commands/build/running/recording_log.h"
#include "knowledge/rules/conventions.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

using SourceSet = std::set<fs::path>;

constexpr std::size_t most_folders_aside = 4;

/// How well a command did, worst first.
enum class Trial { no_gpu_code, failed, lacks_dependency, host_code, device_code, whole };

class BuildChooser {
public:
    BuildChooser(const FoundBuilds& found, const BuildSearch& search)
        : found_(found), search_(search), platform_(platform_of(search.targets.front().family)),
          folders_(found.folders(platform_)) {}

    std::vector<RecordedBuild> choose() const {
        SourceSet all;
        for (const auto& [source, language] : search_.sources) {
            all.insert(source);
        }
        SourceSet rest = all;
        std::vector<RecordedBuild> builds = choose_below({}, rest);
        // A build can also stand beside the sources, or make its own.
        std::size_t tried = 0;
        for (const fs::path& folder : builds.empty() ? folders_ : std::set<fs::path>()) {
            if (!is_vendored(folder.lexically_relative(search_.root)) && tried++ < most_folders_aside) {
                if (auto [build, trial] = best_in(folder, all); trial >= Trial::lacks_dependency) {
                    return {std::move(build)};
                }
            }
        }
        return builds.empty() ? std::vector{RecordedBuild{.reach = RecordedBuild::Reach::nothing, .sources = all}}
                              : builds;
    }

private:
    /// Takes from `sources` those that have a build under `above`.
    std::vector<RecordedBuild> choose_below(const fs::path& above, SourceSet& sources) const {
        std::vector<RecordedBuild> builds;
        for (const fs::path& folder : folders_) {
            SourceSet own;
            std::ranges::copy_if(sources, std::inserter(own, own.end()),
                                 [&folder](const fs::path& source) { return is_within(source, folder); });
            if (own.empty() || is_within(above, folder) || is_vendored(folder.lexically_relative(search_.root))) {
                continue;
            }
            std::erase_if(sources, [&own](const fs::path& source) { return own.contains(source); });
            auto [build, trial] = best_in(folder, own);
            std::vector<RecordedBuild> inner =
                trial <= Trial::failed ? choose_below(folder, own) : std::vector<RecordedBuild>();
            if (std::ranges::all_of(
                    inner, [](const RecordedBuild& each) { return each.reach == RecordedBuild::Reach::nothing; })) {
                builds.push_back(std::move(build));
                continue;
            }
            std::ranges::move(inner, std::back_inserter(builds));
            if (trial == Trial::failed && !own.empty()) {
                build.sources = own;
                builds.push_back(std::move(build));
            }
        }
        return builds;
    }

    std::pair<RecordedBuild, Trial> best_in(const fs::path& folder, const SourceSet& sources) const {
        RecordedBuild best = {.reach = RecordedBuild::Reach::nothing, .sources = sources};
        Trial best_trial = Trial::no_gpu_code;
        std::multiset<std::pair<fs::path, std::string>> lacks;
        std::set<fs::path> hopeless;
        for (const FoundCommand& command : found_.commands_in(folder, platform_)) {
            if (hopeless.contains(command.file) || (command.is_last_resort && best_trial > Trial::failed)) {
                continue;
            }
            const std::string text =
                folder == search_.start
                    ? command.text
                    : fmt::format("cd {} && {}", shell_word(("." / folder.lexically_relative(search_.start)).native()),
                                  command.text);
            const Recording& first = search_.record(text, search_.targets.front());
            Trial trial = trial_of(first, command, sources);
            // A build file may refuse just that release.
            if (trial == Trial::failed && stop_in_log(first)) {
                trial = std::max(trial, trial_of(search_.record(text, search_.targets.back()), command, sources));
            }
            if (trial > best_trial || best.command.empty()) {
                best_trial = trial;
                best.command = text;
                best.file = command.file;
                best.reach = trial == Trial::whole       ? RecordedBuild::Reach::whole
                             : trial >= Trial::host_code ? RecordedBuild::Reach::part
                                                         : RecordedBuild::Reach::nothing;
            }
            if (trial >= Trial::device_code || first.timed_out) {
                break;
            }
            // No switch will cure what two commands lacked.
            if (const std::optional<std::string> lack = lack_in_log(first);
                lack && lacks.count(*lacks.emplace(command.file, *lack)) > 1) {
                hopeless.insert(command.file);
            }
        }
        return {best, best_trial};
    }

    Trial trial_of(const Recording& recording, const FoundCommand& command, const SourceSet& sources) const {
        std::optional<Language> highest;
        for (const RecordedCommand& compile : recording.compiled.commands) {
            if (std::ranges::any_of(search_.scanned,
                                    [&](const fs::path& path) { return is_within(compile.file, path); })) {
                highest = std::max(highest.value_or(Language::c), compile.language);
            }
        }
        if (highest >= Language::cuda) {
            return recording.has_passed() ? Trial::whole : Trial::device_code;
        }
        if (highest && recording.uses_toolkit && !command.leaves_switch_off) {
            const bool has_device_code = std::ranges::any_of(sources, [this](const fs::path& source) {
                return search_.sources.at(source) == (platform_ == Family::cuda ? Language::cuda : Language::hip);
            });
            return recording.has_passed() && !has_device_code ? Trial::whole : Trial::host_code;
        }
        return recording.has_passed()   ? Trial::no_gpu_code
               : lack_in_log(recording) ? Trial::lacks_dependency
                                        : Trial::failed;
    }

    const FoundBuilds& found_;
    const BuildSearch& search_;
    const Family platform_;
    const std::set<fs::path> folders_;
};

} // namespace

std::vector<RecordedBuild> choose_builds(const FoundBuilds& found, const BuildSearch& search) {
    return BuildChooser(found, search).choose();
}

} // namespace gpucompat
