// Packages, libraries, reports and bad input. The GPU code is made here, so no toolkit is needed.
#include "gpucompat/error.h"
#include "inspecting.h"
#include "tools/binary/binary.h"

namespace gpucompat::test {
namespace {
using Catch::Contains;

/// pkg/ops.so has PTX for sm_80.
struct Package : Workshop {
    Package()
        : Workshop{{"code.fatbin", ptx_fatbin(80)}, {"ops.s", embedding("code.fatbin")}, {"pkg/__init__.py", ""}} {
        shell("cc -shared -Wl,-z,noexecstack ops.s -o pkg/ops.so");
    }

    /// Builds a library that defines the `exports`, and calls the `imports`.
    void library(const std::string& file, const std::string& exports, const std::string& imports = "",
                 const std::string& flags = "") const {
        std::string source;
        for (const std::string_view name : split(exports, ' ')) {
            source += "void " + std::string(name) + "(void) {}\n";
        }
        for (const std::string_view name : split(imports, ' ')) {
            source += replaced("void @(void); void use_@(void) { @(); }\n", "@", name);
        }
        write("library.c", source);
        shell(
            replaced("mkdir -p $(dirname @); cc -shared -fPIC -Wl,-z,noexecstack,-soname,$(basename @),--no-as-needed "
                     "library.c -o @ ",
                     "@", file) +
            flags);
    }
};

TEST_CASE("a folder, a wheel and both kinds of conda package give one verdict") {
    const Package package;
    package.shell("ln -s ops.so pkg/link.so; ln -s gone pkg/dangling; ln -s .. pkg/loop; cp ops.s pkg/data.zip;"
                  "python3 -m zipfile -c a.whl pkg/ops.so pkg/data.zip; tar -cjf a.tar.bz2 pkg;"
                  "cmake -E tar cf pkg-a.tar.zst --zstd pkg/ops.so; python3 -m zipfile -c a.conda pkg-a.tar.zst;"
                  "mkdir dist; cp a.whl dist");
    for (const std::string path : {"pkg", "a.whl", "a.tar.bz2", "a.conda", "dist"}) {
        INFO(path);
        CHECK(package.report(path + " --gpu H100").at("files").size() == 1);
        CHECK(package.inspect(path + " --gpu H100 --driver 12.0").status == 0);
        CHECK(package.inspect(path + " --gpu H100 --driver 11.8").status == 1);
    }
}

TEST_CASE("as a gate, every promised GPU must be there") {
    const Package package;
    CHECK(package.inspect("pkg --gpu A100,H100 --gpu 12.0 --driver 13.0").status == 0);
    CHECK(package.inspect("pkg --gpu A100 --gpu T4 --driver 13.0").status == 1);
    package.write(".gpucompat.json", R"({"gpus": ["T4", "H100"], "driver": "12.4"})");
    CHECK(package.inspect("pkg").status == 1);
    CHECK(package.inspect("pkg --gpu H100").status == 0);
    const ProcessResult newer = package.inspect("pkg --gpu B200");
    CHECK(newer.status == 1);
    CHECK_THAT(newer.out, Contains("it takes driver 570 (CUDA 12.8) or later"));
}

TEST_CASE("nothing to judge is no pass") {
    const Package package;
    package.library("plain/libplain.so", "f");
    CHECK(package.inspect("plain --gpu H100").status == 3);
    CHECK_THAT(package.inspect("ops.s --gpu H100").err, Contains("is no program"));
    CHECK_THAT(package.inspect("absent --gpu H100").err, Contains("does not exist"));
    CHECK_THAT(package.inspect("/dev/zero --gpu H100").err, Contains("neither a file nor a folder"));
}

TEST_CASE("a library that chooses among its kernels may leave some") {
    const Package package;
    std::string ampere = ptx_fatbin(80);
    put<std::uint16_t>(ampere, 16, 2);       // Now a cubin,
    put<std::uint64_t>(ampere, 56, 0x10000); // which cannot be opened.
    package.write("code.fatbin", ampere + ptx_fatbin(90));
    package.library("libcublasLt.so.12", "", "", "ops.s");
    package.library("libmine.so.12", "", "", "ops.s");
    CHECK(package.runs("libcublasLt.so.12 --driver 13.0", "H100") == "compiled");
    CHECK(package.runs("libcublasLt.so.12 --driver 13.0", "T4") == "no");
    CHECK(package.runs("libmine.so.12 --driver 13.0", "H100") == "partly");
}

TEST_CASE("names from a binary stay text in every format") {
    const Package package;
    package.write("<b>|`x`.fatbin", ptx_fatbin(90, "<script>\x1b[2J"));
    const ProcessResult result =
        package.inspect("'<b>|`x`.fatbin' --gpu T4 --output html=a.html --output markdown=a.md");
    CHECK_THAT(result.out, Contains("<script>\\x1b[2J"));
    CHECK_THAT(package.read("a.html"), Contains("&#60;script&#62;") && !Contains("<script>") && !Contains("<b>"));
    CHECK_THAT(package.read("a.md"), Contains("- `` <b>|`x`.fatbin ``") && Contains("| T4 | sm_75 | **no** |"));
    CHECK_THAT(package.inspect("pkg --output sarif=a.sarif").err, Contains("cannot write sarif"));
}

TEST_CASE("imports date a library, and the loader's search finds it or not") {
    const Package package;
    package.library("new/libcudart.so.12", "cudaMalloc cudaGraphAddNode_ptsz");
    package.library("old/libcudart.so.12", "cudaMalloc");
    package.library("new/libcuda.so.1", "cuInit cuGreenCtxCreate");
    const std::string links = "ops.s new/libcudart.so.12 new/libcuda.so.1";
    package.library("ops.so", "", "cudaMalloc cudaGraphAddNode_ptsz cuInit cuGreenCtxCreate", links);
    package.library("pkg/runpath.so", "", "cudaGraphAddNode_ptsz",
                    links + " '-Wl,--enable-new-dtags,-rpath,$ORIGIN/../new'");
    package.library("pkg/rpath.so", "", "cudaGraphAddNode_ptsz",
                    links + " '-Wl,--disable-new-dtags,-rpath,$ORIGIN/../new'");
    const auto runtime = [&](const std::string& file, const std::string& variables) {
        return package.report(file + " --gpu H100 --driver 13.0", variables).at("/files/0/libraries/0"_json_pointer);
    };
    CHECK(runtime("ops.so", "").at("oldest") == "cuda@12.2");
    CHECK(runtime("ops.so", "LD_LIBRARY_PATH=old").at("missing_symbols") == Json{"cudaGraphAddNode_ptsz"});
    CHECK(runtime("pkg/runpath.so", "").at("path") == "new/libcudart.so.12");
    CHECK(runtime("pkg/runpath.so", "LD_LIBRARY_PATH=old").at("path") == "old/libcudart.so.12");
    CHECK(runtime("pkg/rpath.so", "LD_LIBRARY_PATH=old").at("path") == "new/libcudart.so.12");
    CHECK_THAT(package.inspect("ops.so --gpu H100 --driver 12.2").out, Contains("cuGreenCtxCreate takes driver 550"));
}

/// The variable that gives a run the probe's stand-in for a driver: a V100, with CUDA 11.2.
std::string stand_in_driver(const Workshop& shop) {
    shop.shell("mkdir -p driver; ln -s " + shell_word(build_directory() / "tests/probe/stand-ins/libstand-in.so") +
               " driver/libcuda.so.1");
    return "LD_LIBRARY_PATH=" + shell_word(shop.path() / "driver");
}

TEST_CASE("for this machine, its GPU, its driver and its libraries count") {
    const Package package;
    const std::string machine = stand_in_driver(package);
    std::string code = replaced(ptx_fatbin(70), "8.0", "7.0");
    put<std::uint16_t>(code, 42, 7);
    package.write("code.fatbin", code);
    CHECK_THAT(package.inspect("pkg", machine).out,
               Contains("V100 (sm_70) with driver 460 (CUDA 11.2): the GPU code does not"));
    const ProcessResult tried = package.inspect("code.fatbin --probe", machine);
    CHECK(tried.status == 0);
    CHECK_THAT(tried.out, Contains("tried on this machine's sm_70: the driver loaded 1 container"));

    const std::string torch = "/lib/python3.12/site-packages/torch/lib/";
    package.library("new" + torch + "libc10.so", "_ZN3c105ErrorC2B5cxx11Ev");
    package.library("old" + torch + "libc10.so", "_ZN3c105ErrorC2Ev");
    for (const std::string environment : {"new", "old"}) { // PyTorch loads this, though the extension does not name it.
        package.library(environment + torch + "libc10_cuda.so", "_ZN3c104cuda12device_countEv");
    }
    package.library("ops.so", "", "_ZN3c105ErrorC2B5cxx11Ev _ZN3c104cuda12device_countEv PyModule_Create2",
                    "ops.s new" + torch + "libc10.so");
    CHECK(package.inspect("ops.so", machine + " VIRTUAL_ENV=new").status == 0);
    const ProcessResult other = package.inspect("ops.so", machine + " VIRTUAL_ENV=old");
    CHECK(other.status == 1);
    CHECK_THAT(other.out, Contains("nothing there exports _ZN3c105ErrorC2B5cxx11Ev\n"));
    CHECK_THAT(package.inspect("ops.so", machine).out, Contains("libc10.so: not found here"));
    CHECK(package.inspect("ops.so", machine).status == 1);
    CHECK(package.inspect("ops.so --gpu V100", machine).status == 0);
}

TEST_CASE("no cut of a binary is read") {
    const Package package;
    for (const std::string& whole : {package.read("pkg/ops.so"), package.read("code.fatbin")}) {
        CHECK(binary::read_binary(whole).containers.size() == 1);
        for (std::size_t size = 0; size < whole.size(); size += 7) {
            const std::string cut = whole.substr(0, size);
            REQUIRE_THROWS_AS(binary::read_binary(cut), Error);
        }
    }
}

TEST_CASE("damage is an error, or inside a folder leaves the verdict open") {
    const Package package;
    package.write("second.s", embedding("code.fatbin"));
    package.shell(
        "cc -shared -Wl,-z,noexecstack ops.s second.s -o two.so; python3 -m zipfile -c a.whl pkg;"
        "head -c -30 a.whl >cut.whl; tar -cjf - pkg | head -c -60 >cut.tar.bz2; head -c 5000 two.so >pkg/cut.so");
    std::string zeroed = package.read("two.so");
    const std::string code = package.read("code.fatbin");
    package.write("zeroed.so", zeroed.replace(zeroed.find(code), code.size(), code.size(), '\0'));
    for (const std::string file : {"cut.whl", "cut.tar.bz2", "pkg/cut.so", "zeroed.so"}) {
        const ProcessResult result = package.inspect(file + " --gpu H100");
        CHECK(result.status == 2);
        CHECK_THAT(result.err, Contains(file + ": it is cut short or damaged"));
    }
    const ProcessResult folder = package.inspect("pkg --gpu H100 --driver 13.0");
    CHECK(folder.status == 3);
    CHECK_THAT(folder.out, Contains("pkg/cut.so") && !Contains("code runs"));
}

TEST_CASE("a file with too much code to open it all is sampled, and still gives its toolkit") {
    const std::string seed = read_file(source_directory() / "tests/fuzz/binary_fuzzer/lz4.fatbin");
    const std::string small = ptx_fatbin(80);
    std::string large;
    while (large.size() < 2 * binary::checked_image_bytes) {
        large += small + seed;
    }
    CHECK(binary::read_binary(large).toolkit == Release{Family::cuda, 12, 4});
}

TEST_CASE("an archive that would unpack past the limit is refused by its headers") {
    const Workshop shop;
    shop.shell("truncate -s 1T zeros; tar -cf - zeros | head -c 100000 | gzip >bomb.tar.gz");
    CHECK_THAT(shop.inspect("bomb.tar.gz --gpu H100").err, Contains("unpacks past the limit"));
}

} // namespace
} // namespace gpucompat::test
