#include "support/support.h"

#include <catch2/catch.hpp>

#include <cstdlib>

namespace gpucompat::test {

std::filesystem::path sdk(const std::string& name) {
    const char* const folder = std::getenv("GPUCOMPAT_TEST_SDKS");
    return std::filesystem::path(folder != nullptr ? folder : "GPUCOMPAT_TEST_SDKS-is-not-set") / name;
}

bool have(const std::filesystem::path& path) {
    if (std::filesystem::exists(path)) {
        return true;
    }
    WARN("skipped: " << path << " is missing; scripts/test installs it");
    CHECK(std::getenv("CI") == nullptr);
    return false;
}

Tree::Tree(std::initializer_list<std::pair<const std::string, std::string>> files) {
    for (const auto& [name, content] : files) {
        write(name, content);
    }
}

void Tree::write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories((path() / name).parent_path());
    write_file(path() / name, content);
}

ProcessResult Tree::gpucompat(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), build_directory() / "gpucompat");
    return run_process(arguments, path());
}

} // namespace gpucompat::test
