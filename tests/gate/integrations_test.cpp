#include "base/io/json.h"
#include "gate/checkout.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

/// Requires the script to end with `status`, and gives all that it printed.
std::string output_of(const Checkout& tree, int status, const std::string& script,
                      const std::vector<std::string>& arguments = {}) {
    const ProcessResult result = tree.shell(script, arguments);
    INFO(script << '\n' << result.out << result.err);
    REQUIRE(result.status == status);
    return result.out + result.err;
}

/// Makes `tool`, a checkout of gpucompat with no code, and `release`, whose archive starts the built program. Then it
/// takes that program off PATH.
constexpr const char* make_release = R"sh(mkdir -p tool/{cmake,include,rules,src} release
    cp -r "$1"/{CMakeLists.txt,pyproject.toml,.pre-commit-hooks.yaml,scripts} tool
    name=$(tool/scripts/release-archive name)
    mkdir -p "$name/bin"
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$(command -v gpucompat)" >"$name/bin/gpucompat"
    chmod +x "$name/bin/gpucompat"
    tar -czf "release/$name.tar.gz" "$name"
    tool/scripts/release-archive sources >release/SOURCES
    (cd release; sha256sum *.tar.gz >SHA256SUMS)
    export GPUCOMPAT_RELEASE_URL=file://$PWD/release PATH=${PATH#*:}
    )sh";

} // namespace

TEST_CASE("the installed gate stops a CUDA build before the first compile, until fix --write", "[integrations]") {
    if (!have(sdk("cuda-13.0") / "bin/nvcc")) {
        return;
    }
    // CMake links a program to identify nvcc, and the header sets lack the runtime. It is never run, so it may do
    // without.
    const Checkout tree{{"libs/libcudadevrt.a", "!<arch>\n"},
                        {"libs/libcudart_static.a", "!<arch>\n"},
                        {"my app/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(app CUDA)
find_package(gpucompat REQUIRED)
add_library(app OBJECT notes.txt)
gpucompat_check(TARGET app TARGETS cuda@12.4 cuda@13.0)
target_sources(app PRIVATE wait.cu)
target_compile_definitions(app PRIVATE WITH_WAIT)
)"},
                        {"my app/notes.txt", ""},
                        {"my app/other.c", breaks_on_13},
                        {"my app/wait.cu", "__global__ void nothing() {}\n#ifdef WITH_WAIT\n"
                                           "int finish() { return cudaThreadSynchronize(); }\n#endif\n"}};
    output_of(tree, 0, R"(cmake --install "$1" --prefix prefix
        export LIBRARY_PATH=$PWD/libs CUDAFLAGS=-Xlinker=--unresolved-symbols=ignore-all
        cmake -S 'my app' -B out -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix" \
            -DCMAKE_CUDA_COMPILER="$2/bin/nvcc" -DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_CUDA_ABI_COMPILED=ON)",
              {build_directory(), sdk("cuda-13.0")});
    for (const char* file : {"bin/gpucompat-probe", "include/gpucompat/scan.h", "share/man/man1/gpucompat.1"}) {
        CHECK(fs::file_size(tree.path() / "prefix" / file) > 0);
    }
    CHECK_THAT(output_of(tree, 1, "cmake --build out"), Contains("wait.cu:3:23: error: cudaThreadSynchronize") &&
                                                            !Contains("Building CUDA") && !Contains("other.c"));
    output_of(tree, 0,
              "cd 'my app'; ../prefix/bin/gpucompat fix wait.cu -p ../out --target cuda@12.4,cuda@13.0 --write");
    CHECK_THAT(output_of(tree, 0, "cmake --build out"), Contains("Building CUDA"));
}

