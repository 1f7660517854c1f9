// What the probe reads from a project and from the machine.
#include "support.h"
#include "tools/probe/setup.h"

#include <catch2/catch.hpp>

#include <unistd.h>

using namespace gpucompat::probe;
using namespace gpucompat::probe::test;
using Catch::Contains;

namespace {

std::vector<Build> builds_of(const Folder& folder, const Words& commands) {
    Words entries;
    for (const std::string& command : commands) {
        entries.push_back(R"({"directory": ")" + folder.path.string() + R"(", "file": ")" +
                          gpucompat::split_command(command).back() + R"(", "command": ")" + command + "\"}");
    }
    folder.write("compile_commands.json", "[" + gpucompat::join(entries, ",") + "]");
    return read_builds(folder.path);
}

Build build_of(const std::string& command) {
    return builds_of(Folder(), {command}).at(0);
}

} // namespace

TEST_CASE("nvcc's architecture flags are read in each spelling") {
    const auto [command, flags] = GENERATE(table<std::string, Words>({
        {"nvcc -gencode arch=compute_80,code=sm_80 -c a.cu", {"-gencode=arch=compute_80,code=sm_80"}},
        {R"(nvcc \"--generate-code=arch=compute_80,code=[compute_80,sm_80]\" -x cu -c a.cpp)",
         {"--generate-code=arch=compute_80,code=[compute_80,sm_80]"}},
        {"ccache /opt/cuda/bin/nvcc -arch sm_75 -O3 -c a.cu", {"-arch=sm_75"}},
        {"nvcc -arch=compute_70 -code sm_70,sm_75 a.cu", {"-arch=compute_70", "-code=sm_70,sm_75"}},
        {"nvcc -gencode=arch=compute_80,code=lto_80 a.cu", {"-gencode=arch=compute_80,code=sm_80"}},
        {"nvcc -Xcompiler -arch=x86-64 -Xptxas -arch=sm_1 a.cu", {}},
    }));
    CHECK(build_of(command).architecture_flags == flags);
}

TEST_CASE("a build keeps its compiler, its toolchain and its kind of output") {
    const Build nvcc = build_of("/opt/cuda/bin/nvcc -ccbin /usr/bin/g++-10 -DX=1 -ptx a.cu");
    CHECK(nvcc.compiler == "/opt/cuda/bin/nvcc");
    CHECK(nvcc.toolchain_flags == Words{"-ccbin=/usr/bin/g++-10"});
    CHECK(nvcc.output == Output::ptx);

    const Build clang = build_of("clang++-19 --cuda-gpu-arch=sm_80 --cuda-path=/opt/cuda -c a.cu");
    CHECK((clang.platform == Platform::cuda && clang.dialect == Dialect::clang));
    CHECK(clang.toolkit_root == "/opt/cuda");

    const Build hip = build_of("/opt/rocm/llvm/bin/clang++ --offload-arch=gfx90a:xnack- -x hip -c a.cu");
    CHECK(hip.platform == Platform::rocm);
    CHECK(hip.architecture_flags == Words{"--offload-arch=gfx90a:xnack-"});
    CHECK(build_of("hipcc -c a.cpp").platform == Platform::rocm);
}

TEST_CASE("each distinct build of device code is kept once") {
    const auto builds = builds_of(Folder(), {"g++ -c main.cpp", "nvcc -c host.cpp", "nvcc -arch=sm_80 -DA a.cu",
                                             "nvcc -arch=sm_80 -DB b.cu", "nvcc -arch=sm_90a c.cu"});
    REQUIRE(builds.size() == 2);
    CHECK(builds[0].file == "a.cu");
    CHECK(builds[1].file == "c.cu");

    const auto replaced = with_architectures(builds, builds_for("75-real"));
    REQUIRE(replaced.size() == 1);
    CHECK(replaced[0].compiler == "nvcc");
    CHECK(replaced[0].architecture_flags == Words{"-gencode=arch=compute_75,code=sm_75"});
}

TEST_CASE("options files are followed, as Windows saves them too") {
    const Folder folder;
    folder.write("flags.rsp", "\xEF\xBB\xBF-arch=sm_86\r\n-I\"a b\"\r\n");
    folder.write("loop.rsp", "--options-file loop.rsp");
    CHECK(builds_of(folder, {"nvcc --options-file flags.rsp a.cu"}).at(0).architecture_flags == Words{"-arch=sm_86"});
    CHECK(builds_of(folder, {"nvcc -optf gone.rsp,loop.rsp -arch=sm_80 a.cu"}).size() == 1);
    CHECK_THROWS_WITH(builds_of(folder, {"nvcc --options-file gone.rsp a.cu"}), Contains("gone.rsp"));
}

TEST_CASE("a compile database with a byte order mark, CRLF and argument lists is read") {
    const Folder folder;
    const auto file = folder.write(
        "db.json", "\xEF\xBB\xBF[\r\n{\"file\": \"é.cu\", \"arguments\": [\"nvcc\", \"-arch\", \"sm_89\"]}\r\n]\r\n");
    CHECK(read_builds(file).at(0).architecture_flags == Words{"-arch=sm_89"});
}

