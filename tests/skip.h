#pragma once

#include <filesystem>
#include <string>

namespace gpucompat::test {

/// Makes CTest show the running entry as skipped, unless it fails.
void skip(const std::string& reason);

/// The folder of a real toolkit such as "cuda-12.4", under $GPUCOMPAT_TEST_SDKS.
std::filesystem::path sdk(const std::string& name);

/// Whether `path` exists. If not, the test is skipped with that reason, which is a failure in CI.
/// Use it as `if (!have(sdk("cuda-12.4"))) { return; }`.
bool have(const std::filesystem::path& path);

} // namespace gpucompat::test