TEST_CASE("the pre-commit hook installs itself, and refuses a commit that breaks a target", "[integrations]") {
    if (!have(sdk("cuda-12.4")) || !have(find_program("pre-commit").value_or("/usr/bin/pre-commit"))) {
        return;
    }
    const Checkout tree{{"app/.gpucompat.json", R"({"targets": "cuda@13.0"})"},
                        {"app/old.c", breaks_on_13},
                        {"app/host.c", "int a;\n"},
                        {"app/new file.c", breaks_on_13}};
    output_of(tree, 0, make_release + std::string(R"(touch tool/{cmake,include,rules,src}/kept
        tool/scripts/release-archive sources >release/SOURCES
        cd tool; git init -q; git add .; git commit -qm hooks
        echo "repos: [{repo: '$PWD', rev: '$(git rev-parse HEAD)', hooks: [id: gpucompat]}]" >../app/.pre-commit-config.yaml
        cd ../app; git init -q; git add .[a-z]*.* old.c; git commit -qm first; pre-commit install
        git add host.c; git commit -m 'no GPU code')"),
              {source_directory()});
    CHECK_THAT(output_of(tree, 1, "PATH=${PATH#*:}; cd app; git add .; git commit -m breaks"),
               Contains("new file.c:2:25: error") && !Contains("old.c"));
    for (const std::string name : {"Makefile", "flags.mk", "setup.py", "pyproject.toml", "configure.ac"}) {
        CHECK_THAT(output_of(tree, 1, R"(PATH=${PATH#*:}; cd app; git reset -q --hard
                             echo '# a' >"$1"; git add "$1"; git commit -m build)",
                             {name}),
                   Contains(name + " changed") && Contains("old.c:2:25: error"));
    }
}

TEST_CASE("the action annotates, summarises and writes SARIF with a fix", "[integrations]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"src/a.c", breaks_on_13}};
    CHECK_THAT(output_of(tree, 1, R"(GITHUB_STEP_SUMMARY=summary INPUT_PATH=src INPUT_TARGETS=cuda@13.0 \
        INPUT_SARIF='a b.sarif' INPUT_ARGS='-j 1 --output html=a.html' "$1/scripts/action")",
                         {source_directory()}),
               Contains("::error file=src/a.c,line=2,col=25"));
    CHECK_THAT(tree.read("summary"), Contains("gpucompat failed"));
    CHECK_THAT(tree.read("a.html"), Contains("<ins>+ int wait(void) { return cudaDeviceSynchronize(); }</ins>"));
    const Json change = read_json(tree.path() / "a b.sarif")["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    CHECK(change.at("replacements") == Json::parse(R"([{"insertedContent": {"text": "cudaDeviceSynchronize"},
        "deletedRegion": {"startLine": 2, "startColumn": 25, "endLine": 2, "endColumn": 46}}])"));
}

TEST_CASE("the action takes a release's archive only if it is of these sources and has its sum", "[integrations]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const auto [change, status, expected] = GENERATE(table<std::string, int, std::string>({
        {"INPUT_PATH=app INPUT_TARGETS=cuda@13.0 tool/scripts/action", 1, "::error file=app/a.c,line=2"},
        {"tool/scripts/action download; rm -r release; INPUT_PATH=app tool/scripts/action", 0, "no CUDA break on 12.4"},
        {"echo >>release/$name.tar.gz; tool/scripts/action", 2, "SHA-256"},
        {": >release/SHA256SUMS; tool/scripts/action download", 2, "SHA-256"},
        {"touch tool/src/new.cpp; GITHUB_OUTPUT=out tool/scripts/action download; cat out", 0, "build=true"},
    }));
    const Checkout tree{{"app/a.c", breaks_on_13}};
    CHECK_THAT(output_of(tree, status, make_release + change, {source_directory()}), Contains(expected));
}

TEST_CASE("the GitLab job in the manual writes the artifacts that it names", "[integrations]") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Checkout tree{{"a.c", breaks_on_13}};
    output_of(tree, 0, R"sh(eval "$(sed -n '/^  script:/{n;s/^ *- //p}' "$1/docs/ci.md")"
        test -s "$(sed -n 's/^ *codequality: //p' "$1/docs/ci.md")"
        test -s "$(sed -n 's/^ *junit: //p' "$1/docs/ci.md")")sh",
              {source_directory()});
    CHECK(read_json(tree.path() / "code-quality.json").at(0).at("location").at("path") == "a.c");
}

TEST_CASE("completions and the man page know the program's options", "[integrations]") {
    const Checkout tree;
    const auto offers = [&](const std::vector<std::string>& words) {
        return output_of(tree, 0, R"(source <(gpucompat generate bash)
            COMP_WORDS=(gpucompat "$@"); COMP_CWORD=$#; _gpucompat; echo "${COMPREPLY[*]}")",
                         words);
    };
    CHECK(offers({"mer"}) == "merge\n");
    CHECK(offers({"sdk", "in"}) == "install\n");
    CHECK(offers({"scan", "src", "--upd"}) == "--update-baseline\n");
    CHECK(offers({"scan", "--format", "git"}) == "github gitlab\n");
    CHECK(offers({"scan", "sr"}) == "\n");
    CHECK_THAT(tree.run({"generate", "man"}).out, Contains(".SS gpucompat sdk add") && Contains("changed\\-since"));
}
