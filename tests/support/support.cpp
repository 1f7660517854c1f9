#include "support/support.h"

namespace gpucompat::test {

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
