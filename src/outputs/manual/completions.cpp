#include "base/syntax/text.h"
#include "outputs/manual/command.h"

#include <fmt/format.h>

#include <span>

namespace gpucompat {
namespace {

/// Both bash and zsh read this. It sets `offers` from the words before the cursor, or leaves it empty for file names.
constexpr std::string_view offers_function = R"(_gpucompat_offers() {{
    local current=$1 command=gpucompat previous='' word
    shift
    for word in "$@"; do
        case "$command $word" in {commands}) command="$command $word" ;; esac
        previous=$word
    done
    offers=()
    case "$command $previous" in
{values}    *)
        case "$command $current" in
{words}        esac
        ;;
    esac
}}
)";

std::string offers_for(const std::vector<Command>& commands) {
    std::vector<std::string> names;
    std::string values;
    std::string words;
    for (const Command& command : commands) {
        const std::string name = join(command.words, " ");
        if (command.words.size() > 1) {
            names.push_back('\'' + name + '\'');
        }
        std::vector<std::string> options;
        std::vector<std::string> arguments = command.subcommands;
        for (const CommandOption& option : command.options) {
            if (option.is_positional()) {
                arguments.insert(arguments.end(), option.choices.begin(), option.choices.end());
                continue;
            }
            options.insert(options.end(), option.names.begin(), option.names.end());
            if (!option.choices.empty()) {
                values += fmt::format("    '{} {}') offers=({}) ;;\n", name, option.names.back(),
                                      fmt::join(option.choices, " "));
            }
        }
        // The longer names must be tried first.
        words.insert(0, fmt::format("        '{0} -'*) offers=({1} --help) ;;\n        '{0} '*) offers=({2}) ;;\n",
                                    name, fmt::join(options, " "), fmt::join(arguments, " ")));
    }
    return fmt::format(offers_function, fmt::arg("commands", join(names, " | ")), fmt::arg("values", values),
                       fmt::arg("words", words));
}

std::string fish_quoted(const std::string& text) {
    return '\'' + replaced(replaced(text, "\\", "\\\\"), "'", "\\'") + '\'';
}

std::string fish_condition(std::span<const std::string> words, const std::vector<std::string>& not_yet) {
    std::string condition = "true";
    for (const std::string& word : words.subspan(1)) {
        condition += "; and __fish_seen_subcommand_from " + word;
    }
    if (!not_yet.empty()) {
        condition += fmt::format("; and not __fish_seen_subcommand_from {}", fmt::join(not_yet, " "));
    }
    return "complete -c gpucompat -n " + fish_quoted(condition);
}

} // namespace

std::string bash_completion(const std::vector<Command>& commands) {
    return "# shellcheck shell=bash\n" + offers_for(commands) + R"(_gpucompat() {
    local offers
    _gpucompat_offers "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[@]:1:COMP_CWORD-1}"
    mapfile -t COMPREPLY < <(compgen -W "${offers[*]}" -- "${COMP_WORDS[COMP_CWORD]}")
}
complete -o default -F _gpucompat gpucompat
)";
}

std::string zsh_completion(const std::vector<Command>& commands) {
    return "#compdef gpucompat\n" + offers_for(commands) + R"(local -a offers
_gpucompat_offers "$PREFIX" "${(@)words[2,CURRENT-1]}"
if ((${#offers})); then compadd -a offers; else _files; fi
)";
}

std::string fish_completion(const std::vector<Command>& commands) {
    std::string text;
    for (const Command& command : commands) {
        const std::string start = fish_condition(command.words, command.subcommands);
        if (!command.subcommands.empty()) {
            text += fmt::format("{} -f -a '{}'\n", start, fmt::join(command.subcommands, " "));
        }
        for (const CommandOption& option : command.options) {
            text += start;
            for (const std::string& name : option.names) {
                text += name.starts_with("--") ? " -l " + name.substr(2)
                        : name[0] == '-'       ? " -s " + name.substr(1)
                                               : "";
            }
            text += option.value.empty() || option.is_positional() ? "" : " -r";
            text += option.choices.empty() ? "" : fmt::format(" -f -a '{}'", fmt::join(option.choices, " "));
            text += " -d " + fish_quoted(option.description) + '\n';
        }
    }
    return text;
}

} // namespace gpucompat
