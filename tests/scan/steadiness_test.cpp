#include "base/cache/result_cache.h"
#include "base/io/workers.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

#include <csignal>

#include <sys/stat.h>
#include <unistd.h>

using namespace gpucompat;
using namespace gpucompat::test;

TEST_CASE("a worker that crashes, throws, spins, sleeps or swells fails alone") {
    const WorkerLimits limits{std::chrono::seconds(1), std::chrono::seconds(1), std::size_t{1} << 30U};
    std::map<std::size_t, WorkerResult> results;
    const auto work = [](std::size_t job) -> std::string {
        std::signal(SIGSEGV, SIG_DFL);
        if (job == 0) {
            std::raise(SIGSEGV);
        } else if (job == 1) {
            throw Error("no good");
        }
        for (volatile bool spin = job == 2; spin;) {
        }
        ::sleep(job == 3 ? 100 : 0);
        return std::string(200000, 'x');
    };
    const auto keep = [&](std::size_t job, WorkerResult result) { results[job] = std::move(result); };
    run_workers(5, 3, work, keep, limits);
    CHECK_THAT(results[0].failure, Catch::Contains("crashed"));
    CHECK(results[1].failure == "no good");
    CHECK_THAT(results[2].failure, Catch::Contains("more than 1 seconds"));
    CHECK_THAT(results[3].failure, Catch::Contains("stalled"));
    CHECK(results[4].output.size() == 200000);

    run_workers(1, 1, [](std::size_t) { return std::to_string(::sleep(100)); }, keep, {.memory = 4096});
    CHECK_THAT(results[0].failure, Catch::Contains("memory"));
}

TEST_CASE("a worker keeps what it has in memory from one job to the next, until one fails") {
    std::string done;
    const auto work = [&](std::size_t job) {
        done += std::to_string(job);
        return job == 2 ? throw Error("no good") : done;
    };
    std::vector<std::string> outputs;
    run_workers(5, 1, work, [&](std::size_t /*job*/, const WorkerResult& result) {
        outputs.push_back(result.failure.empty() ? result.output : result.failure);
    });
    CHECK(outputs == std::vector<std::string>{"0", "01", "no good", "3", "34"});
}

TEST_CASE("no more workers run at a time than the memory has room for, and the one in hand is told") {
    const Tree tree;
    // Each fails if it meets another's mark.
    const auto work = [&](std::size_t /*job*/) -> std::string {
        const bool is_alone = std::filesystem::create_directory(tree.path() / "mark");
        ::usleep(50000);
        return is_alone && std::filesystem::remove(tree.path() / "mark") ? "alone" : "met";
    };
    std::vector<std::string> outputs;
    std::set<std::size_t> told;
    run_workers(
        3, 3, work, [&](std::size_t /*job*/, const WorkerResult& result) { outputs.push_back(result.output); },
        {.shared_memory = 1}, [&](std::size_t job) { told.insert(job); });
    CHECK(outputs == std::vector<std::string>(3, "alone"));
    CHECK(told == std::set<std::size_t>{0, 1, 2});
    CHECK(usable_memory() < std::numeric_limits<std::size_t>::max());
}

TEST_CASE("a file that kills or stalls the parser is unchecked, and the scan goes on") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"deep.cpp", "#include <cuda.h>\nint x = " + std::string(200000, '!') + "1;"},
                    {"pipe.c", "#include <cuda.h>\n#include \"pipe.h\"\n"},
                    {"old.c", "#include <cuda_runtime_api.h>\nint f(void) { return cudaThreadExit(); }"}};
    REQUIRE(::mkfifo((tree.path() / "pipe.h").c_str(), 0600) == 0);
    const ProcessResult run = tree.gpucompat({"scan", "--sdk", sdk("cuda-13.0")});
    CHECK(run.status == 1);
    CHECK_THAT(run.out, Catch::Contains("deep.cpp: unchecked") && Catch::Contains("pipe.c: unchecked") &&
                            Catch::Contains("old.c:2:22: error"));
}

