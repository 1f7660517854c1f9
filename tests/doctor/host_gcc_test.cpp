#include "machine/toolchain/host_gcc.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;

TEST_CASE("the newest GCC that has C++ headers is used, whatever the distribution's layout") {
    const auto [directory, headers] = GENERATE(table<std::string, std::string>({
        {"lib/gcc/x86_64-linux-gnu/12", "include/c++/12"},
        {"lib64/gcc/x86_64-suse-linux/12", "include/c++/12"},
        {"lib/gcc/x86_64-pc-linux-gnu/12.2.1", "lib/gcc/x86_64-pc-linux-gnu/12.2.1/include/g++-v12"},
        {"lib/gcc/x86_64-conda-linux-gnu/12.4.0", "lib/gcc/x86_64-conda-linux-gnu/12.4.0/include/c++"},
    }));
    const test::Tree prefix{{directory + "/crtbegin.o", ""},
                            {headers + "/cstdlib", ""},
                            {"lib/gcc/x86_64-unknown-linux/9/crtbegin.o", ""},
                            {"include/c++/9/cstdlib", ""},
                            {"lib/gcc/x86_64-linux-gnu/14/crtbegin.o", ""},
                            {"lib/gcc/riscv64-linux-gnu/15/crtbegin.o", ""},
                            {"include/c++/15/cstdlib", ""}};
    const HostGcc gcc = find_gcc({prefix.path() / "none", prefix.path()});
    CHECK(gcc.directory == prefix.path() / directory);
    CHECK(gcc.major == 12);
    CHECK(gcc.holds(prefix.path() / headers / "vector"));
    CHECK_FALSE(gcc.holds(prefix.path() / "include/other.h"));
}

TEST_CASE("a machine with no C++ headers is told what to install, and can still read C") {
    const test::Tree prefix{{"lib/gcc/x86_64-linux-gnu/12/crtbegin.o", ""}, {"c/stdlib.h", ""}, {"own/cstdlib", ""}};
    const HostGcc gcc = find_gcc({prefix.path()});
    CHECK(gcc.major == 12);
    CHECK_THROWS_WITH(require_headers_of(StandardLibrary::cxx, gcc, {prefix.path() / "c"}),
                      Contains("C++ library") && Contains("dnf install gcc-c++"));
    CHECK_NOTHROW(require_headers_of(StandardLibrary::c, gcc, {prefix.path() / "c"}));
    CHECK_NOTHROW(require_headers_of(StandardLibrary::cxx, gcc, {prefix.path() / "own"}));
}
