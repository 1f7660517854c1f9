// Fixes generated programs, and holds what they print afterwards against what they printed before.
// docs/fix.md says how to run more of them.
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "differential/runnable.h"
#include "gpucompat/fix.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

namespace gpucompat::test::runnable {
namespace {

constexpr const char* old_toolkit = "cuda-12.4";
constexpr const char* new_toolkit = "cuda-13.0";
constexpr const char* port_toolkit = "rocm-6.4";

/// Builds with gcc and a toolkit's real headers, and links the stand-in runtime.
class Runner {
public:
    Runner() {
        for (const std::string toolkit : {old_toolkit, new_toolkit, port_toolkit}) {
            const ProcessResult result =
                run_process({"gcc", "-c", "-w", toolkit == port_toolkit ? "-DUSE_HIP" : "-UUSE_HIP",
                             "-D__HIP_PLATFORM_AMD__", "-isystem", sdk(toolkit) / "include",
                             source_directory() / "tests/differential/stand_in_runtime.c", "-o", toolkit + ".o"},
                            objects_.path());
            REQUIRE(result.err.empty());
        }
    }

    /// What the program prints, or "error" and why it does not build.
    std::string output(const std::filesystem::path& folder, const Build& build, const std::string& cuda) const {
        std::vector<std::string> words = command_for(build, build.sources);
        if (build.needs != Build::Needs::nothing) {
            const std::string toolkit = build.needs == Build::Needs::rocm ? port_toolkit : cuda;
            words.insert(words.end(), {"-isystem", sdk(toolkit) / "include", objects_.path() / (toolkit + ".o")});
        }
        words.insert(words.end(), {"-o", objects_.path() / "program"});
        if (const ProcessResult built = run_process(words, folder); built.status != 0) {
            return "error\n" + built.err;
        }
        const ProcessResult ran = run_process({"timeout", "20", objects_.path() / "program"}, folder);
        return fmt::format("{}status {}\n", ran.out, ran.status);
    }

    static std::vector<std::string> command_for(const Build& build, const std::vector<std::string>& sources) {
        std::vector<std::string> words = {sources.front().ends_with(".c") ? "gcc" : "g++"};
        words.insert(words.end(), build.flags.begin(), build.flags.end());
        words.insert(words.end(), sources.begin(), sources.end());
        return words;
    }

private:
    Tree objects_;
};

/// Some projects as the folders of one tree, which is fixed twice: safely, and then with the unsafe rewrites too.
class Trial {
public:
    Trial(const Runner& runner, unsigned first, unsigned last, std::map<std::string, std::size_t>& counts)
        : runner_(runner), counts_(counts) {
        Json database = Json::array();
        for (unsigned seed = first; seed <= last; ++seed) {
            Entry& entry = entries_.emplace_back(Entry{fmt::format("seed{}/", seed), project_for(seed)});
            for (const auto& [name, text] : entry.project.files) {
                tree_.write(entry.folder + name, text);
            }
            for (const std::string& source : entry.project.builds.front().sources) {
                database.push_back({{"directory", tree_.path() / entry.folder},
                                    {"file", source},
                                    {"arguments", Runner::command_for(entry.project.builds.front(), {source})}});
            }
            for (const Build& build : entry.project.builds) {
                entry.outputs.push_back(runner.output(tree_.path() / entry.folder, build, old_toolkit));
                if (entry.outputs.back().starts_with("error")) {
                    fault(entry, "the generator's own program gives an " + entry.outputs.back());
                }
            }
        }
        tree_.write("compile_commands.json", database.dump());
    }

    void fix_and_compare(Safety allowed) {
        const ScanOptions options = options_for(tree_, {old_toolkit, new_toolkit});
        Report report = scan(options);
        mark_fixes(report, options);
        const FixPlan plan = plan_fixes(report, options, {.allowed = allowed});
        write_fixes(plan);
        for (const Entry& entry : entries_) {
            const auto is_here = [&](const Finding& finding) {
                return finding.severity == Severity::error && finding.place.file.starts_with(entry.folder);
            };
            bool is_left = false;
            for (const auto& [finding, reason] : plan.withheld) {
                is_left = is_left || is_here(finding);
                if (is_here(finding) && finding.fix && *finding.fix <= allowed) {
                    fault(entry, "the scan promised a fix, but " + reason);
                }
            }
            if (allowed == Safety::safe && std::ranges::none_of(report.findings, is_here)) {
                fault(entry, "the scan found no error");
            }
            if (std::ranges::any_of(plan.files,
                                    [&](const ChangedFile& each) { return each.file.starts_with(entry.folder); })) {
                compare(entry, allowed, is_left);
            }
            if (is_left ? allowed == Safety::unsafe : std::ranges::any_of(report.findings, is_here)) {
                ++counts_[is_left ? "left" : allowed == Safety::safe ? "fixed safely" : "fixed unsafely"];
            }
        }
    }

private:
    struct Entry {
        std::string folder;
        Project project;
        std::vector<std::string> outputs = {}; ///< Of each build, before any fix.
    };

    /// An unsafe patch may print something else, but it must build.
    void compare(const Entry& entry, Safety allowed, bool is_left) {
        for (std::size_t i = 0; i < entry.project.builds.size(); ++i) {
            const Build& build = entry.project.builds[i];
            for (const std::string toolkit : {old_toolkit, new_toolkit}) {
                if (toolkit == new_toolkit && (is_left || build.needs != Build::Needs::cuda)) {
                    continue;
                }
                const std::string output = runner_.output(tree_.path() / entry.folder, build, toolkit);
                ++counts_["runs"];
                if (allowed == Safety::safe ? output != entry.outputs[i] : output.starts_with("error")) {
                    fault(entry, fmt::format("after {} fix, build {} on {} gives\n{}and before it gave\n{}",
                                             allowed == Safety::safe ? "a safe" : "an unsafe", i, toolkit, output,
                                             entry.outputs[i]));
                    return;
                }
            }
        }
    }

    void fault(const Entry& entry, const std::string& what) {
        Project now = entry.project;
        for (auto& [name, text] : now.files) {
            text = tree_.read(entry.folder + name);
        }
        std::cout << "FAULT in " << entry.folder << ' ' << what << '\n' << now.text() << '\n';
        ++counts_["faults"];
    }

    const Runner& runner_;
    std::map<std::string, std::size_t>& counts_;
    Tree tree_;
    std::vector<Entry> entries_;
};

} // namespace

TEST_CASE("generated programs print after a safe fix what they printed before") {
    if (!have(sdk(old_toolkit)) || !have(sdk(new_toolkit)) || !have(sdk(port_toolkit))) {
        return;
    }
    const char* const chosen = std::getenv("GPUCOMPAT_TEST_FIX_SEEDS");
    const std::string seeds = chosen != nullptr ? chosen : "1-24";
    const unsigned last = static_cast<unsigned>(std::stoul(seeds.substr(seeds.find('-') + 1)));
    constexpr unsigned trial_size = 24;
    const Runner runner;
    std::map<std::string, std::size_t> counts;
    for (unsigned first = static_cast<unsigned>(std::stoul(seeds)); first <= last; first += trial_size) {
        Trial trial(runner, first, std::min(last, first + trial_size - 1), counts);
        trial.fix_and_compare(Safety::safe);
        trial.fix_and_compare(Safety::unsafe);
        std::cout << "up to seed " << std::min(last, first + trial_size - 1) << ": " << Json(counts).dump() << '\n'
                  << std::flush;
    }
    CHECK(counts["faults"] == 0);
    CHECK(counts["fixed safely"] > counts["left"]);
}

} // namespace gpucompat::test::runnable
