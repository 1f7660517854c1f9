#include "machine/sdk/toolkit.h"
#include "support/support.h"

#include <catch2/catch.hpp>

using namespace gpucompat;

TEST_CASE("a real toolkit is identified by its headers", "[sdk]") {
    const auto [name, component, version] =
        GENERATE(table<std::string, std::string, std::string>({{"cuda-11.8", "runtime", "11.8"},
                                                               {"cuda-12.4", "cuBLAS", "12.4.5"},
                                                               {"cuda-13.0", "Thrust", "3.0.1"},
                                                               {"rocm-5.7", "hipBLAS", "0.54.0"},
                                                               {"rocm-6.4", "rocBLAS", "4.4.1"}}));
    if (!test::have(test::sdk(name))) {
        return;
    }
    const std::vector<Toolkit> toolkits = identify_toolkits(test::sdk(name));
    REQUIRE(toolkits.size() == 1);
    CHECK(folder_name(toolkits[0].release) == name);
    CHECK(toolkits[0].include_directories == std::vector{canonical(test::sdk(name) / "include")});
    CHECK(toolkits[0].components.at(component) == version);
}

TEST_CASE("pip's wheels make one toolkit, and cuDNN another", "[sdk]") {
    const std::string wheels = "lib/python3.12/site-packages/nvidia/";
    const test::Tree env{
        {wheels + "cuda_runtime/include/cuda.h", "// CUDA_VERSION 1\r\n# define CUDA_VERSION 12060\r\n"},
        {wheels + "cuda_nvcc/include/crt/host_config.h", ""},
        {wheels + "cudnn/include/cudnn_version.h", "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n"}};
    const std::vector<Toolkit> toolkits = identify_toolkits(env.path());
    REQUIRE(toolkits.size() == 2);
    CHECK(id_of(toolkits[0].release) == "cuda@12.6");
    CHECK(toolkits[0].include_directories.size() == 2);
    CHECK(id_of(toolkits[1].release) == "cudnn@9.1");
}

TEST_CASE("a folder that is no toolkit is refused with the reason", "[sdk]") {
    const test::Tree tree{{"empty/include/cuda.h", ""}, {"real/include/cuda.h", "#define CUDA_VERSION 12000\n"}};
    CHECK_THROWS_WITH(identify_toolkits(tree.path() / "gone"), Catch::Contains("does not exist"));
    CHECK_THROWS_WITH(identify_toolkits(tree.path()), Catch::Contains("neither include/cuda.h nor include/hip/"));
    CHECK_THROWS_WITH(identify_toolkits(tree.path() / "empty"), Catch::Contains("no readable CUDA_VERSION"));
    CHECK_THROWS_WITH(identify_toolkits(tree.path() / "real/include"), Catch::Contains("the folder above it"));
}
