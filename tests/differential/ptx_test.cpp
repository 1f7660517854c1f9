#include "base/io/file.h"
#include "base/syntax/source_file.h"
#include "base/syntax/text.h"
#include "knowledge/rules/catalog.h"
#include "knowledge/rules/device_limits.h"
#include "machine/sdk/toolkit.h"
#include "support/scanning.h"
#include "support/support.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace gpucompat;
using namespace gpucompat::test;

TEST_CASE("each group of instructions is refused exactly where the real ptxas refuses it") {
    const auto [id, version] =
        GENERATE(table<std::string, std::string>({{"cuda@11.8", "7.8"}, {"cuda@12.4", "8.4"}, {"cuda@13.0", "9.0"}}));
    const Release release = *parse_release(id);
    const std::filesystem::path ptxas = sdk(folder_name(release)) / "bin/ptxas";
    if (!have(ptxas)) {
        return;
    }
    const Tree tree;
    for (const std::string& architecture : Catalog().architectures_on(release)) {
        std::string taken;
        std::string refused;
        std::size_t kernels = 0;
        for (const PtxGroup& group : ptx_groups()) {
            REQUIRE(ptx_group_of(read_ptx(group.example).uses.back()) == &group);
            (group.is_on(release, architecture).value() ? taken : refused) +=
                fmt::format(".entry k{}() {{ .reg .pred p; .reg .b8 b; .reg .b16 h; .reg .b32 r; .reg .b64 l; {} }}\n",
                            ++kernels, group.example);
        }
        const auto assemble = [&, ptx = version](const std::string& code) {
            tree.write("a.ptx", fmt::format(".version {}\n.target {}\n.address_size 64\n{}", ptx, architecture, code));
            return run_process({ptxas, "-O0", "-arch", architecture, "a.ptx", "-o", "a.cubin"}, tree.path());
        };
        INFO(id << ' ' << architecture);
        const ProcessResult of_taken = assemble(taken);
        INFO(of_taken.err);
        CHECK(of_taken.status == 0);
        // ptxas names every line that it refuses, unless one does not even parse.
        const std::string errors = assemble(refused).err;
        const std::vector<std::string_view> lines = split(refused, '\n');
        for (std::size_t i = 0; i < lines.size(); ++i) {
            INFO(lines[i]);
            CHECK((contains(errors, fmt::format("line {}; error", i + 4)) ||
                   assemble(std::string(lines[i]) + '\n').status != 0));
        }
    }
}

TEST_CASE("the table knows each instruction of libcu++'s cuda/ptx") {
    const std::filesystem::path folder = sdk("cuda-13.0") / "include/cccl/cuda/__ptx/instructions/generated";
    if (!have(folder)) {
        return;
    }
    std::size_t count = 0;
    std::set<std::string> unknown;
    for (const std::filesystem::directory_entry& header : std::filesystem::directory_iterator(folder)) {
        const SourceFile file(header.path(), read_file(header.path()));
        std::optional<std::string> assembly;
        for (const Token& token : file.tokens()) {
            if (token.text == "asm") {
                assembly.emplace();
            } else if (assembly && token.kind == TokenKind::string) {
                *assembly += token.text.substr(1, token.text.size() - 2);
            } else if (assembly && !assembly->empty()) {
                for (const PtxUse& use : read_ptx(replaced(replaced(*assembly, "\\n", "\n"), "\\t", " ")).uses) {
                    ++count;
                    if (ptx_group_of(use) == nullptr) {
                        unknown.insert(use.name);
                    }
                }
                assembly.reset();
            }
        }
    }
    CHECK(count > 1000);
    CAPTURE(unknown);
    CHECK(unknown.empty());
}

TEST_CASE("an instruction is found behind braces, labels, predicates and comments") {
    const PtxCode code =
        read_ptx("$( // wgmma;\n .reg .pred %p<2>;\n AGAIN${:uid}: @!%p1 ld.shared::cta .v2.u32 $($0, $1$), "
                 "[$2]; /* exit; */ DONE:mov.u32 %0, %%tid.x; $) bar.sync 0");
    CHECK(code.uses ==
          std::vector<PtxUse>{{"ld.shared::cta.v2.u32", 2}, {"mov.u32", 2}, {"%tid.x", 0}, {"bar.sync", {}}});
    CHECK(code.declared == std::set<std::string>{"%p"});
}

