#pragma once

#include <algorithm>
#include <compare>
#include <string>
#include <vector>

namespace gpucompat::probe {

using Words = std::vector<std::string>;

inline bool among(const std::string& word, const Words& choices) {
    return std::ranges::find(choices, word) != choices.end();
}

enum class Platform { cuda, rocm };

inline std::string id_of(Platform platform) {
    return platform == Platform::cuda ? "cuda" : "rocm";
}

inline std::string name_of(Platform platform) {
    return platform == Platform::cuda ? "CUDA" : "ROCm";
}

/// A release of CUDA or ROCm. The default value means "not known", and sorts before every release.
struct Version {
    int major = 0;
    int minor = 0;

    static constexpr Version from_cuda(int code) { return {code / 1000, code % 1000 / 10}; }
    static constexpr Version from_hip(int code) { return {code / 10000000, code / 100000 % 100}; }

    constexpr int cuda_code() const { return major * 1000 + minor * 10; }
    constexpr bool known() const { return major != 0; }
    std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
    std::strong_ordering operator<=>(const Version&) const = default;
};

} // namespace gpucompat::probe
