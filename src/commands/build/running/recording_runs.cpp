#include "commands/build/running/recording_runs.h"

#include "base/syntax/text.h"
#include "commands/build/running/recording_log.h"
#include "commands/build/running/stand_in_watch.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <fstream>
#include <utility>

namespace gpucompat {
namespace {

constexpr int max_reruns = 6;
constexpr std::chrono::seconds progress_interval{10};

ScratchPaths scratch_paths_in(const fs::path& scratch, const fs::path& root,
                              const std::multimap<Family, fs::path>& toolkits) {
    ScratchPaths paths(fs::canonical(scratch), root);
    for (const auto& [platform, toolkit] : toolkits) {
        // /usr and a conda prefix hold much else.
        if (contains(toolkit.filename().native(), id_of(platform)) && !is_present(toolkit / "bin/python") &&
            !is_within(root, toolkit)) {
            paths.redirect(toolkit, paths.toolkit(platform));
        }
    }
    for (const Family platform : {Family::cuda, Family::rocm}) {
        for (const fs::path& usual : usual_toolkit_roots(platform)) {
            if (!is_within(root, usual)) {
                paths.redirect(usual, paths.toolkit(platform));
            }
        }
    }
    return paths;
}

/// What the log's end blames, of the values that the release refuses.
std::vector<RefusedUse> suspects_in(const Recording& failed, const StandInOrder& order, const Catalog& catalog) {
    std::vector<RefusedUse> suspects = failed.last_denied;
    const std::string tail = end_of_log(failed.log, 60);
    for (const std::string& name : libraries_lacking(order.release, catalog)) {
        const Refusal refusal = {ValueKind::library, name};
        if (!order.tolerated.contains(refusal) && contains(tail, name)) {
            suspects.push_back({refusal});
        }
    }
    return suspects;
}

/// Worked out apart from the run, which may serve several releases.
std::vector<RefusedUse> refused_uses(const Recording& recording, Release release, const Catalog& catalog) {
    std::vector<RefusedUse> uses;
    for (const RecordedCommand& command : recording.compiled.commands) {
        for (const Refusal& refusal : refusals_in(command.compiler, command.flags.values, release, catalog)) {
            if (refusal.kind != ValueKind::library && !is_left_blank({refusal.kind, refusal.value})) {
                uses.push_back({refusal, command.file, command.flags.architectures});
            }
        }
    }
    const Compiler linker = release.family == Family::cuda ? Compiler::nvcc : Compiler::hipcc;
    for (const Refusal& refusal : refusals_in(linker, recording.link_values, release, catalog)) {
        if (refusal.kind != ValueKind::library && std::ranges::count(uses, refusal, &RefusedUse::refusal) == 0 &&
            !is_left_blank({refusal.kind, refusal.value})) {
            uses.push_back({refusal});
        }
    }
    for (const std::string& name : libraries_lacking(release, catalog)) {
        if (recording.libraries.contains(name)) {
            uses.push_back({{ValueKind::library, name}, recording.libraries.at(name)});
        }
    }
    return uses;
}

/// Make goes on after a line of a recipe that starts with a minus, and its shell after a semicolon.
bool may_ignore_failures(const fs::path& script) {
    std::ifstream file(script.extension() == ".txt" || script.extension() == ".py" ? fs::path() : script);
    for (std::string line; std::getline(file, line);) {
        const std::size_t start = line.find_first_not_of("\t@+ ");
        const bool has_minus = line.starts_with('\t') && start != std::string::npos && line[start] == '-';
        if (line.starts_with(".IGNORE") || (line.starts_with('\t') && contains(line, ";")) ||
            (has_minus && !contains(line, "-rm ") && !contains(line, "-$(RM)"))) {
            return true;
        }
    }
    return false;
}

} // namespace

fs::path starting_folder(const fs::path& root) {
    return is_within(resolved("."), root) ? resolved(".") : root;
}

BuildRuns::BuildRuns(const ScanOptions& options, const fs::path& root, const Catalog& catalog,
                     const std::multimap<Family, fs::path>& toolkits)
    : options_(options), catalog_(catalog), paths_(scratch_paths_in(scratch_.path(), root, toolkits)),
      host_(paths_, options.build_confinement), copy_(paths_, options.overlay), placeholders_(host_, paths_) {}

void BuildRuns::tell(const std::string& line) const {
    if (options_.on_notice) {
        options_.on_notice(line);
    }
}

bool BuildRuns::can_share(const BlindRun& earlier, const StandIn& stand_in) const {
    std::set<fs::path> differing_paths;
    std::ranges::set_symmetric_difference(earlier.paths, paths_in(stand_in),
                                          std::inserter(differing_paths, differing_paths.end()));
    std::set<std::string> differing;
    for (const fs::path& path : differing_paths) {
        if (!differing_paths.contains(path.parent_path())) {
            differing.insert(path.filename());
        }
    }
    // A build can test for a file without opening it, but not without naming it.
    const auto names_one = [&differing](std::string_view text) {
        return std::ranges::any_of(differing, [text](const std::string& file) {
            return contains(text, library_name(file).empty() ? file : library_name(file));
        });
    };
    return earlier.platform == stand_in.order.release.family && !names_one(earlier.command) &&
           std::ranges::none_of(earlier.recording.scripts, [&](const fs::path& script) {
               return options_.overlay.contains(script) ? names_one(options_.overlay.at(script))
                                                        : names_one(read_file(script));
           });
}

Recording BuildRuns::run(const std::string& command, Release target, const StandInOrder& order,
                         const CheckSource& check) {
    const StandIn stand_in(paths_.toolkit(order.release.family), order, catalog_,
                           [this](const CompilerTool& tool) { return host_.script_for(tool); });
    const bool is_first = order.tolerated.empty() && !order.is_strict;
    for (const BlindRun& earlier : blind_runs_) {
        if (is_first && earlier.command == command && can_share(earlier, stand_in)) {
            tell(fmt::format("the build cannot tell {} from {}, so that run serves", title_of(target),
                             title_of(earlier.target)));
            return earlier.recording;
        }
    }
    tell(fmt::format("running the build for {}{}", title_of(target),
                     is_first ? "" : " again, to see what comes of a value that it refuses"));
    if (std::exchange(is_used_, true)) {
        copy_.restore();
    }
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + options_.build_time_limit;
    Clock::time_point last_told = Clock::now();
    Recorder recorder(paths_, copy_, host_, stand_in, placeholders_, check, deadline);
    const StandInWatch watch(stand_in);
    const SessionResult result = run_session(
        host_.sandbox(),
        {.command = paths_.inward(command),
         .directory = paths_.copy / starting_folder(paths_.root).lexically_relative(paths_.root),
         .environment = host_.environment(stand_in),
         .channel = paths_.channel,
         .deadline = deadline,
         .answer = [&](std::size_t tool, const Caller& caller) {
             if (Clock::now() - last_told > progress_interval) {
                 last_told = Clock::now();
                 tell(fmt::format("{}: {} compile commands so far", title_of(target), recorder.compile_count()));
             }
             return recorder.answer(tool, caller);
         }});
    const bool is_blind = !recorder.was_asked() && !watch.has_seen_reading();
    std::vector<fs::path> scripts = copy_.scripts_read();
    Recording recording = recorder.finish(result);
    recording.scripts = std::move(scripts);
    recording.is_blind = is_blind;
    for (const RecordedCommand& compile : recording.compiled.commands) {
        if (std::ranges::any_of(compile.flags.values, is_left_blank)) {
            recording.gaps.insert("it leaves the architecture for you to set; give that command to --build");
        }
    }
    if (!recording.has_passed() && !copy_.left_out().empty()) {
        recording.gaps.insert(fmt::format("its copy of the project lacked {} large file(s), such as {}",
                                          copy_.left_out().size(), display_path(copy_.left_out()[0], paths_.root)));
    }
    if (is_blind && is_first) {
        blind_runs_.push_back({command, target, order.release.family, paths_in(stand_in), recording});
    }
    return recording;
}

Recording BuildRuns::record(const std::string& command, Release target, StandInOrder order, const CheckSource& check) {
    const Recording first = run(command, target, order, check);
    Recording last = first;
    std::vector<RefusedUse> causes;
    for (int round = 0; round < max_reruns && last.status != 0; ++round) {
        const std::vector<RefusedUse> suspects = suspects_in(last, order, catalog_);
        if (suspects.empty()) {
            break;
        }
        for (const RefusedUse& suspect : suspects) {
            order.tolerated.insert(suspect.refusal);
            causes.push_back(suspect);
        }
        last = run(command, target, order, check);
    }
    // Only a build that passes with them allowed, or comes to another hurdle, proves that they were the cause.
    if (!last.has_passed() && (!lack_in_log(last) || lack_in_log(last) == lack_in_log(first))) {
        last = first;
        causes.clear();
    }
    last.refused = refused_uses(last, order.release, catalog_);
    if (first.has_passed() && !last.refused.empty() && std::ranges::any_of(last.scripts, may_ignore_failures)) {
        order.is_strict = true;
        if (Recording strict = run(command, target, order, check); strict.has_passed()) {
            strict.refused = refused_uses(strict, order.release, catalog_);
            return strict;
        }
    }
    for (RefusedUse& cause : causes) {
        if (std::ranges::count(last.refused, cause.refusal, &RefusedUse::refusal) == 0) {
            last.refused.push_back(std::move(cause));
        }
    }
    return last;
}

} // namespace gpucompat
