#include "commands/build/described_builds.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/build/reading/readers.h"
#include "commands/project/file_tree.h"
#include "commands/project/pyproject.h"
#include "knowledge/rules/build_conventions.h"
#include "knowledge/rules/conventions.h"
#include "machine/sdk/folders.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// In one folder, an earlier one may lead to a later one. Those after the Makefiles are not read.
constexpr std::string_view start_names[] = {"pyproject.toml", "CMakeLists.txt", "setup.py",       "GNUmakefile",
                                            "makefile",       "Makefile",       "pyproject.toml", "meson.build",
                                            "configure.ac",   "configure.in",   "configure",      "SConstruct",
                                            "MODULE.bazel",   "WORKSPACE",      "xmake.lua"};

std::ptrdiff_t rank_of_start(const fs::path& file) {
    return std::ranges::find(start_names, file.filename().native()) - std::begin(start_names);
}

/// It holds one release's choices, or make would pick another file.
bool is_idle_makefile(const fs::path& file) {
    return lowercase(file.filename().native()) == "makefile" &&
           std::ranges::any_of(std::array{"CMakeCache.txt", "Makefile.in", "Makefile.am", "GNUmakefile"},
                               [&](const char* name) { return is_present(file.parent_path() / name); });
}

/// Whether it gives CMake settings, so that a plain run of CMake is not the project's build.
bool configures_cmake(const DescribedBuild& build, reading::BuildFiles& files, Family platform) {
    const auto is_for_cmake = [&](const std::string& setting) {
        return is_listed("cmake_in_pyproject", setting, platform);
    };
    return std::ranges::any_of(build.files, [&](const fs::path& file) {
        const std::string text = plain(*files.text_of(file));
        return file.extension() == ".py" ? contains(text, "-DCMAKE_CUDA_") || contains(text, "-DCMAKE_HIP_")
               : file.extension() == ".toml"
                   ? std::ranges::any_of(toml_settings(text, display_path(file, files.root())), is_for_cmake)
                   : contains(lowercase(text), "cmake") && contains(replaced(text, " -DCMAKE_BUILD_TYPE", ""), " -D");
    });
}

/// How much a build compiles. One without its switch may name the toolkit's folders all the same.
struct GpuExtent {
    bool has_device_code = false;
    bool is_for_gpu = false;
    std::size_t flags = 0;

    friend std::strong_ordering operator<=>(const GpuExtent&, const GpuExtent&) = default;
};

GpuExtent extent_of(const DescribedBuild& build, Family platform) {
    GpuExtent extent = {.is_for_gpu = build.is_for_gpu};
    for (const BuildCommand& command : build.commands) {
        for (const BuildSource& source : command.sources) {
            extent.has_device_code |= source.language == (platform == Family::cuda ? Language::cuda : Language::hip);
            extent.flags += 1 + command.flags.arguments.size();
        }
    }
    return extent;
}

void read_start(reading::Evaluation& evaluation, const fs::path& file, const std::optional<reading::Switch>& given) {
    const bool is_goal = given && given->name.empty();
    const reading::Settings settings =
        given && !is_goal ? reading::Settings{{given->name, reading::literal(given->value)}} : reading::Settings();
    if (file.filename() == "CMakeLists.txt") {
        read_cmake(evaluation, file, settings);
    } else if (file.filename() == "setup.py") {
        read_setup_py(evaluation, file, settings);
    } else if (file.native().ends_with("akefile")) {
        read_makefile(evaluation, file,
                      {{}, settings, reading::pieces_of(reading::literal(is_goal ? given->value : ""), " ")});
    } else if (file.extension() != ".toml" || (evaluation.in_file(file, [](const reading::Text&) {
               }) && configures_cmake(evaluation.build, evaluation.files, evaluation.platform))) {
        evaluation.build.gaps.push_back({{display_path(file, evaluation.files.root()), 0}, "what this file builds"});
    }
    evaluation.finish();
}

} // namespace

std::optional<BuildGap> first_gap(const DescribedBuild& build) {
    const auto command =
        std::ranges::find_if(build.commands, [](const BuildCommand& each) { return each.unknown_flags.has_value(); });
    return !build.gaps.empty()               ? std::optional(build.gaps[0])
           : command != build.commands.end() ? std::optional(gap_of(*command))
                                             : std::nullopt;
}