TEST_CASE("a file that is not what was asked for is refused with the reason") {
    const Folder folder;
    CHECK_THROWS_WITH(read_builds(folder.path), Contains("CMAKE_EXPORT_COMPILE_COMMANDS"));
    CHECK_THROWS_WITH(read_builds(folder.write("a", "[{")), Contains("is not valid JSON"));
    CHECK_THROWS_WITH(read_builds(folder.write("a", "{}")), Contains("a compile database is an array"));
    CHECK_THROWS_WITH(read_builds(folder.write("a", R"([{"file": "a.cu"}])")), Contains("entry 1"));
    CHECK_THROWS_WITH(builds_of(folder, {"g++ a.cpp"}), Contains("no CUDA or HIP source"));
    CHECK_THROWS_WITH(read_driver_symbols(folder.write("a", R"({"schema": 1})")), Contains("not a scan report"));
    CHECK_THROWS_WITH(read_driver_symbols(folder.write("a", R"({"schema": 2})")), Contains("has schema 2"));
}

TEST_CASE("an architecture means what it means to the tool whose spelling it has") {
    const auto [spelling, flag] = GENERATE(table<std::string, std::string>({
        {"sm_80", "-gencode=arch=compute_80,code=[sm_80,compute_80]"},
        {"90a", "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"},
        {"120f-real", "-gencode=arch=compute_120f,code=sm_120f"},
        {"75-virtual", "-gencode=arch=compute_75,code=compute_75"},
        {"compute_100", "-gencode=arch=compute_100,code=compute_100"},
        {"8.6", "-gencode=arch=compute_86,code=sm_86"},
        {"12.0+PTX", "-gencode=arch=compute_120,code=[sm_120,compute_120]"},
        {"all-major", "-arch=all-major"},
        {"gfx90a:xnack+", "--offload-arch=gfx90a:xnack+"},
    }));
    CHECK(builds_for(spelling).at(0).architecture_flags == Words{flag});
    CHECK(builds_for("7.5 8.0;gfx942,90").size() == 2);
}

TEST_CASE("a driver's verdict follows the rules of minor-version compatibility") {
    const auto verdict = [](Platform platform, Version driver, Version toolkit) {
        const Setup setup = {.platform = platform, .toolkit = {.version = toolkit}, .driver = {.version = driver}};
        return setup.verdict() ? name_of(*setup.verdict()) : "none";
    };
    CHECK(verdict(Platform::cuda, {13, 0}, {11, 8}) == "full");
    CHECK(verdict(Platform::cuda, {12, 0}, {12, 9}) == "minor-compatible");
    CHECK(verdict(Platform::cuda, {12, 9}, {13, 0}) == "unsupported");
    CHECK(verdict(Platform::cuda, {10, 1}, {10, 2}) == "unsupported");
    CHECK(verdict(Platform::cuda, {12, 4}, {}) == "none");
    CHECK(verdict(Platform::rocm, {7, 0}, {6, 4}) == "unsupported");
    CHECK(verdict(Platform::rocm, {7, 15}, {10, 0}) == "full");
}

TEST_CASE("a desktop GPU is not given a Tegra's code") {
    const Setup setup = {.toolkit = {.architectures = {75, 80, 86, 87}}};
    CHECK(setup.best_sm({0, "", "sm_89", 89}) == 86);
    CHECK(setup.best_sm({0, "", "sm_87", 87}) == 87);
}

TEST_CASE("the project's compiler leads to its toolkit, through a link too") {
    const Folder folder;
    folder.write("cuda/targets/sbsa-linux/include/cuda.h", "#define CUDA_VERSION 12060\r\n");
    folder.write("cuda/lib64/libnvrtc.so.12", "");
    const auto nvcc = folder.write("cuda/bin/nvcc", "");
    std::filesystem::permissions(nvcc, std::filesystem::perms::owner_all);
    const Toolkit toolkit = find_toolkit(Platform::cuda, folder.link("elsewhere/nvcc", nvcc));
    CHECK(toolkit.version == Version{12, 6});
    CHECK_THAT(toolkit.rtc, Catch::EndsWith("cuda/lib64/libnvrtc.so.12"));
}

TEST_CASE("access to the AMD device nodes is judged for an ordinary user") {
    using std::filesystem::perms;
    const Folder devices;
    std::filesystem::permissions(devices.path, perms::all);
    const auto check = [&] {
        // Root may open anything, so the worker gives that up.
        Worker worker([&](const Worker::Send& send) {
            if (geteuid() == 0 && setuid(65534) != 0) {
                throw std::runtime_error("cannot give up root");
            }
            send({check_kfd(devices.path)});
        });
        return worker.receive(Seconds(600), "the check").outcome;
    };
    CHECK(check().status == Status::unsupported);
    std::filesystem::permissions(devices.write("kfd", ""), perms::none);
    CHECK_THAT(check().advice, Contains("usermod -aG"));
    std::filesystem::permissions(devices.path / "kfd", perms::all);
    CHECK_THAT(check().message, Contains("has no render node"));
    std::filesystem::permissions(devices.write("dri/renderD128", ""), perms::none);
    std::filesystem::permissions(devices.path / "dri", perms::all);
    CHECK_THAT(check().message, Contains("may not open") && Contains("renderD128"));
    std::filesystem::permissions(devices.write("dri/renderD129", ""), perms::all);
    CHECK(check().status == Status::pass);
}