TEST_CASE("qualifiers may come in any order, but for types and the like") {
    CHECK(ptx_group_of({"ld.u32.nc.global", 2}) == ptx_group_of({"ld.global.nc.u32", 2}));
    CHECK(ptx_group_of({"ld.u32.nc.global", 2}) != nullptr);
    CHECK(ptx_group_of({"cvt.rn.f16x2.e4m3x2", 2}) != nullptr);
    CHECK(ptx_group_of({"cvt.rn.e4m3x2.f16x2", 2}) == nullptr);
    CHECK(ptx_group_of({"ld.global.global.u32", 2}) == nullptr);
}

TEST_CASE("inline PTX gets the verdict of each release's ptxas, and ? where that was never asked") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    constexpr Status ok = Status::ok;
    constexpr Status broken = Status::broken;
    constexpr Status unknown = Status::incomplete;
    const auto [statement, architecture, expected] =
        GENERATE_COPY(table<std::string, std::string, std::vector<Status>>({
            {R"("fence.acquire.sync_restrict::shared::cluster.cluster;")", "sm_90", {broken, ok, ok}},
            {R"("fence.acquire.gpu;")", "sm_80", {broken, ok, broken}},
            {R"("max.f32 %0, %0, %0;" : "+f"(*p))", "sm_90", {ok, ok, ok}},
            {R"("max.f32 %0, %0, %0, %0;" : "+f"(*p))", "sm_90", {broken, broken, broken}},
            {R"("mov.u32 %0, %laneid;" : "=f"(*p))", "sm_80", {ok, ok, ok}},
            {R"("mov.u32 %0, %laneid; griddepcontrol.wait;" : "=f"(*p))", "sm_80", {broken, broken, broken}},
            {R"("mov.u32 %0, %%clusterid.x;" : "=f"(*p))", "sm_80", {broken, broken, broken}},
            {R"("{ .reg .b32 %%t<2>; mov.b32 %%t1, %0; }" :: "f"(*p))", "sm_80", {ok, ok, ok}},
            {R"("mov.u32 %0, %%made_up;" : "=f"(*p))", "sm_80", {unknown, unknown, unknown}},
            {R"("fence.made_up.gpu;")", "sm_90", {unknown, unknown, unknown}},
        }));
    CAPTURE(statement);
    const Tree tree{{"a.cu", "__global__ void k(float* p) { asm volatile(" + statement + "); }\n"}};
    write_database(tree, {"a.cu"}, {"-arch=" + architecture});
    const Report report = scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4,cuda@13.0,cuda@13.2"));
    CHECK(std::vector{status_on(report, "cuda@12.4"), status_on(report, "cuda@13.0"), status_on(report, "cuda@13.2")} ==
          expected);
    CHECK(
        std::ranges::all_of(report.unchecked, [](const Unchecked& each) { return contains(each.reason, "made_up"); }));
}

TEST_CASE("a function that becomes a refused instruction fails where the real nvcc fails on it") {
    const std::filesystem::path nvcc = sdk("cuda-12.4") / "bin/nvcc";
    if (!have(nvcc)) {
        return;
    }
    const std::string architecture = GENERATE("-arch=sm_60", "-arch=sm_75");
    const Tree tree{{"a.cu", "__global__ void k(int* p) { *p = __ballot(*p); }\n"}};
    write_database(tree, {"a.cu"}, {architecture});
    const bool builds = run_process({nvcc, architecture, "-cubin", "a.cu"}, tree.path()).status == 0;
    CHECK(builds == (architecture == "-arch=sm_60"));
    CHECK(errors_on(scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4")), "cuda@12.4") ==
          (builds ? std::vector<std::string>() : std::vector<std::string>{"a.cu:1:34 __ballot"}));
}

TEST_CASE("a member that is named like such a function is not that function") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.cu",
                     "#include <cooperative_groups.h>\nusing namespace cooperative_groups;\n"
                     "__global__ void k(int* p) { *p = tiled_partition<32>(this_thread_block()).ballot(*p); }\n"}};
    write_database(tree, {"a.cu"}, {"-arch=sm_75"});
    CHECK(status_on(scan(options_for(tree, {"cuda-12.4"}, "cuda@12.4")), "cuda@12.4") == Status::ok);
}
