#include "build/described_builds.h"

#include "build/reading/readers.h"
#include "io/file.h"
#include "project/file_tree.h"
#include "project/ignore_rules.h"
#include "rules/build_conventions.h"
#include "rules/conventions.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// In one folder, an earlier one may lead to a later one.
constexpr std::string_view start_names[] = {"pyproject.toml", "configure.ac", "configure.in",
                                            "CMakeLists.txt", "meson.build",  "setup.py",
                                            "GNUmakefile",    "makefile",     "Makefile"};

std::ptrdiff_t rank_of_start(const fs::path& file) {
    return std::ranges::find(start_names, file.filename().native()) - std::begin(start_names);
}

bool is_preset(const fs::path& file) {
    return rank_of_start(file) == std::ssize(start_names);
}

/// It holds one release's choices, or make would pick another file.
bool is_idle_makefile(const fs::path& file) {
    return lowercase(file.filename().native()) == "makefile" &&
           std::ranges::any_of(std::array{"CMakeCache.txt", "Makefile.in", "Makefile.am", "GNUmakefile"},
                               [&](const char* name) { return is_present(file.parent_path() / name); });
}

bool compiles_for(const BuildCommand& command, Family platform) {
    return command.compiler == (platform == Family::cuda ? Compiler::nvcc : Compiler::hipcc) ||
           std::ranges::any_of(command.values, [&](const BuildValue& value) {
               return platform == Family::rocm && value.kind == ValueKind::architecture &&
                      value.name.starts_with("gfx");
           });
}

bool links_runtime(const BuildCommand& command, Family platform) {
    return std::ranges::any_of(command.values, [&](const BuildValue& value) {
        return value.kind == ValueKind::library &&
               std::ranges::count(build_conventions().runtime_libraries.at(id_of(platform)), value.name) > 0;
    });
}

/// 2 if the default target has to do with the platform, 1 if only another does, and else 0.
int gpu_rank(const std::vector<BuildCommand>& commands, Family platform) {
    int rank = 0;
    for (const BuildCommand& command : commands) {
        if (compiles_for(command, platform) || links_runtime(command, platform)) {
            rank = std::max(rank, command.is_on_request ? 1 : 2);
        }
    }
    return rank;
}

bool has_refused_value(const std::vector<BuildCommand>& commands, Release release, const Catalog& catalog) {
    return std::ranges::any_of(commands, [&](const BuildCommand& command) {
        return std::ranges::any_of(command.values, [&](const BuildValue& value) {
            const std::optional<ReleaseSet> having = releases_taking(value, catalog);
            return having && !having->contains(release) &&
                   (value.kind != ValueKind::standard || command.compiler == Compiler::nvcc);
        });
    });
}

/// If the default target compiles no GPU code and all others agree on the architectures, they are the GPU build.
void adopt_requested(reading::Outcome& outcome, Family platform) {
    std::set<std::set<std::string>> choices;
    for (const BuildCommand& command : outcome.commands) {
        if (compiles_for(command, platform) && !command.is_on_request) {
            return;
        }
        std::set<std::string> architectures;
        for (const BuildValue& value : command.values) {
            architectures.insert(value.kind == ValueKind::architecture ? value.name : "");
        }
        architectures.erase("");
        if (compiles_for(command, platform) && (!architectures.empty() || !command.sources.empty())) {
            choices.insert(std::move(architectures));
        }
    }
    const bool has_default = gpu_rank(outcome.commands, platform) == 2;
    for (BuildCommand& command : outcome.commands) {
        const bool is_compiler = compiles_for(command, platform);
        if (command.is_on_request && choices.size() < 2 && (is_compiler || (!has_default && command.sources.empty()))) {
            command.is_on_request = false;
        }
    }
}

} // namespace

DescribedBuilds::DescribedBuilds(const ScanOptions& options, const fs::path& root, const Catalog& catalog,
                                 Presets presets)
    : root_(root), catalog_(catalog), presets_(presets),
      excludes_([rules = IgnoreRules(root, options.exclude)](const fs::path& file) {
          return rules.ignores_with_parents(file.native());
      }),
      files_(std::make_unique<reading::BuildFiles>(root, options.overlay)) {
    for (const fs::path& path : options.paths.empty() ? std::vector<fs::path>{"."} : options.paths) {
        paths_.push_back(resolved(path));
    }
}

