#pragma once

#include "io/file.h"
#include "io/process.h"

#include <map>
#include <string>
#include <vector>

namespace gpucompat::test {

std::filesystem::path source_directory();
std::filesystem::path build_directory();

/// The folder of a real toolkit such as "cuda-12.4", under $GPUCOMPAT_TEST_SDKS.
std::filesystem::path sdk(const std::string& name);

/// Whether `path` exists. If not, the test is marked as skipped with that reason, which is a failure in CI.
/// Use it as `if (!have(sdk("cuda-12.4"))) { return; }`.
bool have(const std::filesystem::path& path);

/// A temporary folder with files in it, by relative path.
class Tree : public TemporaryDirectory {
public:
    Tree(std::initializer_list<std::pair<const std::string, std::string>> files = {});
    void write(const std::string& name, const std::string& content) const;
    std::string read(const std::string& name) const { return read_file(path() / name); }
    /// Runs the built program in this folder.
    ProcessResult gpucompat(std::vector<std::string> arguments) const;
};

} // namespace gpucompat::test
