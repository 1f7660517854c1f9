#include "outputs/cli/commands.h"

#include <unistd.h>

#include <filesystem>
#include <system_error>

namespace gpucompat::cli {

void add_probe(CLI::App& app, Invocation& /*invocation*/) {
    CLI::App* command = app.add_subcommand("probe", "Run kernels to prove what this driver and GPU can do");
    // Every argument, --help too, is for gpucompat-probe.
    command->set_help_flag();
    command->prefix_command();
    command->callback([command] {
        std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("gpucompat-probe");
        std::vector<std::string> words = command->remaining();
        std::vector<char*> arguments = {program.data()};
        for (std::string& word : words) {
            arguments.push_back(word.data());
        }
        arguments.push_back(nullptr);
        execv(program.c_str(), arguments.data());
        throw std::system_error(errno, std::generic_category(),
                                "cannot start " + program + ", which must be installed beside gpucompat");
    });
}

} // namespace gpucompat::cli
