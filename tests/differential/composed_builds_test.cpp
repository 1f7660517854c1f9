#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "differential/composed_builds.h"
#include "reading/faults.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <sstream>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

/// All that a command's flags mean for a verdict. CMake spells out C++17, which is the default.
std::string meaning_of(const Flags& flags) {
    const std::set<std::string> architectures(flags.architectures.begin(), flags.architectures.end());
    return fmt::format("{} | {} | {} | {}", flags.standard == "c++17" ? "" : flags.standard,
                       fmt::join(architectures, " "), fmt::join(flags.arguments, " "),
                       fmt::join(flags.nvcc_macros, " "));
}

std::string meaning_of(std::span<const std::string> words, const std::filesystem::path& root,
                       const std::filesystem::path& folder) {
    return meaning_of(FlagTranslator(root).translate(words, Compiler::nvcc, folder));
}

/// Nothing where reading says that it does not know.
std::optional<std::string> meaning_read(ReadTree& read, const std::string& source, const std::string& release) {
    if (read.gap(release)) {
        return std::nullopt;
    }
    const std::vector<const BuildCommand*> commands =
        read.builds.commands_for(read.tree.path() / source, parse_release(release).value());
    REQUIRE(commands.size() == 1);
    return commands[0]->possible_flags ? std::nullopt : std::optional(meaning_of(commands[0]->flags));
}

ProcessResult with_toolkit(const std::string& release, const std::string& command, const Tree& tree) {
    return run_process(
        {"env", "PATH=" + (sdk(release) / "bin").native() + ":/usr/local/bin:/usr/bin:/bin", "sh", "-c", command},
        tree.path(), std::chrono::minutes(5));
}

/// Composes builds until `count` are patched whole. Each must then build on both releases, and on the old one with the
/// commands that it had.
void patch_and_build(const std::string& name, const std::function<std::string(std::mt19937&)>& compose,
                     const std::string& command, int count) {
    if (!have(sdk("cuda-12.4") / "bin/nvcc") || !have(sdk("cuda-13.0") / "bin/nvcc")) {
        return;
    }
    const auto compilations = [](const ProcessResult& result) {
        std::string lines;
        for (const std::string_view line : split(result.out, '\n')) {
            lines += contains(line, "nvcc ") ? line.substr(line.find("nvcc ")) : "";
        }
        return lines;
    };
    for (int seed = 0; count > 0; ++seed) {
        REQUIRE(seed < 1000);
        std::mt19937 random(seed);
        const std::string text = compose(random);
        ReadTree read{{name, text}, {"inc/a.h", ""}, {"flags.txt", "-DFROM_FILE"}};
        if (read.gap("cuda@13.0") || read.findings("cuda@13.0").empty()) {
            continue;
        }
        read.tree.write("k.cu", "__global__ void k() {}\n");
        const ProcessResult before = with_toolkit("cuda-12.4", command, read.tree);
        const ProcessResult fixed = read.tree.gpucompat(
            {"fix", "--write", "--unsafe", "--sdk", sdk("cuda-12.4"), "--target", "cuda@12.4,cuda@13.0"});
        CAPTURE(seed, text, read.tree.read(name), fixed.err);
        if (before.status == 0) {
            const ProcessResult after = with_toolkit("cuda-12.4", command, read.tree);
            CHECK(after.status == 0);
            CHECK(compilations(after) == compilations(before));
        }
        if (before.status == 0 && fixed.status == 0) {
            const ProcessResult made = with_toolkit("cuda-13.0", command, read.tree);
            CAPTURE(made.out, made.err);
            CHECK(made.status == 0);
            --count;
        }
    }
}

} // namespace

TEST_CASE("reading a composed Makefile gives make's command, or says that it does not know") {
    const Tree tools{{"nvcc",
                      "#!/bin/sh\nif [ \"$1\" = --version ]; then echo \"Cuda compilation tools, release $RELEASE, "
                      "V$RELEASE.0\"; else printf '%s\\0' \"$@\" >>words; fi\n"}};
    std::filesystem::permissions(tools.path() / "nvcc", std::filesystem::perms::owner_all);
    constexpr int count = 300;
    int known = 0;
    for (int seed = 0; seed < count; ++seed) {
        std::mt19937 random(seed);
        const std::string text = compose_makefile(random);
        const std::string release = seed % 2 == 0 ? "12.4" : "13.0";
        CAPTURE(seed, release, text);
        ReadTree read{{"Makefile", text}, {"inc/a.h", ""}, {"flags.txt", "-DFROM_FILE"}};
        const std::optional<std::string> found = meaning_read(read, "k.cu", "cuda@" + release);
        const ProcessResult made = run_process({"env", "-i", "PATH=" + tools.path().native() + ":/usr/bin:/bin",
                                                "RELEASE=" + release, find_program("make").value()},
                                               read.tree.path());
        CAPTURE(made.err);
        if (found) {
            REQUIRE(made.status == 0);
            std::vector<std::string> words;
            std::istringstream logged(read.tree.read("words"));
            for (std::string word; std::getline(logged, word, '\0');) {
                words.push_back(word);
            }
            CHECK(*found == meaning_of(words, read.tree.path(), read.tree.path()));
            ++known;
        }
    }
    CHECK(known > count / 3);
}

