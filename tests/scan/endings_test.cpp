// How a scan ends when its surroundings fail it. The scripts get the program as $0 and the toolkit as $1.
#include "base/cache/result_cache.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

#include <csignal>

#include <sys/stat.h>

using namespace gpucompat;
using namespace gpucompat::test;
namespace fs = std::filesystem;

namespace {

/// Enough C++ sources for headers to be precompiled, of which one breaks, with a home and a temporary folder of its
/// own.
struct Sandbox {
    Tree tree;

    Sandbox() {
        for (const char* name : {"a", "b", "c", "d"}) {
            tree.write(std::string("project/") + name + ".cpp", "#include <cuda_runtime_api.h>\n#include <vector>\n");
        }
        tree.write("project/old.cpp", "#include <cuda_runtime_api.h>\nint f() { return cudaThreadExit(); }\n");
        fs::create_directory(tree.path() / "tmp");
    }

    ProcessResult run(const std::string& script) const {
        const std::string start = R"(export TMPDIR=$PWD/tmp XDG_CACHE_HOME=$PWD/cache; cd project
            scan=(env --default-signal=INT,PIPE "$0" scan --sdk "$1" --format json)
        )";
        return run_process({"bash", "-c", start + script, build_directory() / "gpucompat", sdk("cuda-13.0")},
                           tree.path());
    }

    /// Runs `action` once a worker is reading a pipe, with the scan's process in $!. It prints the scan's status, and
    /// then "orphan" if the pipe still has a reader.
    ProcessResult while_parsing(const std::string& options, const std::string& action) const {
        tree.write("project/waits.c", "#include <cuda.h>\n#include \"pipe.h\"\n");
        REQUIRE(::mkfifo((tree.path() / "project/pipe.h").c_str(), 0600) == 0);
        return run(R"("${scan[@]}" -j1 waits.c )" + options + " >../report & exec 3>pipe.h; " + action +
                   R"(; wait $!; echo $?; trap '' PIPE; echo >&3 && echo orphan)");
    }

    std::vector<std::string> leftovers() const {
        std::vector<std::string> found;
        for (const auto& item : fs::recursive_directory_iterator(tree.path())) {
            const std::string name = item.path().filename();
            if (item.path().parent_path() == tree.path() / "tmp" || name.starts_with("drafts-") ||
                name.find(".gpucompat-") != std::string::npos) {
                found.push_back(item.path());
            }
        }
        return found;
    }
};

} // namespace

TEST_CASE("a signal ends the scan with no worker or temporary file left") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const int signal = GENERATE(SIGINT, SIGTERM, SIGHUP);
    const std::string options = GENERATE("--target cuda@12.4", "--target cuda@12.4 --no-cache");
    const Sandbox sandbox;
    CHECK(sandbox.while_parsing(options, "kill -" + std::to_string(signal) + " $!").out ==
          std::to_string(128 + signal) + '\n');
    CHECK(sandbox.leftovers().empty());
}

TEST_CASE("a log is told which file is in hand") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Sandbox sandbox;
    sandbox.while_parsing("--target cuda@12.4 2>../log",
                          "while kill -0 $! && ! grep -q done ../log; do sleep 0.2; done; kill $!");
    CHECK_THAT(sandbox.tree.read("log"), Catch::Contains("gpucompat: 0/1 done, parsing waits.c\n"));
}

TEST_CASE("a killed worker leaves its file unchecked") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Sandbox sandbox;
    CHECK(sandbox.while_parsing("--target cuda@12.4", "kill -KILL $(cat /proc/$!/task/$!/children)").out == "3\n");
    CHECK_THAT(sandbox.tree.read("report"), Catch::Contains("was killed"));
    CHECK(sandbox.leftovers().empty());
}

TEST_CASE("a report that cannot be delivered is never a success") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Sandbox sandbox;
    REQUIRE(sandbox.run(R"("${scan[@]}" a.cpp)").status == 0);
    const ProcessResult full = sandbox.run(R"("${scan[@]}" a.cpp >/dev/full)");
    CHECK(full.status == 2);
    CHECK_THAT(full.err, Catch::Contains("cannot write"));
    CHECK(sandbox.run(R"(exec 3> >(:); wait $!; "${scan[@]}" --no-cache a.cpp >&3; echo $?)").out ==
          std::to_string(128 + SIGPIPE) + '\n');
    CHECK(sandbox.leftovers().empty());
}

TEST_CASE("a cache that is full, unwritable or shared changes no report") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Sandbox sandbox;
    const ProcessResult plain = sandbox.run(R"("${scan[@]}" --no-cache)");
    REQUIRE(plain.status == 1);
    SECTION("full") {
        CHECK(sandbox.run(R"(ulimit -f 1; "${scan[@]}")").out == plain.out);
    }
    SECTION("unwritable") {
        CHECK(sandbox.run(R"(XDG_CACHE_HOME=/proc/none "${scan[@]}")").out == plain.out);
    }
    SECTION("shared") {
        sandbox.run(R"(for i in 1 2 3; do "${scan[@]}" >../report$i & done; wait)");
        for (const char* report : {"report1", "report2", "report3"}) {
            CHECK(sandbox.tree.read(report) == plain.out);
        }
    }
    CHECK(sandbox.leftovers().empty());
}

TEST_CASE("results and headers each lose what was used longest ago, once they are too large") {
    const Tree cache;
    for (const auto& [name, age] : std::map<std::string, int>{{"results/1", 5},
                                                              {"results/3", 6},
                                                              {"headers/used.pch", 4},
                                                              {"headers/used.lock", 1},
                                                              {"headers/idle.pch", 2}}) {
        cache.write(name, std::string(1000, 'x'));
        fs::last_write_time(cache.path() / name, fs::file_time_type::clock::now() - std::chrono::hours(age));
    }
    ResultCache::trim(cache.path(), {.results = 1500, .headers = 2500});
    CHECK(fs::exists(cache.path() / "results/1"));
    CHECK(fs::exists(cache.path() / "headers/used.pch"));
    CHECK_FALSE(fs::exists(cache.path() / "headers/idle.pch"));
    CHECK_FALSE(fs::exists(cache.path() / "results/3"));
}