DescribedBuilds::~DescribedBuilds() = default;

bool DescribedBuilds::concerns_scan(const BuildCommand& command) const {
    return std::ranges::any_of(paths_, [&](const fs::path& path) {
        const auto is_scanned = [&](const fs::path& source) { return is_within(source, path) && !excludes_(source); };
        if (!command.sources.empty() && !command.further_sources) {
            return std::ranges::any_of(command.sources, is_scanned) ||
                   (is_within(command.folder, path) && std::ranges::none_of(command.sources, excludes_));
        }
        return is_within(command.folder, path) || is_within(path, command.folder);
    });
}

bool DescribedBuilds::is_excluded(const Place& place) const {
    return excludes_(root_ / place.file);
}

std::string DescribedBuilds::line_at(const Place& place) const {
    return files_->line_at(place);
}

std::vector<fs::path> DescribedBuilds::find_starts() const {
    const auto is_wanted = [&](std::string_view path) {
        return std::ranges::count(start_names, path.substr(path.rfind('/') + 1)) > 0 ||
               (presets_ == Presets::read &&
                (path.ends_with(".cmake") || path.ends_with(".mk") || path.ends_with(".mak") ||
                 contains(path.substr(path.rfind('/')), "/Makefile.")));
    };
    std::set<fs::path> found;
    for (const fs::path& path : paths_) {
        std::error_code ignored;
        for (const fs::path file :
             fs::is_directory(path, ignored) ? list_files(root_, {path}, is_wanted).files : std::set<std::string>()) {
            if (!is_vendored(file.lexically_relative(path))) {
                found.insert(file);
            }
        }
        for (fs::path folder = path; folder != root_ && is_within(folder, root_);) {
            folder = folder.parent_path();
            for (const std::string_view name : start_names) {
                found.insert(folder / name);
            }
        }
    }
    std::vector<fs::path> starts;
    std::ranges::copy_if(found, std::back_inserter(starts), [&](const fs::path& file) {
        return is_present(file) && !excludes_(file) && !is_idle_makefile(file);
    });
    std::ranges::stable_sort(starts, {}, [](const fs::path& file) {
        return std::tuple(is_preset(file), std::distance(file.begin(), file.end()), rank_of_start(file));
    });
    return starts;
}

reading::Outcome DescribedBuilds::evaluate(const Start& start, reading::Setup setup) {
    if (problems_.contains(display_path(start.file, root_))) {
        return {};
    }
    setup.switches = start.switches;
    setup.defaults = start.has_unknown_settings ? reading::Defaults::unknown : setup.defaults;
    reading::Evaluation evaluation(*files_, catalog_, std::move(setup));
    try {
        reading::read_build(evaluation, start.file);
    } catch (const Error& error) {
        problems_.try_emplace(display_path(start.file, root_), error.what());
        evaluation.outcome = {.files = std::move(evaluation.outcome.files)};
    }
    files_read_.insert(evaluation.outcome.files.begin(), evaluation.outcome.files.end());
    files_of_platform_.insert(evaluation.outcome.files.begin(), evaluation.outcome.files.end());
    if (evaluation.outcome.hands_settings_down) {
        handing_down_.insert(start.file.parent_path());
    }
    return std::move(evaluation.outcome);
}