TEST_CASE("reading a composed CMake file gives CMake's command, or says that it does not know") {
    if (!have(sdk("cuda-12.4") / "bin/nvcc")) {
        return;
    }
    constexpr int count = 300;
    const std::string head = "cmake_minimum_required(VERSION 3.20)\nset(CMAKE_CUDA_ARCHITECTURES 75)\n"
                             "project(p CXX CUDA)\n";
    // Each is read as a project of its own. CMake takes them all in one run, since it is slow to start.
    ReadTree all{};
    std::string lists = head;
    for (int seed = 0; seed < count; ++seed) {
        std::mt19937 random(seed);
        const std::string name = fmt::format("t{}", seed);
        all.tree.write(name + "/CMakeLists.txt", compose_cmake_lists(random, name));
        all.tree.write(name + "/k.cu", "");
        all.tree.write(name + "/inc/a.h", "");
        lists += "add_subdirectory(" + name + ")\n";
    }
    all.tree.write("CMakeLists.txt", lists);
    // The toolkit has no runtime, and CMake links a program to identify the compiler.
    const Tree build{{"libcudadevrt.a", "!<arch>\n"}, {"libcudart_static.a", "!<arch>\n"}};
    const ProcessResult configured = run_process(
        {"env", "NVCC_APPEND_FLAGS=-Xlinker --unresolved-symbols=ignore-all -L" + build.path().native(), "cmake",
         "-GNinja", "-S", all.tree.path(), "-B", build.path(), "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
         "-DCMAKE_CUDA_COMPILER=" + (sdk("cuda-12.4") / "bin/nvcc").native(),
         "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--unresolved-symbols=ignore-all -L" + build.path().native()});
    CAPTURE(configured.err);
    REQUIRE(configured.status == 0);
    int known = 0;
    for (const nlohmann::json& entry : nlohmann::json::parse(read_file(build.path() / "compile_commands.json"))) {
        const std::filesystem::path source = entry.at("file").get<std::string>();
        const std::string name = source.parent_path().filename();
        const std::string text = all.tree.read(name + "/CMakeLists.txt");
        CAPTURE(text, entry);
        ReadTree read{{"CMakeLists.txt", head + "add_subdirectory(" + name + ")"},
                      {name + "/CMakeLists.txt", text},
                      {name + "/k.cu", ""},
                      {name + "/inc/a.h", ""}};
        if (const std::optional<std::string> found = meaning_read(read, name + "/k.cu", "cuda@12.4")) {
            const std::vector<std::string> words = split_command(entry.at("command").get<std::string>());
            CHECK(replaced(*found, read.tree.path().native(), all.tree.path().native()) ==
                  meaning_of(std::span(words).subspan(1), all.tree.path(), build.path()));
            ++known;
        }
    }
    CHECK(known > count / 2);
}

TEST_CASE("a composed Makefile builds on both releases once it is patched") {
    patch_and_build("Makefile", compose_makefile, "make -Bn && make -Bs", 12);
}

TEST_CASE("a composed CMake file builds on both releases once it is patched") {
    const auto compose = [](std::mt19937& random) {
        return "cmake_minimum_required(VERSION 3.20)\nset(CMAKE_CUDA_ARCHITECTURES 75)\nproject(p CXX CUDA)\n" +
               compose_cmake_lists(random, "t");
    };
    // The toolkits have no runtime, and CMake links a program to identify the compiler.
    patch_and_build(
        "CMakeLists.txt", compose,
        "rm -rf out && mkdir out && printf '!<arch>\\n' | tee out/libcudadevrt.a >out/libcudart_static.a && "
        "NVCC_APPEND_FLAGS=\"-Xlinker --unresolved-symbols=ignore-all -L$PWD/out\" cmake -GNinja -B out "
        "\"-DCMAKE_EXE_LINKER_FLAGS=-Wl,--unresolved-symbols=ignore-all -L$PWD/out\" >/dev/null && "
        "ninja -v -C out",
        4);
}
