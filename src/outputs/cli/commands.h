#pragma once

#include <CLI/CLI.hpp>

namespace gpucompat::cli {

inline constexpr int exit_ok = 0;
inline constexpr int exit_broken = 1;
inline constexpr int exit_failed = 2;
inline constexpr int exit_incomplete = 3;

/// What `main` shares with the subcommands.
struct Invocation {
    std::vector<std::string> compiler_flags; ///< The words after `--`.
    int exit_status = exit_ok;
};

/// An option that takes one word. `variable` is a string, or what can be given one, such as an optional path.
template <typename Variable>
CLI::Option* add_word(CLI::App& command, const char* name, const char* type, Variable& variable, const char* help) {
    return command.add_option<Variable, std::string>(name, variable, help)->type_name(type);
}

/// The same for any number of words. `list` is a vector of strings or paths.
template <typename List>
CLI::Option* add_words(CLI::App& command, const char* name, const char* type, List& list, const char* help) {
    return command.add_option<List, std::vector<std::string>>(name, list, help)->type_name(type);
}

/// An option that may be repeated, and that takes one word each time so that paths can follow it.
template <typename List>
void add_repeated(CLI::App& command, const char* name, const char* type, List& list, const char* help) {
    add_words(command, name, type, list, help)->allow_extra_args(false);
}

/// A flag that sets `variable` to `value`.
template <typename Variable, typename Value>
CLI::Option* add_switch(CLI::App& command, const char* name, Variable& variable, Value value, const char* help) {
    return command.add_flag_callback(name, [&variable, value] { variable = value; }, help);
}

// Each adds a subcommand whose callback does the work and sets the exit status.
void add_scan(CLI::App& app, Invocation& invocation);
void add_init(CLI::App& app, Invocation& invocation);
void add_merge(CLI::App& app, Invocation& invocation);
void add_survey(CLI::App& app, Invocation& invocation);
void add_rules(CLI::App& app, Invocation& invocation);
void add_fix(CLI::App& app, Invocation& invocation);
void add_doctor_command(CLI::App& app, Invocation& invocation);
void add_advise(CLI::App& app, Invocation& invocation);
void add_inspect(CLI::App& app, Invocation& invocation);
void add_explain(CLI::App& app, Invocation& invocation);
void add_sdk_command(CLI::App& app, Invocation& invocation);
void add_generate(CLI::App& app, Invocation& invocation);
void add_probe(CLI::App& app, Invocation& invocation);

} // namespace gpucompat::cli
