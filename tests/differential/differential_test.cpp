// Holds the verdicts on generated programs against gcc and the real nvcc, with each shortcut and without.
// docs/prediction.md says how to run more of them.
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "differential/program.h"
#include "machine/sdk/toolkit.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <iostream>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

constexpr const char* base_toolkit = "cuda-12.4";

/// It would compile if that library were installed.
constexpr const char* absent_library =
    "#include <absent/library.h>\nint with_library(Absent a) { return absent(a); }\n";

bool needs_no_flags(const Program& program) {
    return program.all_flags("").empty();
}

/// Past a missing header, no tool can know that a name is declared nowhere.
bool suits_mode(const Program& program, const std::string& mode) {
    return (mode != "bare" && mode != "lacking") ||
           (needs_no_flags(program) && (mode == "bare" || !contains(program.text(), "not_declared")));
}

std::string setting(const char* variable, const char* usual) {
    const char* const value = std::getenv(variable);
    return value != nullptr ? value : usual;
}

/// Programs laid out as one project, a folder each, with what the compilers say of them.
class Batch {
public:
    explicit Batch(ReleaseSet releases) : releases_(std::move(releases)) {}

    /// One that builds nowhere asks nothing about releases, and is left out.
    void add(const Program& program) {
        const std::string folder = fmt::format("p{}", programs.size());
        for (const auto& [name, text] : program.files()) {
            (name.starts_with("library/") ? outside_ : tree_).write(folder + '/' + name, text);
        }
        const std::vector<std::string> words = command(program, folder);
        ReleaseSet broken;
        std::ranges::copy_if(releases_, std::inserter(broken, broken.end()),
                             [&](Release release) { return !builds(words, release); });
        if (broken == releases_) {
            std::filesystem::remove_all(tree_.path() / folder);
            return;
        }
        if (needs_no_flags(program)) {
            for (const auto& [name, text] : program.files()) {
                bare_.write(folder + '/' + name, text);
                lacking_.write(folder + '/' + name, (name.starts_with("main") ? absent_library : "") + text);
            }
        }
        programs.push_back(program);
        broken_.push_back(broken);
        database_.push_back({{"directory", tree_.path()}, {"file", words.back()}, {"arguments", words}});
    }

    struct Tally {
        std::map<std::string, std::size_t> counts;
        std::map<std::size_t, std::string> wrong; ///< By program.
    };

    Tally judge() const {
        Tally tally;
        tree_.write("compile_commands.json", database_.dump());
        std::vector<std::string> all;
        std::vector<std::string> targets;
        for (const Release release : releases_) {
            all.push_back(folder_name(release));
            targets.push_back(id_of(release));
        }
        for (const std::string mode : {"parsed", "reused", "predicted", "shared", "cached", "bare", "lacking"}) {
            const Tree& tree = mode == "bare" ? bare_ : mode == "lacking" ? lacking_ : tree_;
            ScanOptions options =
                options_for(tree, mode == "parsed" || mode == "reused" ? all : std::vector<std::string>{base_toolkit},
                            join(targets, ","));
            options.caching = mode == "parsed" || mode == "predicted" ? Caching::off : Caching::on;
            // One worker, so that it meets each body on every release.
            options.jobs = mode == "reused" ? 1 : 0;
            count(programs.empty() || std::filesystem::is_empty(tree.path()) ? Report() : scan(options), mode, tally);
        }
        return tally;
    }

    std::vector<Program> programs;

private:
    std::vector<std::string> command(const Program& program, const std::string& folder) const {
        std::vector<std::string> words = program.all_flags(outside_.path() / folder / "library");
        words.insert(words.begin(), program.extension == ".c" ? "gcc" : program.extension == ".cu" ? "nvcc" : "g++");
        words.insert(words.end(), {"-c", folder + "/main" + program.extension});
        return words;
    }

    bool builds(std::vector<std::string> words, Release release) const {
        const std::filesystem::path toolkit = sdk(folder_name(release));
        if (words.front() == "nvcc") {
            words.front() = toolkit / "bin/nvcc";
            words.insert(words.end(), {"-o", outside_.path() / "out.o"});
            if (release.major < 12) {
                words.insert(words.end(), {"-ccbin", sdk("host-gcc-10") / "bin/x86_64-conda-linux-gnu-g++"});
            }
        } else {
            // GCC 14 makes these errors, and a scan takes them so.
            words.insert(words.end(), {"-fsyntax-only", "-isystem", toolkit / "include"});
            if (words.front() == "gcc") {
                words.insert(words.end(),
                             {"-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types",
                              "-Werror=int-conversion", "-Werror=implicit-int"});
            }
        }
        return run_process(words, tree_.path()).status == 0;
    }

