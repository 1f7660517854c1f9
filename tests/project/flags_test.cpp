#include "commands/compdb/command_line.h"
#include "commands/compdb/flags.h"
#include "support/support.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <random>

using namespace gpucompat;
using Words = std::vector<std::string>;

namespace {

Flags translate(const std::string& command, Compiler dialect = Compiler::gcc) {
    return FlagTranslator("/project").translate(split_command(command), dialect, "/project/build");
}

std::string kept(const std::string& command, Compiler dialect = Compiler::gcc) {
    return fmt::format("{}", fmt::join(translate(command, dialect).arguments, " "));
}

} // namespace

TEST_CASE("a command is split as the shell splits it", "[project]") {
    const std::string command =
        GENERATE(R"(a  'b c' "d e"f g\ h)", R"(-DX=\"1\" "-DY=\"a\\b\n\"" '' 'it'\''s')", "a \\\n b\t'\\' \"'\" é");
    std::string joined;
    for (const std::string& word : split_command(command)) {
        joined += word + '|';
    }
    CHECK(joined == run_process({"sh", "-c", "printf '%s|' " + command}).out);
}

TEST_CASE("each flag becomes one word with an absolute path", "[project]") {
    CHECK(kept("-c a.c -o a.o -I ../inc -I. -isystem /x -iquote q -D A=1 -DB -U C -include ../p.h -include cfg.h") ==
          "-I/project/inc -I/project/build -isystem/x -iquote/project/build/q -DA=1 -DB -UC -include/project/p.h "
          "-includecfg.h");
    CHECK(kept("-O2 -g -Wall -Werror a.c -Wno-error=unused -fopenmp=libomp -fno-exceptions -pthread -fPIC") ==
          "-O2 -Wall -Werror -Wno-error=unused -fopenmp -fno-exceptions -pthread");
    CHECK(kept("-Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang /p.hxx") == "-include/p.hxx");
    CHECK(kept("-DPAIR=1,2 -Wp,-D_FORTIFY_SOURCE=2") == "-DPAIR=1,2 -D_FORTIFY_SOURCE=2");
}

TEST_CASE("flags that run code or write are dropped, however they are wrapped", "[project]") {
    const std::string flag =
        GENERATE("-fplugin=x.so", "-fpass-plugin=x.so", "-Xclang -load -Xclang x.so", "-o -DX", "-MD -MF -DX", "-MJ x",
                 "-fmodules -fmodules-cache-path=x", "-ivfsoverlay x", "--config x", "--config=x", "-Wp,-MD,x",
                 "-Wl,-x", "-Wa,-x", "-mllvm -load=x", "-include-pch x", "-B x", "-save-temps", "-ftime-trace=x",
                 "--serialize-diagnostics x", "-D '' -fplugin=x", "-Xpreprocessor -MD", "-specs=x", "-wrapper x");
    CAPTURE(flag);
    CHECK(kept(flag).empty());
    CHECK(kept("-Xcompiler \"" + flag + '"', Compiler::nvcc).empty());
}

TEST_CASE("nvcc's lists and spellings are understood", "[project]") {
    CHECK(kept(R"(-DA=1,B '-DC=f(1\,2)' '-DS="x,y"' -I=/a,/b -isystem=/c --pre-include /d.h)", Compiler::nvcc) ==
          R"(-DA=1 -DB -DC=f(1,2) -DS="x,y" -I/a -I/b -isystem/c -include/d.h)");
    CHECK(kept("-Xcompiler=-Wall,-Werror --compiler-options '-DA -fopenmp' -Xptxas -O3", Compiler::nvcc) ==
          "-Wall -Werror -DA -fopenmp");
    CHECK(kept("-Werror all-warnings") == "-Werror");
    CHECK(kept("--Werror=cross-execution-space-call,deprecated-declarations") == "-Werror=deprecated-declarations");
    CHECK(kept("-Werror reorder -Wno-deprecated-gpu-targets").empty());
    CHECK(translate("-gencode arch=compute_70,code=sm_70 '--generate-code=arch=compute_80,code=[compute_80,sm_86]' "
                    R"(-gencode=arch=compute_90,code=\"sm_90a,compute_90\" -arch native --offload-arch=gfx90a:xnack-)")
              .architectures ==
          Words{"compute_70", "sm_70", "compute_80", "sm_86", "compute_90", "sm_90a", "native", "gfx90a"});
    CHECK(translate("--std c++17").standard == "c++17");
    CHECK(translate("-x cu").language == Language::cuda);
    CHECK(translate("-xhip").language == Language::hip);
}

TEST_CASE("a flag gives the macros that the real nvcc derives from it", "[project]") {
    const std::filesystem::path nvcc = test::sdk("cuda-12.4") / "bin/nvcc";
    if (!test::have(nvcc)) {
        return;
    }
    const test::Tree tree{{"a.cu", ""}, {"a.cpp", ""}};
    const std::string file = GENERATE("a.cu", "a.cpp");
    const auto real_macros = [&](const std::string& flag) {
        Words command = split_command(flag + " --dryrun -c " + file);
        command.insert(command.begin(), nvcc);
        const std::string steps = run_process(command, tree.path()).err;
        const size_t first = steps.find("#$ gcc");
        REQUIRE(first != std::string::npos);
        const Words macros = translate(steps.substr(first, steps.find('\n', first) - first)).arguments;
        return std::set(macros.begin(), macros.end());
    };
    const std::set<std::string> usual = real_macros("");
    for (const char* flag : {"--extended-lambda", "--expt-relaxed-constexpr", "-rdc=true", "-rdc false", "-G", "-ewp",
                             "--default-stream per-thread", "--default-stream=legacy", "--use_fast_math", "-noeh",
                             "-Werror all-warnings", "-Werror deprecated-declarations", "-DA=1,B=2", "'-DA=1\\,2'"}) {
        CAPTURE(file, flag);
        Words added;
        std::ranges::set_difference(real_macros(flag), usual, std::back_inserter(added));
        const Language language = file == "a.cu" ? Language::cuda : Language::cxx;
        CHECK(make_unit(file, language, Compiler::nvcc, translate(flag, Compiler::nvcc), {}).arguments == added);
    }
}

