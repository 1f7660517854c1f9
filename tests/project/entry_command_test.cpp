#include "commands/compdb/database.h"
#include "support/support.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <cstdlib>

using namespace gpucompat;

namespace {

/// "program words", or the problem.
std::string call_in(const std::string& line, const std::string& file = "k.cu") {
    CompileCommand command = {"/p", "/p/" + file};
    take_command_line(command, line);
    return command.problem.empty() ? fmt::format("{} {}", command.program, fmt::join(command.words, " "))
                                   : command.problem;
}

} // namespace

TEST_CASE("the compiler's call is found inside shells, launchers and other commands") {
    const std::string line = GENERATE(
        "sh -c \"nvcc -DA -c k.cu\"", "/bin/bash -e -o pipefail -c 'mkdir -p o && exec nvcc -DA -c k.cu; touch o/done'",
        ": && ccache nvcc -DA -c k.cu && :", "nice -n 5 env -u X Y=1 nvcc -DA -c k.cu",
        "cmake -E env Y=1 nvcc -DA -c k.cu", "some-launcher nvcc -DA -c k.cu", "nvcc -c other.cu && nvcc -DA -c k.cu",
        "env NVCC_PREPEND_FLAGS=-DA nvcc -c k.cu", "export NVCC_APPEND_FLAGS='-c k.cu'; nvcc -DA",
        "/bin/sh ./libtool --tag=CC --mode=compile nvcc -DA -c k.cu");
    CAPTURE(line);
    CHECK(call_in(line) == "nvcc -DA -c k.cu");
    CHECK(call_in("my-cc -DA=x;y -DB=$ORIGIN -c a.c", "a.c") == "my-cc -DA=x;y -DB=$ORIGIN -c a.c");
}

TEST_CASE("nvcc takes flags from the scan's environment, unless its command sets them") {
    ::setenv("NVCC_APPEND_FLAGS", "-arch=sm_50 -DB", 1);
    const std::vector<std::string> calls = {call_in("nvcc -c k.cu"), call_in("NVCC_APPEND_FLAGS= nvcc -c k.cu"),
                                            call_in("g++ -c k.cu")};
    ::unsetenv("NVCC_APPEND_FLAGS");
    CHECK(calls == std::vector<std::string>{"nvcc -c k.cu -arch=sm_50 -DB", "nvcc -c k.cu", "g++ -c k.cu"});
}

TEST_CASE("Kokkos's wrapper compiles C++ as CUDA") {
    CHECK(call_in("nvcc_wrapper -c a.cpp", "a.cpp") == "nvcc_wrapper -c a.cpp -x cu");
    CHECK(call_in("nvcc_wrapper --host-only -c a.cpp", "a.cpp") == "nvcc_wrapper --host-only -c a.cpp");
    const std::string launcher = "kokkos_launch_compiler nvcc_wrapper c++ c++ ";
    CHECK(call_in(launcher + "-DKOKKOS_DEPENDENCE -c a.cpp", "a.cpp") ==
          "nvcc_wrapper -DKOKKOS_DEPENDENCE -c a.cpp -x cu");
    CHECK(call_in(launcher + "-c a.cpp", "a.cpp") == "c++ -c a.cpp");
}

TEST_CASE("a command that is not understood says so") {
    CHECK_THAT(call_in("sh -c 'nvcc $FLAGS -c k.cu'"), Catch::Contains("leaves $FLAGS to a shell"));
    CHECK_THAT(call_in("nvcc `pkg-config --cflags x` -c k.cu"), Catch::Contains("to a shell"));
    CHECK_THAT(call_in("python3 build.py -c k.cu"), Catch::Contains("runs python3"));
    CHECK_THAT(call_in("cd o && cmake -D verbose=1 -P k.cu.o.cmake"), Catch::Contains("runs cmake"));
    CHECK_THAT(call_in(""), Catch::Contains("empty"));
}

TEST_CASE("the steps that Ninja lists beside the compilations are passed over") {
    const test::Tree tree{{"db.json", R"([{"directory": ".", "file": "k.cu", "command": ""},
        {"directory": ".", "file": "k.cu", "command": "cd sub && nvcc -c ../k.cu"}, {"directory": ".", "file": "", "command": ""},
        {"directory": ".", "file": "CMakeLists.txt", "command": "cmake --regenerate-during-build"}])"}};
    const std::vector<CompileCommand> commands = read_database(tree.path() / "db.json");
    REQUIRE(commands.size() == 1);
    CHECK(commands[0].directory.filename() == "sub");
}
