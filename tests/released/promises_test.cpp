// What was written against a released version, or stored by it, keeps working.
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "gpucompat/scan.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;

namespace {

std::filesystem::path released(const std::string& name) {
    return source_directory() / "tests/released/980f66d" / name;
}

void copy_project(const Tree& tree) {
    std::filesystem::copy(released("project"), tree.path(), std::filesystem::copy_options::recursive);
}

/// Every value of the old report is still there. Text for people may be reworded, and keys may be added.
void check_holds(const Json& report, const Json& old) {
    const Json now = report.flatten();
    const Json before = old.flatten();
    for (const auto& [pointer, value] : before.items()) {
        INFO(pointer);
        REQUIRE(now.contains(pointer));
        const bool is_prose = pointer == "/root" || pointer.ends_with("/message") || contains(pointer, "/details/");
        CHECK((is_prose || now[pointer] == value));
    }
    for (const char* const list : {"findings", "baselined", "unchecked", "checked_files"}) {
        CHECK(report[list].size() == old[list].size());
    }
}

} // namespace

TEST_CASE("released settings, rules and baselines give the released report") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree;
    copy_project(tree);
    const ProcessResult result = tree.gpucompat({"scan", "--sdk", sdk("cuda-12.4"), "--format", "json"});
    CHECK(result.status == 1);
    check_holds(Json::parse(result.out), read_json(released("report.json")));

    tree.write(".gpucompat.json", read_file(released("written-by-init.json")));
    const ProcessResult initial = tree.gpucompat({"scan", "--sdk", sdk("cuda-12.4"), "src/new.c"});
    CHECK(initial.status == 0);
    CHECK_THAT(initial.out, Contains("no CUDA break on 10.0-12.9"));
}

TEST_CASE("released shards merge into the released report") {
    const Tree tree;
    copy_project(tree);
    const ProcessResult result =
        tree.gpucompat({"merge", released("shard-1.json"), released("shard-2.json"), "--format", "json"});
    CHECK(result.status == 1);
    check_holds(Json::parse(result.out), read_json(released("report.json")));
    CHECK_NOTHROW(validate_json(read_json(released("report.json")), "report", "report.json"));
}

TEST_CASE("every released command keeps its options, and every rule its name") {
    const Tree tree;
    const std::string commands = read_file(released("options.txt"));
    for (const std::string_view line : split(commands, '\n')) {
        const auto words = split(line.substr(0, line.find(':')), ' ');
        std::vector<std::string> arguments(words.begin(), words.end());
        arguments.emplace_back("--help");
        const std::string help = replaced(replaced(tree.gpucompat(arguments).out, ",", " "), "\n", " ");
        for (const std::string_view option : split(line.substr(line.find(':') + 1), ' ')) {
            CHECK_THAT(help, Contains(" " + std::string(option) + " "));
        }
    }
    const std::string listed = tree.gpucompat({"rules", "list", "--format", "json"}).out;
    const std::string names = read_file(released("rule-names.txt"));
    for (const std::string_view name : split(names, '\n')) {
        INFO(name);
        CHECK(contains(listed, '"' + std::string(name) + '"'));
    }
}

TEST_CASE("the library's call that the manual shows still compiles, and gives every finding") {
    const Tree tree{
        {"a.c", "#include <cuda_runtime.h>\nint f(void) { return cudaThreadExit(); } // gpucompat: ignore[cuda/*]\n"}};
    const gpucompat::Report report = gpucompat::scan({.paths = {tree.path()}, .targets = "cuda@13.0"});
    CHECK(std::ranges::count(report.findings, "cudaThreadExit", &Finding::symbol) == 1);
}
