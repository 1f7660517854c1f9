#pragma once

#include <string>
#include <vector>

namespace gpucompat {

struct CommandOption {
    std::vector<std::string> names; ///< With their dashes; for a positional argument, its one name.
    std::string value;              ///< What it takes, such as "DIR". Empty for a flag.
    std::vector<std::string> choices;
    std::string description;

    bool is_positional() const { return !names.front().starts_with('-'); }
};

/// One command of the program's, as its parser describes it.
struct Command {
    std::vector<std::string> words; ///< Such as {"gpucompat", "sdk", "add"}.
    std::string description;
    std::vector<CommandOption> options;
    std::vector<std::string> subcommands;
};

// Each takes the program first, and then every subcommand.
std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);
std::string zsh_completion(const std::vector<Command>& commands);
std::string fish_completion(const std::vector<Command>& commands);

} // namespace gpucompat
