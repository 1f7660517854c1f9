#pragma once

#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

namespace gpucompat::test {

inline constexpr const char* kernel_source = "__global__ void scale(float* cells) { cells[threadIdx.x] *= 2; }\n"
                                             "int main() { scale<<<1, 32>>>(nullptr); }\n";

/// `cudaThreadSynchronize`, on line 2, was removed in CUDA 13.0.
inline constexpr const char* removed_call_source = "#include <cuda_runtime.h>\n"
                                                   "int wait_for_gpu(void) { return cudaThreadSynchronize(); }\n";

/// Whether the toolkit and the programs are there. If not, the test is skipped.
inline bool can_build(std::initializer_list<std::string> programs, const std::string& toolkit = "cuda-12.4") {
    return have(sdk(toolkit)) && std::ranges::all_of(programs, [](const std::string& name) {
               return have(find_program(name).value_or("/usr/bin/" + name));
           });
}

inline Report scan_built(const Tree& tree, const std::string& command,
                         const std::string& targets = "cuda@12.4,cuda@13.0", const std::string& toolkit = "cuda-12.4") {
    ScanOptions options = options_for(tree, {toolkit}, targets);
    options.build_command = command;
    return scan(options);
}

/// "ok", or each error's "file:line symbol" and each reason why the release is unchecked, a line each.
inline std::string verdict_of(const Report& report, const std::string& id) {
    const Release release = parse_release(id).value();
    std::string text;
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::error && finding.targets.contains(release)) {
            text += fmt::format("\n{}:{} {}", finding.place.file, finding.place.line, finding.symbol);
        }
    }
    for (const Unchecked& unchecked : report.unchecked) {
        text += unchecked.targets.contains(release) ? "\n? " + unchecked.reason : "";
    }
    return text.empty() && status_on(report, id) == Status::ok ? "ok" : text.substr(1);
}

} // namespace gpucompat::test
