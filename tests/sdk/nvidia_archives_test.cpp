// NVIDIA's archives, from a server on loopback, on a machine with no conda client and no apt.
#include "base/download/http.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

fs::path server_python() {
    return find_program("python3").value_or("/usr/bin/python3");
}

ProcessResult run_with_mirror(const test::Tree& home, const std::string& fault, const std::vector<std::string>& words) {
    std::vector<std::string> command = {server_python(),
                                        test::source_directory() / "tests/sdk/archive_server.py",
                                        fault,
                                        "/usr/bin/env",
                                        "--unset=MAMBA_EXE",
                                        "--unset=CONDA_EXE",
                                        "--unset=no_proxy",
                                        "--unset=NO_PROXY",
                                        fault == "proxy" ? "A=" : "no_proxy=127.0.0.1",
                                        "PATH=" + (home.path() / "bin").string(),
                                        "XDG_DATA_HOME=" + (home.path() / "data").string(),
                                        test::build_directory() / "gpucompat"};
    command.insert(command.end(), words.begin(), words.end());
    return run_process(command, home.path());
}

} // namespace

TEST_CASE("a release's headers come from the archives that its manifest names", "[sdk]") {
    if (!test::have(server_python())) {
        return;
    }
    const test::Tree home;
    REQUIRE(run_with_mirror(home, "none", {"sdk", "install", "--into", "to", "cuda@11.5"}).status == 0);
    CHECK(home.read("to/cuda-11.5/include/alias.h") == "#define CUDA_VERSION 11050\n");
    CHECK_FALSE(is_symlink(home.path() / "to/cuda-11.5/include/alias.h"));
    CHECK(exists(home.path() / "to/cuda-11.5/include/crt/host_config.h"));
    CHECK_FALSE(exists(home.path() / "to/cuda-11.5/lib"));
    CHECK_THAT(home.read("requests"), Catch::StartsWith("/redistrib_11.5.2.json") && !Contains("cuda_crt"));

    home.write("requests", "");
    REQUIRE(run_with_mirror(home, "proxy", {"sdk", "install", "cuda@13.0"}).status == 0);
    CHECK_THAT(home.read("requests"), Catch::StartsWith("http://") && Contains("cuda_crt") && !Contains("cuda_nvcc"));
    CHECK_THAT(run_with_mirror(home, "none", {"sdk", "install", "--with-compiler", "cuda@12.3"}).err,
               Contains("without --with-compiler"));
}

TEST_CASE("a download is tried again after a passing fault, and not for a file that is absent", "[sdk]") {
    if (!test::have(server_python())) {
        return;
    }
    const std::string fault = GENERATE("busy", "cut-once");
    const test::Tree home;
    CHECK(run_with_mirror(home, "absent", {"sdk", "install", "--into", "to", "cuda@12.3"}).status == 2);
    CHECK(std::ranges::count(home.read("requests"), '\n') == 1);
    REQUIRE(run_with_mirror(home, fault, {"sdk", "install", "--into", "to", "cuda@12.3"}).status == 0);
    CHECK(home.read("to/cuda-12.3/include/cuda.h") == "#define CUDA_VERSION 12030\n");
}

TEST_CASE("a bad download is refused with its reason, and leaves nothing", "[sdk]") {
    if (!test::have(server_python())) {
        return;
    }
    const auto [fault, reason] = GENERATE(table<std::string, std::string>({
        {"sum", "has the SHA-256 sum"},
        {"cut", "cannot download"},
        {"short", "was cut short"},
        {"long", "longer than"},
        {"damaged", "is damaged"},
        {"path", "escaped, which leaves its folder"},
        {"absolute-path", "escaped, which leaves its folder"},
        {"link", "alias.h, which leaves its folder"},
        {"absolute-link", "alias.h, which leaves its folder"},
        {"manifest-path", "no path within its folder"},
        {"no-component", "lacks the path, sum or size of cuda_cccl"},
        {"no-json", "redistrib_12.3.2.json"},
        {"absent", "404"},
    }));
    CAPTURE(fault);
    const test::Tree home;
    const ProcessResult result = run_with_mirror(home, fault, {"sdk", "install", "--into", "a/b/to", "cuda@12.3"});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, Contains(reason) && Contains("Nothing was installed") && !Contains("hidden"));
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(home.path())) {
        CHECK((entry.is_directory() || entry.path().filename() == "requests"));
    }
}

TEST_CASE("a failed download shows no part of the mirror's address or the proxy's", "[sdk]") {
    const test::Tree home;
    const std::string folder = "file://" + home.path().string();
    const auto [mirror, proxy] = GENERATE_COPY(table<std::string, std::string>({
        {folder + "/hidden/redist", ""},
        {folder + "?token=hidden", ""},
        {"http://me:hid/den@[hidden/", ""},
        {"http://mirror.invalid", "http://me@corp:hidden@proxy.invalid:port"},
    }));
    CAPTURE(mirror, proxy);
    const ProcessResult result =
        run_process({"/usr/bin/env", "-i", "HOME=" + home.path().string(), "PATH=" + home.path().string(),
                     "GPUCOMPAT_NVIDIA_MIRROR=" + mirror, "http_proxy=" + proxy, test::build_directory() / "gpucompat",
                     "sdk", "install", "cuda@12.3"});
    CHECK_THAT(result.out + result.err, Contains("cannot download redistrib_12.3.2.json") && !Contains("hid"));
    CHECK(without_addresses("E: Failed to fetch https://a/hidden/b  404\nhttp://me:hidden@c") ==
          "E: Failed to fetch https://...  404\nhttp://...");
}

TEST_CASE("--fetch takes Thrust alone from the archives, and only when it is given", "[sdk]") {
    if (!test::have(server_python()) || !test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree home{{"src/a.cu", "#include <thrust/pair.h>\nmirrored one;\n"}};
    std::vector<std::string> words = {"scan", "src", "--sdk", test::sdk("cuda-12.4"), "--target", "cuda@11.6"};
    CHECK(run_with_mirror(home, "none", words).status == 3);
    CHECK_FALSE(exists(home.path() / "requests"));
    words.emplace_back("--fetch");
    CHECK(run_with_mirror(home, "none", words).status == 0);
    CHECK_THAT(home.read("requests"), Contains("cuda_cccl") && !Contains("cuda_cudart"));
}

TEST_CASE("--fetch downloads no library that the toolkit has, for a header of it that is not there", "[sdk]") {
    if (!test::have(server_python()) || !test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree home{{"src/a.cu", "#if CUDART_VERSION >= 13000\n#include <cuda/iterator>\n#endif\n"}};
    CHECK(run_with_mirror(home, "none", {"scan", "src", "--sdk", test::sdk("cuda-12.4"), "--fetch"}).status == 0);
    CHECK_FALSE(exists(home.path() / "requests"));
}