TEST_CASE("the cache notices what a result depends on") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"a.c", "#include <cuda_runtime_api.h>\n#include <pick.h>\nint f(void) { return CALL(); }"},
                    {"first/other.h", ""},
                    {"second/pick.h", "#ifndef CALL\n#define CALL cudaDeviceReset\n#endif\n"}};
    write_database(tree, {"a.c"}, {"-Ifirst", "-Isecond"});
    std::size_t parses = 0;
    ScanOptions options = options_for(tree, {"cuda-13.0"});
    options.on_progress = [&](std::size_t, std::size_t) { ++parses; };
    const auto status = [&] { return status_on(scan(options), "cuda@13.0"); };
    REQUIRE(status() == Status::ok);
    REQUIRE(status() == Status::ok);
    REQUIRE(parses == 1);

    SECTION("a changed header") {
        tree.write("second/pick.h", "#define CALL cudaThreadExit\n");
        CHECK(status() == Status::broken);
    }
    SECTION("a header that newly shadows another") {
        tree.write("first/pick.h", "#define CALL cudaThreadExit\n");
        CHECK(status() == Status::broken);
    }
    SECTION("a flag") {
        options.flags = {"-DCALL=cudaThreadExit"};
        CHECK(status() == Status::broken);
    }
    SECTION("its own damage") {
        for (const auto& entry : std::filesystem::directory_iterator(cache_directory() / "results")) {
            write_file(entry, read_file(entry) + "damage");
        }
        CHECK(status() == Status::ok);
        CHECK(parses == 2);
    }
}

TEST_CASE("bad input gets one message and status 2, and no GPU code is not ok") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"plain/a.c", "int main(void) { return 0; }"}, {"broken/compile_commands.json", "[{"}};
    const auto run = [&](std::vector<std::string> words) {
        words.insert(words.begin(), {"scan", "--sdk", sdk("cuda-13.0")});
        return tree.gpucompat(words);
    };
    for (const std::vector<std::string>& words :
         std::vector<std::vector<std::string>>{{"absent"},
                                               {"plain", "-p", "broken"},
                                               {"plain", "--target", "cuda@12.7"},
                                               {"plain", "--sdk", "plain"},
                                               {"plain", "--rules", "absent"}}) {
        const ProcessResult result = run(words);
        INFO(words.back());
        CHECK(result.status == 2);
        CHECK(std::ranges::count(result.err, '\n') == 1);
    }
    const ProcessResult none = run({"plain"});
    CHECK(none.status == 3);
    CHECK_THAT(none.out, Catch::Contains("no code that uses CUDA was found"));
}

TEST_CASE("a database that builds another part of the tree is passed over") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"tool.c", ""},
                    {"demo/a.c", "#include <cuda_runtime_api.h>\nint f(void) { return cudaThreadExit(); }"}};
    write_database(tree, {"tool.c"});
    CHECK(tree.gpucompat({"scan", "demo", "--sdk", sdk("cuda-13.0")}).status == 1);
}

TEST_CASE("a header that nothing includes is parsed on its own") {
    if (!have(sdk("cuda-13.0"))) {
        return;
    }
    const Tree tree{{"include/only.hpp",
                     "#pragma once\n#include <cuda_runtime_api.h>\ninline void stop() { cudaThreadExit(); }\n"}};
    CHECK(errors_on(scan(options_for(tree, {"cuda-13.0"})), "cuda@13.0") ==
          std::vector<std::string>{"include/only.hpp:3:22 cudaThreadExit"});
}

TEST_CASE("a program that closes its output and goes on still meets its deadline") {
    CHECK(run_process({"sh", "-c", "exec sleep 600 >&- 2>&-"}, {}, std::chrono::seconds(1)).timed_out);
    CHECK(run_process({"sh", "-c", "exec >&- 2>&-; sleep 0.1; exit 3"}).status == 3);
}