reading::Outcome DescribedBuilds::choose_switch(Start& start, Family platform) {
    constexpr std::size_t most_candidates = 4;
    reading::Outcome usual = evaluate(start, {platform});
    std::vector<std::string> names;
    for (const std::string& name : usual.tested) {
        if (classify_switch(name, platform) >= SwitchName::platform && std::ranges::count(names, name) == 0 &&
            !build_fact("cmake", name, platform) && !contains(name, "__")) {
            names.push_back(name);
        }
    }
    std::ranges::stable_sort(names, std::greater(),
                             [&](const std::string& name) { return classify_switch(name, platform); });
    names.resize(std::min(names.size(), most_candidates));
    const std::pair<std::size_t, std::size_t> unchanged = {usual.tested.size(), usual.commands.size()};
    const bool takes_any_truth = start.file.filename() == "CMakeLists.txt";
    for (std::size_t i = 0; i < names.size() && gpu_rank(usual.commands, platform) < 2; ++i) {
        for (const char* const value : {"1", "yes", "ON", "true"}) {
            Start tried = {start.file, start.is_aside, start.has_unknown_settings, {{names[i], value}}};
            reading::Outcome outcome = evaluate(tried, {platform});
            const bool has_effect = std::pair(outcome.tested.size(), outcome.commands.size()) != unchanged;
            const bool is_gain = gpu_rank(outcome.commands, platform) > gpu_rank(usual.commands, platform);
            if (is_gain) {
                usual = std::move(outcome);
                start = std::move(tried);
            }
            if (is_gain || has_effect || takes_any_truth) {
                break;
            }
        }
    }
    start.depends_on_release = usual.depends_on_release;
    return usual;
}

DescribedBuild DescribedBuilds::describe(const Start& start, Family platform, reading::Outcome usual) const {
    adopt_requested(usual, platform);
    DescribedBuild build = {.commands = std::move(usual.commands), .minimums = std::move(usual.minimums)};
    build.is_for_gpu = gpu_rank(build.commands, platform) > 0;
    const Place first_line = {display_path(start.file, root_)};
    for (BuildCommand& command : build.commands) {
        command.condition = command.condition       ? command.condition
                            : command.is_on_request ? std::optional(command.place)
                            : start.is_aside        ? std::optional(first_line)
                                                    : std::nullopt;
    }
    for (BuildValue& minimum : build.minimums) {
        minimum.condition = start.is_aside ? minimum.condition.value_or(first_line) : minimum.condition;
    }
    for (const auto& [name, value] : start.switches) {
        build.switch_on = name + '=' + value;
    }
    return build;
}

void DescribedBuilds::explore(Family platform) {
    std::vector<Start>& starts = starts_[platform];
    std::vector<DescribedBuild>& builds = builds_[{platform, std::nullopt}];
    std::vector<fs::path> gpu_folders;
    files_of_platform_.clear();
    for (const fs::path& file : find_starts()) {
        if (files_of_platform_.contains(resolved(file))) {
            continue;
        }
        const auto is_above = [&](const fs::path& folder) {
            return is_within(file, folder) && folder != file.parent_path();
        };
        Start& start = starts.emplace_back(Start{file, is_preset(file) || std::ranges::any_of(gpu_folders, is_above),
                                                 std::ranges::any_of(handing_down_, is_above)});
        reading::Outcome usual = choose_switch(start, platform);
        reading::Outcome open = evaluate(start, {platform, std::nullopt, reading::Defaults::open});
        builds.push_back(describe(start, platform, std::move(usual)));
        builds.back().with_options = std::move(open.commands);
        start.options_depend_on_release = open.depends_on_release;
        if (builds.back().is_for_gpu) {
            gpu_folders.push_back(file.parent_path());
        }
    }
}

const std::vector<DescribedBuild>& DescribedBuilds::read(Family platform, std::optional<Release> release) {
    if (!starts_.contains(platform)) {
        explore(platform);
    }
    std::vector<Start>& starts = starts_.at(platform);
    const std::vector<DescribedBuild>& general = builds_.at({platform, std::nullopt});
    if (std::ranges::none_of(
            starts, [](const Start& start) { return start.depends_on_release || start.options_depend_on_release; })) {
        return general;
    }
    const auto [slot, is_new] = builds_.try_emplace({platform, release});
    for (std::size_t i = 0; is_new && i < starts.size(); ++i) {
        DescribedBuild build = starts[i].depends_on_release
                                   ? describe(starts[i], platform, evaluate(starts[i], {platform, release}))
                                   : general[i];
        // The reading for any release has all the values that this one can have.
        const bool may_warn =
            starts[i].options_depend_on_release && has_refused_value(general[i].with_options, *release, catalog_);
        build.with_options = may_warn ? evaluate(starts[i], {platform, release, reading::Defaults::open}).commands
                                      : general[i].with_options;
        slot->second.push_back(std::move(build));
    }
    return slot->second;
}

} // namespace gpucompat