BuildGap gap_of(const BuildCommand& command) {
    return {*command.unknown_flags, "what this gives the compiler"};
}

bool is_for_platform(const BuildCommand& command, Family platform) {
    const auto is_runtime = [&](const BuildValue& value) {
        return value.kind == ValueKind::library ? is_listed("runtime_libraries", value.name, platform)
                                                : platform == Family::rocm && value.name.starts_with("gfx");
    };
    return command.compiler == (platform == Family::cuda ? Compiler::nvcc : Compiler::hipcc) ||
           std::ranges::any_of(command.values, is_runtime) ||
           std::ranges::count(command.sources, platform == Family::cuda ? Language::cuda : Language::hip,
                              &BuildSource::language) > 0 ||
           std::ranges::any_of(command.flags.toolkits, [&](const fs::path& root) {
               return command.flags.toolkit_subdirectories.empty() &&
                      contains(lowercase(root.native()), id_of(platform));
           });
}

DescribedBuilds::DescribedBuilds(const ScanOptions& options, const fs::path& root, const Catalog& catalog)
    : root_(root), catalog_(catalog), excluded_(root, options.exclude), files_(root, options.overlay) {
    for (const fs::path& path : options.paths.empty() ? std::vector<fs::path>{"."} : options.paths) {
        paths_.push_back(resolved(path));
    }
}

bool DescribedBuilds::concerns_scan(const fs::path& path) const {
    return !is_excluded(path) && std::ranges::any_of(paths_, [&](const fs::path& each) {
        return is_within(path, each) || is_within(each, path);
    });
}

std::vector<fs::path> DescribedBuilds::find_starts() const {
    const auto is_wanted = [](std::string_view path) {
        return std::ranges::count(start_names, path.substr(path.rfind('/') + 1)) > 0;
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
        std::error_code ignored;
        return fs::is_regular_file(file, ignored) && !is_excluded(file) && !is_idle_makefile(file);
    });
    std::ranges::stable_sort(starts, {}, [](const fs::path& file) {
        return std::tuple(std::distance(file.begin(), file.end()), file.parent_path(), rank_of_start(file));
    });
    return starts;
}

DescribedBuild DescribedBuilds::evaluate(const Start& start, Release release, std::set<reading::Switch>* switches) {
    reading::Evaluation evaluation(files_, catalog_, release);
    DescribedBuild& build = evaluation.build;
    try {
        read_start(evaluation, start.file, start.given);
    } catch (const Error& error) {
        build = {.gaps = {{{display_path(start.file, root_), 0}, std::string("what it does, since ") + error.what()}},
                 .files = std::move(build.files)};
    }
    build.file = start.file;
    build.switch_on =
        !start.given ? "" : start.given->name + (start.given->name.empty() ? "" : "=") + start.given->value;
    for (BuildCommand& command : build.commands) {
        build.is_for_gpu |= is_for_platform(command, release.family);
        command.unknown_flags = start.handed_down ? start.handed_down : command.unknown_flags;
        for (BuildValue& value : command.values) {
            value.condition = value.condition ? value.condition : start.handed_down;
        }
    }
    if (build.refusal && (start.stops_everywhere || start.handed_down)) {
        build.gaps.insert(build.gaps.begin(), {build.refusal->place, "which settings let the build go on"});
        build.refusal.reset();
    }
    if (switches != nullptr) {
        *switches = std::move(evaluation.possible_switches);
    }
    return std::move(build);
}

