#include "base/syntax/text.h"
#include "outputs/cli/commands.h"
#include "outputs/manual/command.h"

#include <iostream>

namespace gpucompat::cli {
namespace {

CommandOption describe_option(const CLI::Option& option) {
    const std::string all_names = option.get_name(/*positional=*/false, /*all_options=*/true);
    const std::vector<std::string_view> names = split(all_names, ',');
    CommandOption described{.names = {names.begin(), names.end()}, .description = option.get_description()};
    // CLI11 gives the choices only as part of the type: "TEXT:{text,json}".
    const std::string type = option.get_type_name();
    described.value = option.get_expected_max() == 0 ? "" : type.substr(0, type.find(':'));
    if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
        const std::vector<std::string_view> choices =
            split(std::string_view(type).substr(brace + 1, type.find('}') - brace - 1), ',');
        described.choices.assign(choices.begin(), choices.end());
    }
    return described;
}

void describe_command(const CLI::App& app, std::vector<std::string> words, std::vector<Command>& commands) {
    words.push_back(app.get_name());
    const std::size_t own = commands.size();
    commands.push_back({words, app.get_description()});
    for (const CLI::Option* option : app.get_options()) {
        if (option != app.get_help_ptr() && !option->get_group().empty()) {
            commands[own].options.push_back(describe_option(*option));
        }
    }
    for (const CLI::App* subcommand : app.get_subcommands({})) {
        commands[own].subcommands.push_back(subcommand->get_name());
        describe_command(*subcommand, words, commands);
    }
}

} // namespace

void add_generate(CLI::App& app, Invocation& /*invocation*/) {
    static const std::map<std::string, std::string (*)(const std::vector<Command>&)> writers = {
        {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
    const std::shared_ptr<std::string> kind = std::make_shared<std::string>();
    CLI::App& command = *app.add_subcommand("generate", "Print the man page, or a shell's completions");
    command.add_option("KIND", *kind, "What to print")->required()->check(CLI::IsMember(writers));
    command.callback([kind, &app] {
        std::vector<Command> commands;
        describe_command(app, {}, commands);
        std::cout << writers.at(*kind)(commands);
    });
}

} // namespace gpucompat::cli
