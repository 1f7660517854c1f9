#include "base/io/json.h"
#include "machine/store/store.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

/// A home of its own, with only its bin/ on PATH.
struct Home : test::Tree {
    using Tree::Tree;

    ProcessResult sdk(const std::vector<std::string>& arguments, const std::string& variable = "A=") const {
        std::vector<std::string> command = {"env",
                                            "-i",
                                            "HOME=" + path().string(),
                                            "PATH=" + (path() / "bin").string(),
                                            "GPUCOMPAT_NVIDIA_MIRROR=file:///no-mirror-in-tests",
                                            variable,
                                            test::build_directory() / "gpucompat",
                                            "sdk"};
        command.insert(command.end(), arguments.begin(), arguments.end());
        return run_process(command, path());
    }

    void give_program(const std::string& name, const std::string& script) const {
        write(name, "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script);
        fs::permissions(path() / name, fs::perms::owner_all);
    }

    /// The real client runs in scripts/test, which gets these tests' toolkits with it.
    void give_conda(const std::string& version) const {
        give_program("bin/micromamba",
                     "echo \"$@\" >>~/calls\nwhile [ $1 != --prefix ]; do shift; done\n"
                     "mkdir -p \"$2/targets/x86_64-linux/include\" \"$2/bin\"\ntouch \"$2/bin/nvcc\"\n"
                     "echo '#define CUDA_VERSION " +
                         version + "' >\"$2/targets/x86_64-linux/include/cuda.h\"\n");
    }

    std::vector<std::string> listed(const std::string& variable = "A=") const {
        std::vector<std::string> found;
        const Json list = Json::parse(sdk({"list", "--format", "json"}, variable).out);
        for (const Json& toolkit : list["toolkits"]) {
            if (is_within(toolkit["root"].get<std::string>(), path())) {
                found.push_back(toolkit["id"].get<std::string>() + " " + toolkit["origin"].get<std::string>());
            }
        }
        return found;
    }
};

} // namespace

TEST_CASE("the toolkit that a build would pick is listed first", "[sdk]") {
    const Home home{{"a/include/cuda.h", "#define CUDA_VERSION 11080\n"},
                    {"b/include/cuda.h", "#define CUDA_VERSION 12040\n"}};
    home.give_program("b/bin/nvcc", "");
    fs::create_directory(home.path() / "bin");
    fs::create_symlink("../b/bin/nvcc", home.path() / "bin/nvcc");
    CHECK(home.listed("CUDA_HOME=a") == std::vector<std::string>{"cuda@11.8 CUDA_HOME", "cuda@12.4 PATH"});
    CHECK(home.listed("CUDA_PATH=b") == std::vector<std::string>{"cuda@12.4 CUDA_PATH"});
}

TEST_CASE("an added toolkit is forgotten, never deleted", "[sdk]") {
    const std::string header = "#define CUDA_VERSION 12030\n";
    const Home home{{"my cuda/include/cuda.h", header}, {"twin/include/cuda.h", header}};
    REQUIRE(home.sdk({"add", "my cuda"}).status == 0);
    CHECK(home.listed() == std::vector<std::string>{"cuda@12.3 sdk add"});
    CHECK_THAT(home.sdk({"add", "twin"}).err, Contains("sdk remove cuda@12.3"));
    REQUIRE(home.sdk({"remove", "cuda@12.3"}).status == 0);
    CHECK(home.listed().empty());
    CHECK(home.read("my cuda/include/cuda.h") == header);
    CHECK(home.sdk({"remove", "cuda@12.3"}).status == 2);
    CHECK(home.sdk({"remove", ".."}).status == 2);
}

TEST_CASE("a release is installed once, and again only to add its compiler", "[sdk]") {
    const Home home;
    home.give_conda("12040");
    CHECK_THAT(home.sdk({"install", "cuda@12.4"}).err, Contains("MB from conda-forge"));
    CHECK(home.listed() == std::vector<std::string>{"cuda@12.4 sdk install"});
    CHECK_THAT(home.read("calls"), Contains("libcublas-dev=12.4") && !Contains("nvcc"));
    CHECK(home.sdk({"install", "cuda@12.4"}).err.empty());
    REQUIRE(home.sdk({"install", "--with-compiler", "cuda@12.4"}).status == 0);
    CHECK(exists(home.path() / ".local/share/gpucompat/sdks/cuda-12.4/bin/nvcc"));
    REQUIRE(home.sdk({"remove", "cuda@12.4"}).status == 0);
    CHECK(is_empty(home.path() / ".local/share/gpucompat/sdks"));
}

TEST_CASE("a set made from other packages is installed again with its compiler, or else stays", "[sdk]") {
    const Home home;
    const std::string marker = ".local/share/gpucompat/sdks/cuda-12.4/gpucompat-sdk.json";
    home.give_conda("12040");
    REQUIRE(home.sdk({"install", "--with-compiler", "cuda@12.4"}).status == 0);
    home.write(marker, R"({"release":"cuda@12.4","schema":1})");

    home.give_program("bin/micromamba", "echo no route >&2; exit 1");
    const ProcessResult offline = home.sdk({"install", "cuda@12.4"});
    CHECK(offline.status == 0);
    CHECK_THAT(offline.err, Contains("the installed set stays") && Contains("no route"));
    CHECK(home.listed() == std::vector<std::string>{"cuda@12.4 sdk install"});

    home.give_conda("12040");
    home.write("calls", "");
    REQUIRE(home.sdk({"install", "cuda@12.4"}).status == 0);
    CHECK_THAT(home.read("calls"), Contains("libnpp") && Contains("nvcc"));
    CHECK(home.sdk({"install", "cuda@12.4"}).err.empty());
}

TEST_CASE("an installation that fails says why, and leaves nothing", "[sdk]") {
    const Home home{{"mine/cuda-12.4/notes", "keep"}};
    const auto failure = [&](const std::string& folder) {
        const ProcessResult result = home.sdk({"install", "--into", folder, "cuda@12.4"});
        CHECK(result.status == 2);
        return result.err;
    };
    CHECK_THAT(failure("to"), Contains("cannot download redistrib_12.4.1.json"));
    CHECK_THAT(home.sdk({"install", "--with-compiler", "cuda@12.4"}).err,
               Contains("none of micromamba, mamba and conda"));
    home.give_program("bin/micromamba", "echo no route >&2; exit 1");
    CHECK_THAT(failure("to"), Contains("no route"));
    home.give_conda("12060");
    CHECK_THAT(failure("to"), Contains("now hold CUDA 12.6"));
    CHECK(is_empty(home.path() / "to"));
    CHECK_THAT(failure("mine"), Contains("is in the way"));
    CHECK(home.read("mine/cuda-12.4/notes") == "keep");
}

TEST_CASE("a request names packaged releases, or is told which there are", "[sdk]") {
    CHECK(select_packaged("cuda@11") == ReleaseSet{{Family::cuda, 11, 2}, {Family::cuda, 11, 8}});
    CHECK(select_packaged("rocm@all").contains({Family::rocm, 7, 2}));
    CHECK(select_packaged("cuda@12.3") == ReleaseSet{{Family::cuda, 12, 3}});
    CHECK_THROWS_WITH(select_packaged("cuda@11.3"), Contains("11.2, 11.4"));
    CHECK_THROWS_WITH(select_packaged("12.4"), Contains("cuda@12.4"));
}
