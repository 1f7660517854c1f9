// Compiles each migration's witnesses with the real compilers, fixes them, and compiles the result on both releases.
#include "base/syntax/text.h"
#include "knowledge/rules/migration_reader.h"
#include "support/support.h"
#include "tools/fix/assembly.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <algorithm>

using namespace gpucompat;
namespace fs = std::filesystem;

namespace {

using Strings = std::vector<std::string>;

struct Witness {
    std::string id;
    std::string code;
    std::string scope;
    bool must_break = false;
};

/// The witnesses of a rule file that were written for one release and are to be fixed for another.
struct Batch {
    std::string home;
    std::string away;
    Strings flags;

    auto operator<=>(const Batch&) const = default;
};

std::string code_of(const Json& code) {
    return code.is_string() ? code.get<std::string>() : fmt::format("{}", fmt::join(code.get<Strings>(), "\n"));
}

std::map<Batch, std::vector<Witness>> batches_of(const Json& file) {
    std::map<Batch, std::vector<Witness>> batches;
    for (const Json& migration : file["migrations"]) {
        for (const Json& row : migration.contains("witness") ? expand_rows(migration) : std::vector<Json>()) {
            const Json& witness = row["witness"];
            const auto sdk = [&](const char* side) {
                return file["family"].get<std::string>() + '-' + witness[side].get<std::string>();
            };
            Strings flags = witness.value("flags", file["witnesses"].value("flags", Strings()));
            const std::string scope = witness.value("scope", "function");
            batches[{sdk("old"), sdk("new"), flags}].push_back({row["id"], code_of(witness["before"]), scope, true});
            if (witness.contains("after")) {
                batches[{sdk("new"), sdk("old"), flags}].push_back(
                    {row["id"], code_of(witness["after"]), scope, false});
            }
        }
    }
    return batches;
}

class Bench {
public:
    /// Each witness has a file of its own, so that an error names it. A function is there twice, once as it is and
    /// once as a macro's body, so that both the guard and the wrapper are tried.
    Bench(const Json& setting, const Batch& batch, const std::vector<Witness>& witnesses)
        : language_(setting["language"]), flags_(batch.flags) {
        const std::string prefix = language_ == "cu" || language_ == "hip" ? "__device__ int" : "int";
        std::string functions;
        std::string files;
        std::string calls;
        for (std::size_t i = 0; i < witnesses.size(); ++i) {
            const Witness& witness = witnesses[i];
            const std::string name = fmt::format("w{}.{}", i, witness.scope == "unit" ? language_ : "h");
            names_.push_back(name);
            if (witness.scope == "function") {
                tree_.write(
                    name,
                    fmt::format("#include \"prelude.h\"\n{0} w{1}(void)\n{{\n{2}\nreturn 0;\n}}\n#define BODY{1} {3}\n"
                                "{0} m{1}(void)\n{{\nBODY{1}\nreturn 0;\n}}\n",
                                prefix, i, witness.code, replaced(witness.code, "\n", " \\\n")));
                functions += fmt::format("#include \"{}\"\n", name);
                calls += fmt::format("failed += run(\"{0}\", w{1}) + run(\"{0} in a macro\", m{1});\n", witness.id, i);
            } else {
                tree_.write(name, witness.code + '\n');
                files += witness.scope == "file" ? fmt::format("#include \"{}\"\n", name) : "";
                if (witness.scope == "unit") {
                    units_.push_back(name);
                }
            }
        }
        tree_.write("prelude.h", "#pragma once\n" + code_of(setting["prelude"]) + '\n');
        tree_.write("functions.h", functions);
        tree_.write("all." + language_, "#include \"prelude.h\"\n#include \"functions.h\"\n" + files +
                                            (setting.contains("links") ? runner(calls) : ""));
        if (!calls.empty() || !files.empty()) {
            units_.push_back("all." + language_);
        }
    }

    const fs::path& path() const { return tree_.path(); }

    /// The compiler's complaints about all the witnesses; empty if they build.
    std::string errors(const std::string& sdk) const {
        std::string all;
        for (const std::string& unit : units_) {
            all += compile(unit, sdk);
        }
        return all;
    }

