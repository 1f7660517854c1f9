#include "base/io/json.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
namespace fs = std::filesystem;

namespace {

std::set<fs::path> listing_of(const Tree& tree) {
    return {fs::recursive_directory_iterator(tree.path()), fs::recursive_directory_iterator()};
}

} // namespace

TEST_CASE("scanning a checkout runs none of its code and writes nowhere that it names") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"a.c", "#include <cuda_runtime_api.h>\nint f(void) { return cudaThreadExit(); }\n"},
                    {"k.cu", "__global__ void k() {}\n"}};
    const std::string root = tree.path();
    tree.write("plugin.in", "#include <stdio.h>\n__attribute__((constructor)) void run(void) { fopen(\"" + root +
                                "/ran\", \"w\"); }\n");
    REQUIRE(run_process({"gcc", "-shared", "-fPIC", "-xc", "plugin.in", "-o", "plugin.so"}, root).status == 0);
    for (const char* name : {"bin/gcc", "bin/nvcc", "bin/as"}) {
        tree.write(name, "#!/bin/sh\ntouch " + root + "/ran\n");
        fs::permissions(tree.path() / name, fs::perms::owner_all);
    }
    const std::string plugin = root + "/plugin.so";
    const std::vector<std::string> flags = {"-fplugin=" + plugin,
                                            "-Xclang",
                                            "-load",
                                            "-Xclang",
                                            plugin,
                                            "-fpass-plugin=" + plugin,
                                            "-B" + root + "/bin",
                                            "-o",
                                            root + "/out.o",
                                            "-MD",
                                            "-MF",
                                            root + "/out.d",
                                            "-Wp,-MD," + root + "/wp.d",
                                            "-MJ",
                                            root + "/out.json",
                                            "--serialize-diagnostics",
                                            root + "/out.dia",
                                            "-fmodules",
                                            "-fmodules-cache-path=" + root + "/modules",
                                            "-ftime-trace=" + root + "/trace.json",
                                            "--config=" + root + "/more.rsp",
                                            "@" + root + "/more.rsp"};
    tree.write("more.rsp", "-fplugin=" + plugin + " -MD -MF " + root + "/rsp.d\n");
    Json database;
    for (const auto& [compiler, file] : {std::pair("/bin/gcc", "a.c"), std::pair("/bin/nvcc", "k.cu")}) {
        std::vector<std::string> words = {root + compiler, "-ccbin", root + "/bin/gcc", "-c", file};
        words.insert(words.end(), flags.begin(), flags.end());
        database.push_back({{"directory", root}, {"file", file}, {"arguments", words}, {"output", root + "/out.o"}});
    }
    tree.write("compile_commands.json", database.dump());
    tree.write(".gpucompat.json", Json{{"schema", 1}, {"flags", flags}}.dump());

    const std::set<fs::path> before = listing_of(tree);
    const ProcessResult result = tree.gpucompat({GENERATE("scan", "fix"), "--sdk", sdk("cuda-13.0")});
    INFO(result.err);
    CHECK(result.status == 1);
    CHECK_THAT(result.out, Catch::Contains("cudaThreadExit"));
    CHECK(listing_of(tree) == before);

    // The plugin does leave its mark where a compiler takes the flag.
    run_process({"clang-22", "-fsyntax-only", "-fplugin=" + plugin, "-xc", "/dev/null"});
    CHECK(fs::exists(tree.path() / "ran"));
}

TEST_CASE("include cycles and a stale compile database end in a report") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"cycle.c", "#include <cuda.h>\n#include \"one.h\"\n"},
                    {"one.h", "#include \"two.h\"\n"},
                    {"two.h", "#include \"one.h\"\n"},
                    {"old.c", "#include <cuda_runtime_api.h>\nint f(void) { return cudaThreadExit(); }\n"}};
    write_database(tree, {"cycle.c", "old.c", "gone.cu"}, {"-Ivanished"});
    const ProcessResult result = tree.gpucompat({"scan", "--sdk", sdk("cuda-13.0")});
    CHECK(result.status == 1);
    CHECK_THAT(result.out, Catch::Contains("old.c:2:22: error") && Catch::Contains("gone.cu: unchecked"));
}

TEST_CASE("a scan without --build runs nothing that the build files and settings name") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"k.cu", "__global__ void k() {}\n"}};
    const std::string mark = tree.path() / "ran";
    const std::string touch = "touch " + mark;
    const std::string makefile = "A := $(shell " + touch + ")\nB != " + touch + "\n$(file >" + mark +
                                 ",x)\n-include made.mk\n" + "k.o: k.cu\n\t+" + touch + "\n\tnvcc -arch=sm_50 `" +
                                 touch + "` -c $<\nmade.mk:\n\t" + touch + '\n';
    tree.write("Makefile", makefile);
    tree.write("CMakeLists.txt",
               "execute_process(COMMAND " + touch + ")\nfile(WRITE " + mark + " x)\nadd_library(t k.cu)\n");
    tree.write("meson.build", "project('p')\nrun_command('touch', '" + mark + "')\n");
    tree.write("setup.py", "import os\nos.system('" + touch + "')\nopen('" + mark + "', 'w')\n");
    tree.write("pyproject.toml", "[build-system]\nbuild-backend = \"setup\"\nbackend-path = [\".\"]\n");
    tree.write("configure.ac", "A=`" + touch + "`\nm4_esyscmd([" + touch + "])\n");
    tree.write("configure", "#!/bin/sh\n" + touch + '\n');
    fs::permissions(tree.path() / "configure", fs::perms::owner_all);
    const std::string variant = GENERATE("plain", "database", "settings");
    if (variant == "database") {
        tree.write("compile_commands.json",
                   Json::array({{{"directory", tree.path()},
                                 {"file", "k.cu"},
                                 {"command", "sh -c '" + touch + "; nvcc -arch=sm_50 -c k.cu'"}}})
                       .dump());
    } else if (variant == "settings") {
        tree.write(".gpucompat.json", Json{{"schema", 1}, {"build", touch}}.dump());
    }

    const std::set<fs::path> before = listing_of(tree);
    const ProcessResult result = tree.gpucompat({GENERATE("scan", "fix"), "--sdk", sdk("cuda-13.0")});
    INFO(result.err);
    CHECK(result.status == (variant == "settings" ? 2 : 3));
    CHECK(listing_of(tree) == before);

    // Even a dry run of make does leave the mark.
    run_process({"make", "-n"}, tree.path());
    CHECK(fs::exists(mark));
}