DescribedBuild DescribedBuilds::choose_switch(Start& start, Release release) {
    constexpr std::size_t most_candidates = 8;
    const Family platform = release.family;
    std::set<reading::Switch> possible;
    DescribedBuild build = evaluate(start, release, &possible);
    std::vector<reading::Switch> candidates(possible.begin(), possible.end());
    std::erase_if(candidates, [&](const reading::Switch& each) {
        return contains(each.name, "__") || each.name.starts_with('<') || each.name.starts_with("CMAKE_") ||
               each.name.ends_with("_FOUND");
    });
    std::ranges::stable_sort(candidates, std::greater(), [&](const reading::Switch& each) {
        return std::max(classify_switch(each.name, platform), classify_switch(each.value, platform));
    });
    candidates.resize(std::min(candidates.size(), most_candidates));
    for (std::size_t i = 0; i < candidates.size() && !extent_of(build, platform).has_device_code; ++i) {
        DescribedBuild tried = evaluate({start.file, candidates[i], start.handed_down}, release);
        if (tried.is_for_gpu && extent_of(tried, platform) > extent_of(build, platform) &&
            (!start.given || extent_of(tried, platform).has_device_code)) {
            build = std::move(tried);
            start.given = candidates[i];
        }
    }
    if (build.refusal && build.is_for_gpu) {
        start.stops_everywhere =
            !build.depends_on_release || std::ranges::all_of(catalog_.releases(platform), [&](Release other) {
                return evaluate(start, other).refusal.has_value();
            });
        build = evaluate(start, release);
    }
    return build;
}

void DescribedBuilds::explore(Family platform) {
    const Release newest = *catalog_.releases(platform).rbegin();
    std::vector<Start>& starts = starts_[platform];
    Builds& builds = builds_[newest];
    std::set<fs::path> read;
    for (const fs::path& file : find_starts()) {
        const auto above = std::ranges::find_if(builds, [&](const DescribedBuild& build) {
            return is_within(file, build.file.parent_path()) && build.file.parent_path() != file.parent_path();
        });
        // A build in a subfolder is no part of the project's, unless that may lead there unseen.
        if (read.contains(resolved(file)) ||
            (above != builds.end() && (above->gaps.empty() || rank_of_start(file) > rank_of_start("Makefile")))) {
            continue;
        }
        Start start = {file, std::nullopt, above != builds.end() ? std::optional(above->gaps[0].place) : std::nullopt};
        DescribedBuild build = choose_switch(start, newest);
        read.insert(build.files.begin(), build.files.end());
        // Of several ways to build one folder, one that is known speaks for those that are not.
        const bool is_spoken_for =
            first_gap(build) && std::ranges::any_of(builds, [&](const DescribedBuild& other) {
                return other.file.parent_path() == file.parent_path() && other.is_for_gpu &&
                       (other.file.filename() != "CMakeLists.txt" ||
                        (file.extension() != ".toml" && !configures_cmake(build, files_, platform))) &&
                       (!first_gap(other) || !build.is_for_gpu);
            });
        if (!is_spoken_for && (build.is_for_gpu || (first_gap(build) && !build.refusal))) {
            starts.push_back(std::move(start));
            builds.push_back(std::move(build));
        }
    }
}

const std::vector<DescribedBuild>& DescribedBuilds::read(Family platform, std::optional<Release> release) {
    if (!starts_.contains(platform)) {
        explore(platform);
    }
    const Builds& newest = builds_.at(*catalog_.releases(platform).rbegin());
    if (!release || std::ranges::none_of(newest, &DescribedBuild::depends_on_release)) {
        return newest;
    }
    const auto [slot, is_new] = builds_.try_emplace(*release);
    for (std::size_t i = 0; is_new && i < newest.size(); ++i) {
        slot->second.push_back(newest[i].depends_on_release ? evaluate(starts_.at(platform)[i], *release) : newest[i]);
    }
    return slot->second;
}

std::vector<const BuildCommand*> DescribedBuilds::commands_for(const fs::path& file, Release release) {
    const Builds& builds = read(release.family, release);
    const auto [index, is_new] = by_source_.try_emplace(&builds);
    for (const DescribedBuild& build : is_new ? std::span(builds) : std::span<const DescribedBuild>()) {
        for (const BuildCommand& command : build.commands) {
            for (const BuildSource& source : command.sources) {
                index->second.emplace(source.file, &command);
            }
        }
    }
    std::vector<const BuildCommand*> commands;
    for (auto [entry, end] = index->second.equal_range(file); entry != end; ++entry) {
        commands.push_back(entry->second);
    }
    return commands;
}

} // namespace gpucompat