TEST_CASE("a toolkit's folders are taken out of a command", "[project]") {
    const Flags flags =
        translate("-I/gone/cuda-11.8/include -isystem /gone/cuda-13.0/targets/x86_64-linux/include/cccl "
                  "-I/gone/rocm-6.1/include/hipblas -I/gone/rocm-5.4.3/hip/include -I../src/cuda/include");
    CHECK(flags.arguments == Words{"-I/project/src/cuda/include"});
    CHECK(flags.toolkit_subdirectories == Words{"cccl", "hipblas"});
    CHECK(Words(flags.toolkits.begin(), flags.toolkits.end()) ==
          Words{"/gone/cuda-11.8", "/gone/cuda-13.0", "/gone/rocm-6.1", "/gone/rocm-5.4.3"});
}

TEST_CASE("a prefix that a toolkit shares keeps its other headers", "[project]") {
    const test::Tree env{{"include/hip/hip_version.h", ""}, {"include/eigen3/Dense", ""}, {"conda-meta/history", ""}};
    const std::string include = env.path() / "include";
    CHECK(kept("-I" + include + " -I" + include + "/eigen3") == "-idirafter" + include + " -I" + include + "/eigen3");
}

TEST_CASE("response files nest, within a limit", "[project]") {
    const test::Tree tree{
        {"a.rsp", "\xEF\xBB\xBF-DA\r\n--options-file=b.rsp\r\n"}, {"b.rsp", "\"-Ix y\""}, {"loop", "@loop @loop"}};
    CHECK(expand_response_files({"@a.rsp", "-optf", "b.rsp", "@o.modmap"}, tree.path()) ==
          Words{"-DA", "-Ix y", "-Ix y"});
    CHECK_THROWS_WITH(expand_response_files({"@loop"}, tree.path()), Catch::Contains("limit of 16 levels"));
    CHECK_THROWS_WITH(expand_response_files({"@gone"}, tree.path()), Catch::Contains("gone"));
}

TEST_CASE("any mix of flags keeps the harmless ones in order, and translates to itself", "[project]") {
    const std::vector<std::pair<Words, Words>> pieces = {{{"-D", "A=1"}, {"-DA=1"}},
                                                         {{"-DS=\"a b\""}, {"-DS=\"a b\""}},
                                                         {{"-I", "/x y"}, {"-I/x y"}},
                                                         {{"-isystem=/s"}, {"-isystem/s"}},
                                                         {{"-U", "B"}, {"-UB"}},
                                                         {{"-Werror"}, {"-Werror"}},
                                                         {{"-Wall"}, {"-Wall"}},
                                                         {{"-O2"}, {"-O2"}},
                                                         {{"--pre-include", "/p.h"}, {"-include/p.h"}},
                                                         {{"-noeh"}, {"-fno-exceptions"}},
                                                         {{"-o", "-DOUT"}, {}},
                                                         {{"-Xclang", "-load"}, {}},
                                                         {{"-fplugin=p.so"}, {}},
                                                         {{"-MF", "-Wdeps"}, {}},
                                                         {{"-Xlinker", "-O1"}, {}},
                                                         {{"-arch", "sm_80"}, {}},
                                                         {{"-std=c++17"}, {}},
                                                         {{"a.cu"}, {}},
                                                         {{"--config", "x.cfg"}, {}},
                                                         {{"-ivfsoverlay", "v.yaml"}, {}}};
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    FlagTranslator translator("/project");
    const auto quoted = [](const Words& words) { return fmt::format("'{}'", fmt::join(words, "' '")); };
    for (int round = 0; round < 200; ++round) {
        Words command;
        Words expected;
        for (size_t count = 1 + random() % 12; count > 0; --count) {
            const auto& [given, wanted] = pieces[random() % pieces.size()];
            const Words words = random() % 4 == 0 ? Words{"-Xcompiler", quoted(given)} : given;
            command.insert(command.end(), words.begin(), words.end());
            expected.insert(expected.end(), wanted.begin(), wanted.end());
        }
        CAPTURE(command);
        const Compiler dialect = random() % 2 == 0 ? Compiler::gcc : Compiler::nvcc;
        REQUIRE(translator.translate(command, dialect, "/").arguments == expected);
        REQUIRE(translator.translate(expected, Compiler::clang, "/").arguments == expected);

        // Out of order, a value may be taken for a flag and the reverse. Nothing harmful may come of it.
        std::shuffle(command.begin(), command.end(), random);
        for (const std::string& argument : translator.translate(command, dialect, "/").arguments) {
            CAPTURE(command, argument);
            REQUIRE(
                std::ranges::any_of(Words{"-D", "-U", "-I/", "-isystem/", "-include", "-W", "-O", "-fno-exceptions"},
                                    [&](const std::string& start) { return argument.starts_with(start); }));
            REQUIRE_FALSE(argument.starts_with("-include-"));
        }
    }
}