    void check_each_breaks(const std::vector<Witness>& witnesses, const std::string& sdk) const {
        std::optional<std::string> together;
        for (std::size_t i = 0; i < witnesses.size(); ++i) {
            CAPTURE(witnesses[i].id, witnesses[i].code, sdk);
            if (witnesses[i].must_break && witnesses[i].scope == "function") {
                together = together ? together : compile("functions.h", sdk);
                CHECK(std::ranges::any_of(split(*together, '\n'), [&](std::string_view line) {
                    return contains(line.substr(0, line.find("error")), names_[i]) && contains(line, "error");
                }));
            } else if (witnesses[i].must_break) {
                CHECK_FALSE(compile(names_[i], sdk).empty());
            }
        }
    }

    /// Makes the best rewrite of each error. The compilers judge the result, so the scans that would verify it are
    /// left out. False if there was no error.
    bool fix(const std::string& sdk) const {
        static const Rules rules;
        static const Migrations migrations(rules.catalog);
        const std::string compiler = language_ == "c"     ? "gcc"
                                     : language_ == "cu"  ? "nvcc"
                                     : language_ == "hip" ? "hipcc"
                                                          : "g++";
        Json commands = Json::array();
        for (const std::string& unit : units_) {
            Strings arguments = {compiler, "-c", unit};
            arguments.insert(arguments.end(), flags_.begin(), flags_.end());
            commands.push_back({{"directory", path().string()}, {"file", unit}, {"arguments", arguments}});
        }
        tree_.write("compile_commands.json", commands.dump());
        const Report report = scan({.paths = {path()}, .build_directory = path(), .sdks = {test::sdk(sdk)}, .jobs = 1});
        Sources sources;
        fix::ProjectCode code(report, sources, rules.history);
        const std::vector<fix::Task> tasks =
            fix::find_tasks(code, fix::goal_of(report, rules, Portability::keep_releases), migrations);
        std::vector<const fix::Task*> chosen;
        for (const fix::Task& task : tasks) {
            if (!task.proposals.empty()) {
                chosen.push_back(&task);
            }
        }
        for (const auto& [file, edited] : fix::assemble(chosen).files) {
            write_file(file, edited.after);
        }
        return !chosen.empty();
    }

private:
    static std::string runner(const std::string& calls) {
        return "#include <stdio.h>\nstatic int run(const char *name, int (*witness)(void))\n{\n"
               "int line = set_up() ? -1 : witness();\nprintf(line ? \"FAILED %s, line %d\\n\" : \"ok %s\\n\", name, "
               "line);\n"
               "return line != 0;\n}\nint main(void)\n{\nint failed = 0;\n" +
               calls + "return failed != 0;\n}\n";
    }

    std::string compile(const std::string& file, const std::string& name) const {
        const fs::path sdk = test::sdk(name);
        const std::string include = "-isystem" + (sdk / "include").string();
        Strings command = {"g++", "-xc++", "-fsyntax-only", include};
        if (language_ == "c") {
            command = {"gcc",
                       "-xc",
                       "-fsyntax-only",
                       include,
                       "-Werror=implicit-function-declaration",
                       "-Werror=incompatible-pointer-types",
                       "-Werror=int-conversion"};
        } else if (language_ == "hip") {
            command = {
                "clang++-22",
                "-xhip",
                "-nogpulib",
                "--cuda-device-only",
                "-fsyntax-only",
                include,
                "--rocm-path=" + sdk.string(),
            };
            if (!name.starts_with("rocm-7")) {
                // The compilers of ROCm 5 and 6 predefine these.
                command.insert(command.end(), {"-D__AMDGCN_WAVEFRONT_SIZE=64", "-D__AMDGCN_WAVEFRONT_SIZE__=64"});
            }
        } else if (language_ == "cu") {
            command = {(sdk / "bin/nvcc").string(), "-x", "cu", "--ptx", "-std=c++17", "-o", "out.ptx"};
            if (name.starts_with("cuda-11")) {
                command.push_back("-ccbin=" + test::sdk("host-gcc-10/bin/x86_64-conda-linux-gnu-g++").string());
            }
        }
        command.insert(command.end(), flags_.begin(), flags_.end());
        command.push_back(file);
        const ProcessResult result = run_process(command, path());
        return result.status == 0 ? "" : fmt::format("status {}: {}{}", result.status, result.err, result.out);
    }

