// What runs where, on containers that are only described.
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "tools/inspect/judge.h"

#include <catch2/catch.hpp>

namespace gpucompat::inspect {
namespace {

/// Reads "sm_90a", "compute_80/84" (PTX 8.4), "zstd:sm_80" or "gfx90a:xnack+".
binary::Image described_image(std::string text) {
    binary::Image image{.kind = binary::ImageKind::machine_code};
    if (text.starts_with("zstd:")) {
        image.packing = binary::Packing::zstd;
        text.erase(0, 5);
    }
    if (const std::size_t slash = text.find('/'); slash != std::string::npos) {
        image.kind = binary::ImageKind::ptx;
        image.ptx_version = std::stoi(text.substr(slash + 1));
        text = replaced(text.substr(0, slash), "compute_", "sm_");
    }
    image.target = text;
    if (text.starts_with("sm_")) {
        image.sm = std::stoi(text.substr(3));
        image.suffix = std::isalpha(text.back()) != 0 ? text.back() : '\0';
    }
    return image;
}

/// `containers` are separated by |, and one that starts with - has no kernels. Gives the support and the oldest driver.
std::string judged(const std::string& containers, const std::string& gpu, const std::string& driver = "") {
    Inputs inputs;
    Input& input = inputs.files.emplace_back();
    const std::vector<std::string_view> parts = split(containers, '|');
    input.binary.containers.reserve(parts.size());
    for (const std::string_view part : parts) {
        binary::Container& container = input.binary.containers.emplace_back();
        container.family = contains(part, "gfx") ? Family::rocm : Family::cuda;
        for (const std::string_view image : split(part.substr(part.starts_with('-') ? 1 : 0), ' ')) {
            container.images.push_back(described_image(std::string(image)));
        }
        input.opened[&container] = std::vector<std::string>(part.starts_with('-') ? 0 : 1, "blur");
    }
    const Judgement judgement = judge(
        inputs, {parse_gpu(gpu), driver.empty() ? std::nullopt : std::optional(parse_driver(driver))}, Catalog(), 3);
    return std::array{"native", "compiled", "partly", "no", "?"}[static_cast<std::size_t>(judgement.support)] +
           (judgement.support <= Support::compiled ? ' ' + version_of(judgement.oldest.value()) : "");
}

TEST_CASE("a cubin runs within its major version, and PTX on all that is newer") {
    CHECK(judged("sm_80", "sm_89") == "native 11.8");
    CHECK(judged("sm_86", "sm_80") == "no");
    CHECK(judged("sm_80", "sm_90") == "no");
    CHECK(judged("sm_80 compute_80/84", "sm_90") == "compiled 12.4");
    CHECK(judged("sm_80 compute_86/84", "sm_86") == "native 11.1");
    CHECK(judged("compute_90/84", "sm_89") == "no");
}

TEST_CASE("the suffix a ties code to one GPU, and f to its family") {
    CHECK(judged("sm_100a compute_100a/88", "sm_100") == "native 12.8");
    CHECK(judged("sm_100a compute_100a/88", "sm_103") == "no");
    CHECK(judged("compute_100f/88", "sm_103") == "compiled 12.9");
    CHECK(judged("sm_100f compute_100f/88", "sm_120") == "no");
    CHECK(judged("sm_103f", "sm_100") == "no");
}

TEST_CASE("a Jetson stands apart") {
    CHECK(judged("sm_87", "sm_89") == "no");
    CHECK(judged("sm_70", "Xavier") == "no");
    CHECK(judged("sm_80", "Orin", "12.6") == "no");
    CHECK(judged("sm_80 compute_80/84", "Orin", "12.6") == "compiled 12.4");
    CHECK(judged("sm_80", "Orin") == "native 13.2");
    CHECK(judged("sm_101", "Thor") == "native 13.0");
}

TEST_CASE("a driver refuses what is newer than itself, and tries nothing else") {
    CHECK(judged("compute_80/84", "sm_90", "550.54") == "compiled 12.4");
    CHECK(judged("compute_70/78 compute_80/84", "sm_90", "535.54.03") == "no");
    CHECK(judged("zstd:sm_80", "sm_80", "12.2") == "no");
    CHECK(judged("zstd:sm_80", "sm_80", "12.4") == "native 12.4");
    CHECK(judged("sm_80 zstd:sm_90", "sm_80", "12.2") == "native 11.0");
    CHECK(judged("compute_80/99", "sm_90", "13.0") == "no");
    CHECK(judged("compute_80/99", "sm_90", "14.0") == "?");
}

TEST_CASE("a driver must support the GPU") {
    CHECK(judged("compute_80/80", "RTX 5090", "550") == "no");
    CHECK(judged("sm_70", "V100", "580.65") == "native 10.0");
    CHECK(judged("sm_70", "V100", "590.44") == "no");
    CHECK(judged("compute_35/80", "K80") == "no");
}

TEST_CASE("each container is judged, and two kinds do not count") {
    CHECK(judged("sm_90 | sm_80", "sm_90") == "partly");
    CHECK(judged("sm_90 | -sm_52", "sm_90") == "native 11.8");
    CHECK(judged("sm_90 | -compute_52/92", "sm_90") == "native 11.8");
    CHECK(judged("sm_80 | sm_90a | sm_100 compute_100/87", "sm_80") == "native 11.0");
    CHECK(judged("compute_80/80 | sm_90a", "sm_100") == "compiled 12.8");
    CHECK(judged("-sm_90 | sm_100", "sm_90") == "no");
    CHECK(judged("sm_90 | sm_80 sm_100", "sm_90") == "partly");
    CHECK(judged("sm_90 | compute_90a/92", "sm_90", "13.0") == "partly");
    CHECK(judged("-sm_90", "sm_90") == "?");
}

TEST_CASE("AMD code runs on its processor or a generic one's members, if the features agree") {
    CHECK(judged("gfx1030", "gfx1031") == "no");
    CHECK(judged("gfx10-3-generic", "gfx1031") == "native 5.0");
    CHECK(judged("gfx9-generic", "gfx90a") == "no");
    CHECK(judged("gfx90a:xnack-", "MI250X") == "native 5.0");
    CHECK(judged("gfx90a:xnack+", "MI250X") == "no");
    CHECK(judged("gfx90a:xnack+", "gfx90a:sramecc+:xnack+") == "native 5.0");
    CHECK(judged("gfx90a:sramecc+:xnack-", "gfx90a:sramecc-") == "no");
    CHECK(judged("gfx90a | gfx942", "gfx90a") == "native 5.0");
    CHECK(judged("gfx90a | gfx1100", "gfx90a") == "partly");
}

TEST_CASE("the other vendor's code counts only where there is no more") {
    CHECK(judged("gfx942", "sm_90") == "no");
    CHECK(judged("gfx942 | sm_90", "sm_90") == "native 11.8");
}

TEST_CASE("GPUs and drivers go by the names that people know") {
    for (const char* const name : {"sm_90", "sm_90a", "9.0", "90", "h100", "NVIDIA H100 80GB HBM3", "GH200"}) {
        CHECK(parse_gpu(name).target() == "sm_90");
    }
    CHECK(parse_gpu("12.0").target() == "sm_120");
    CHECK(parse_gpu("A10").target() == "sm_86");
    CHECK(parse_gpu("A100-SXM4-80GB").target() == "sm_80");
    CHECK(parse_gpu("GeForce RTX4090").target() == "sm_89");
    CHECK(parse_gpu("RTX PRO 6000 Blackwell").target() == "sm_120");
    CHECK(parse_gpu("RTX 6000 Ada Generation").target() == "sm_89");
    CHECK(parse_gpu("AMD Radeon RX 7900 XTX").target() == "gfx1100");
    CHECK(parse_gpu("AMD Radeon PRO W7900").target() == "gfx1100");
    for (const char* const name : {"", "sm_9", "gfx", "H1000", "Quadro RTX 6000", "gfx90a:xnack"}) {
        CHECK_THROWS_AS(parse_gpu(name), Error);
    }
    CHECK(version_of(parse_driver("580.65")) == "13.0");
    CHECK(version_of(parse_driver("572.16")) == "12.8");
    CHECK(version_of(parse_driver("12.4")) == "12.4");
    CHECK_THROWS_AS(parse_driver("new"), Error);
}

} // namespace
} // namespace gpucompat::inspect