    static std::pair<Status, std::string> verdict_in(const Report& report, const std::string& folder, Release release) {
        for (const Finding& finding : report.findings) {
            if (finding.severity == Severity::error && finding.place.file.starts_with(folder) &&
                finding.targets.contains(release)) {
                return {Status::broken, finding.message};
            }
        }
        for (const Unchecked& item : report.unchecked) {
            if (item.file.starts_with(folder) && item.targets.contains(release)) {
                return {Status::incomplete, item.reason};
            }
        }
        return {Status::ok, ""};
    }

    void count(const Report& report, const std::string& mode, Tally& tally) const {
        for (std::size_t i = 0; i < programs.size(); ++i) {
            if (!suits_mode(programs[i], mode)) {
                continue;
            }
            for (const Release release : releases_) {
                const auto [status, why] = verdict_in(report, fmt::format("p{}/", i), release);
                const bool is_broken = broken_[i].contains(release);
                const std::string outcome = status == Status::incomplete ? (mode == "lacking" ? "hidden" : "incomplete")
                                            : (status == Status::broken) == is_broken
                                                ? (is_broken ? "right error" : "right ok")
                                            : is_broken ? "false ok"
                                                        : "false error";
                ++tally.counts[outcome];
                if (!outcome.starts_with("right") && outcome != "hidden" && !tally.wrong[i].starts_with("false")) {
                    tally.wrong[i] = fmt::format("{}, {} on {}: {}", outcome, mode, id_of(release), why);
                }
            }
        }
    }

    ReleaseSet releases_;
    Tree tree_;
    Tree bare_;    ///< With no compile database.
    Tree lacking_; ///< The same, and with a header that is not installed.
    Tree outside_;
    Json database_ = Json::array();
    std::vector<ReleaseSet> broken_;
};

/// The simplest program that still gets a false verdict, with that verdict.
std::string shrunk(const Program& program, const std::string& fault, const ReleaseSet& releases) {
    Batch batch(releases);
    for (const Program& simpler : program.simpler()) {
        batch.add(simpler);
    }
    for (const auto& [index, other] : batch.judge().wrong) {
        if (other.starts_with("false")) {
            return shrunk(batch.programs[index], other, releases);
        }
    }
    return fault + '\n' + program.text();
}

} // namespace

TEST_CASE("generated programs get the real compilers' verdicts") {
    const Rules rules;
    const ReleaseSet releases =
        rules.catalog.parse_targets(setting("GPUCOMPAT_TEST_RELEASES", "cuda@11.8,cuda@12.4,cuda@13.0"));
    if (!have(sdk("host-gcc-10")) ||
        !std::ranges::all_of(releases, [](Release release) { return have(sdk(folder_name(release)) / "bin/nvcc"); })) {
        return;
    }
    const auto is_installed = [&](const std::string& header) {
        return std::ranges::all_of(
            releases, [&](Release release) { return exists(sdk(folder_name(release)) / "include" / header); });
    };
    const std::string seeds = setting("GPUCOMPAT_TEST_SEEDS", "1-60");
    const unsigned long last = std::stoul(seeds.substr(seeds.find('-') + 1));
    constexpr unsigned long batch_size = 60;
    std::map<std::string, std::size_t> counts;
    for (unsigned long first = std::stoul(seeds); first <= last; first += batch_size) {
        Batch batch(releases);
        for (unsigned long seed = first; seed <= last && seed < first + batch_size; ++seed) {
            batch.add(generate(static_cast<unsigned>(seed), rules, releases, is_installed));
        }
        const Batch::Tally tally = batch.judge();
        counts["programs"] += batch.programs.size();
        for (const auto& [outcome, count] : tally.counts) {
            counts[outcome] += count;
            counts["verdicts"] += count;
        }
        for (const auto& [index, fault] : tally.wrong) {
            const Program& program = batch.programs[index];
            std::cout << (fault.starts_with("false") ? shrunk(program, fault, releases) : fault + '\n' + program.text())
                      << '\n';
        }
        std::cout << "up to seed " << std::min(last, first + batch_size - 1) << ": " << Json(counts).dump() << '\n'
                  << std::flush;
    }
    CHECK(counts["false ok"] == 0);
    CHECK(counts["false error"] == 0);
    CHECK(counts["right error"] > 0);
    CHECK(counts["incomplete"] * 100 < counts["verdicts"]);
}