    test::Tree tree_;
    std::string language_;
    Strings flags_;
    Strings names_;
    Strings units_;
};

void check_witnesses(const std::string& name) {
    const Json file = resource_json("migrations/" + name + ".json");
    for (const char* const needed : file["family"] == "cuda" ? std::array{"cuda-11.8", "cuda-12.4", "cuda-13.0"}
                                                             : std::array{"rocm-5.7", "rocm-6.4", "rocm-7.2"}) {
        if (!test::have(test::sdk(needed))) {
            return;
        }
    }
    for (const auto& [batch, witnesses] : batches_of(file)) {
        CAPTURE(batch.home, batch.away);
        const Bench bench(file["witnesses"], batch, witnesses);
        // A few changes have one side outside those releases. That side is compiled where it is at hand.
        Strings sdks = {batch.home, batch.away};
        std::erase_if(sdks, [](const std::string& sdk) { return !fs::exists(test::sdk(sdk)); });
        if (sdks.front() == batch.home) {
            CHECK_THAT(bench.errors(batch.home), Catch::Equals(""));
        }
        if (sdks.back() != batch.away) {
            continue;
        }
        bench.check_each_breaks(witnesses, batch.away);
        const bool changed = bench.fix(batch.away);
        std::string left = bench.errors(batch.away);
        // One error can hide another.
        if (!left.empty() && bench.fix(batch.away)) {
            left = bench.errors(batch.away);
        }
        CHECK_THAT(left, Catch::Equals(""));
        if (changed && sdks.front() == batch.home) {
            CHECK_THAT(bench.errors(batch.home), Catch::Equals(""));
        }
        if (file["witnesses"].contains("links")) {
            const fs::path kept =
                test::build_directory() / "witnesses" / fmt::format("{}_{}_{}", name, batch.home, batch.away);
            fs::remove_all(kept);
            fs::create_directories(kept);
            fs::copy(bench.path(), kept);
            write_file(kept / "links", file["witnesses"]["links"].get<std::string>());
        }
    }
}

} // namespace

TEST_CASE("every migration that edits has a witness, or is the twin of one that has", "[witness]") {
    std::set<std::string> witnessed;
    std::set<std::string> owed;
    for (const RuleFile& file : rule_files("migrations", {})) {
        for (const Json& migration : file.content["migrations"]) {
            const std::string id = migration["id"];
            // Those of build files are built in build_files_fix_test.cpp, and PTX is assembled in device_fix_test.cpp.
            // PyTorch's are compiled in pytorch_test.cpp.
            if (id.starts_with("torch/") ||
                (migration.contains("rewrites") &&
                 is_one_of(migration["rewrites"][0].value("edit", ""), {"build-value", "ptx-operand"}))) {
                continue;
            }
            (migration.contains("witness") ? witnessed : owed)
                .insert(migration.contains("rewrites") ? id.substr(id.find('/')) : "");
        }
    }
    witnessed.insert("");
    CHECK(std::ranges::includes(witnessed, owed));
}

TEST_CASE("CUDA witnesses break on the other release, and build on both once fixed", "[witness]") {
    for (const std::string name : {"cuda-device", "cuda-driver", "cuda-runtime", "cuda-libraries"}) {
        DYNAMIC_SECTION(name) {
            check_witnesses(name);
        }
    }
}

TEST_CASE("CCCL and ROCm witnesses break on the other release, and build on both once fixed", "[witness]") {
    for (const std::string name : {"cccl", "hip", "hip-device", "rocm-libraries"}) {
        DYNAMIC_SECTION(name) {
            check_witnesses(name);
        }
    }
}
