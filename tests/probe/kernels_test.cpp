// The kernels, through the probe's own compile step and real compilers.
#include "support.h"
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

#include <catch2/catch.hpp>

using namespace gpucompat::probe;
using namespace gpucompat::probe::test;
using Catch::Contains;
using Catch::StartsWith;

namespace {

const Seconds limit(600);
const std::string fat_binary_magic = "\x50\xED\x55\xBA";

Setup setup_of(const Toolkit& toolkit) {
    Worker worker([&](const Worker::Send& send) { send(survey_toolkit(toolkit)); });
    return {.platform = toolkit.platform, .toolkit = worker.receive(limit, "the survey").data.get<Toolkit>()};
}

Setup setup_of(const std::string& release) {
    return setup_of(toolkit_at(sdk(release), Platform::cuda));
}

Message compile(const Compilation& compilation) {
    return compile_all({compilation}, limit).at(compilation);
}

std::string image_of(const Compilation& compilation) {
    const Message result = compile(compilation);
    INFO(compilation.kernel << ": " << result.outcome.message);
    REQUIRE(result.outcome.status == Status::pass);
    return result.data.get<std::string>();
}

} // namespace

TEST_CASE("nvcc compiles each CUDA kernel for the oldest GPU that its probe admits") {
    if (!have(sdk("cuda-12.4") / "bin/nvcc")) {
        return;
    }
    const Setup setup = setup_of("cuda-12.4");
    std::set<std::string> kernels = {"wavefront"};
    for (const Probe& probe : catalog()) {
        if (probe.platform != Platform::rocm && kernels.insert(probe.kernel).second) {
            const int sm = std::max(probe.needs.sm, 50);
            const Device device = {0, "", "sm_" + std::to_string(sm), sm};
            CHECK_THAT(image_of(setup.compilation(device, probe.kernel)),
                       StartsWith("\177ELF") && Contains(".text." + probe.kernel));
        }
    }
    for (const auto& file : std::filesystem::directory_iterator(source_directory() / "src/tools/probe/kernels")) {
        CHECK(kernels.contains(file.path().stem()));
    }
}

TEST_CASE("the built-in PTX assembles for old and new GPUs") {
    const auto [release, sm] =
        GENERATE(table<std::string, std::string>({{"cuda-11.8", "sm_35"}, {"cuda-13.0", "sm_120"}}));
    if (!have(sdk(release) / "bin/ptxas")) {
        return;
    }
    const Folder folder;
    const CommandResult result = run_command({sdk(release) / "bin/ptxas", "-arch", sm,
                                              folder.write("a.ptx", built_in_ptx()), "-o", folder.path / "a.cubin"});
    INFO(result.output);
    CHECK(result.status == 0);
}

TEST_CASE("a toolkit tells its release and its architectures, which decide the code for a device") {
    if (!have(sdk("cuda-11.8") / "bin/nvcc") || !have(sdk("cuda-13.0") / "bin/nvcc")) {
        return;
    }
    const Setup old = setup_of("cuda-11.8");
    CHECK(old.toolkit.version == Version{11, 8});
    const Compilation for_blackwell = old.compilation({0, "", "sm_120", 120}, "affine");
    CHECK(for_blackwell.output == Output::ptx);
    CHECK(for_blackwell.flags == Words{"--gpu-architecture=compute_90"});

    const Setup recent = setup_of("cuda-13.0");
    const Probe& native = *std::ranges::find(catalog(), "native-code", &Probe::id);
    const Outcome on_volta = settled(native, recent, {0, "", "sm_70", 70}).value();
    CHECK(on_volta.status == Status::fail);
    CHECK(on_volta.message == "CUDA 13.0 no longer compiles for sm_70");
}

TEST_CASE("a project's flags reach its compiler") {
    if (!have(sdk("cuda-13.0") / "bin/nvcc")) {
        return;
    }
    const Setup setup = setup_of("cuda-13.0");
    CHECK_THAT(image_of(setup.compilation(builds_for("75-real;90").at(0))), StartsWith(fat_binary_magic));

    const Outcome refused = compile(setup.compilation(builds_for("sm_70").at(0))).outcome;
    CHECK(refused.status == Status::fail);
    CHECK_THAT(refused.message, Contains("Unsupported gpu architecture 'compute_70'"));
    CHECK_THAT(refused.advice, StartsWith("Take that architecture out"));
}

TEST_CASE("a project that compiles CUDA with clang gives a fat binary too") {
    if (!have(sdk("cuda-12.4") / "bin/ptxas") || !have(gpucompat::find_program("clang++-22").value_or("clang++-22"))) {
        return;
    }
    const Build build = {.dialect = Dialect::clang,
                         .compiler = "clang++-22",
                         .architecture_flags = {"--offload-arch=sm_80"},
                         .toolchain_flags = {"--cuda-path=" + sdk("cuda-12.4").string()}};
    CHECK_THAT(image_of(Setup().compilation(build)), StartsWith(fat_binary_magic));
}

TEST_CASE("the real hiprtc makes code objects of the HIP kernels") {
    const std::filesystem::path runtime = "/usr/lib/x86_64-linux-gnu/libamdhip64.so.5";
    if (!have(runtime)) {
        return;
    }
    const Folder folder;
    folder.link("lib/libamdhip64.so.5", runtime);
    const Setup setup = setup_of(toolkit_at(folder.path, Platform::rocm));
    const auto [kernel, target] =
        GENERATE(table<std::string, std::string>({{"affine", "gfx90a:sramecc+:xnack-"}, {"wavefront", "gfx1030"}}));
    CHECK_THAT(image_of(setup.compilation({0, "", target, 0}, kernel)),
               StartsWith("\177ELF") && Contains("amdgcn-amd-amdhsa--" + target) && Contains(kernel + ".kd"));
}

TEST_CASE("clang compiles the HIP kernels with the newest headers") {
    if (!have(sdk("rocm-7.2")) || !have(gpucompat::find_program("clang++-22").value_or("clang++-22"))) {
        return;
    }
    const auto [kernel, target] =
        GENERATE(table<std::string, std::string>({{"affine", "gfx1100"}, {"wavefront", "gfx942"}}));
    // The header sets have no device libraries to link with, so this stops at assembly.
    const Words flags = {"--offload-arch=" + target, "--rocm-path=" + sdk("rocm-7.2").string(), "-nogpulib", "-S"};
    CHECK_THAT(image_of({Platform::rocm, kernel, "", "clang++-22", Dialect::clang, Output::bundle, flags}),
               Contains("amdgcn-amd-amdhsa--" + target) && Contains(".amdhsa_kernel " + kernel));
}

TEST_CASE("the host rounds as the narrow formats do") {
    CHECK(rounded(0, 4) == 0);
    CHECK(rounded(17, 4) == 16);
    CHECK(rounded(19, 4) == 20);
    CHECK(rounded(250, 4) == 256);
    CHECK(rounded(2047, 11) == 2047);
    CHECK(rounded(62501, 11) == 62496);
}
