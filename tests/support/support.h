#pragma once

#include "base/io/file.h"
#include "base/io/process.h"
#include "skip.h"

#include <map>
#include <string>
#include <vector>

namespace gpucompat::test {

std::filesystem::path source_directory();
std::filesystem::path build_directory();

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
