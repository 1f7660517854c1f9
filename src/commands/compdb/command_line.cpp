#include "commands/compdb/command_line.h"

#include "base/io/encoding.h"
#include "base/io/file.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <utility>

namespace gpucompat {
namespace {

class ResponseFiles {
public:
    explicit ResponseFiles(const std::filesystem::path& directory) : directory_(directory) {}

    void add(const std::vector<std::string>& words, int depth) {
        for (std::size_t i = 0; i < words.size(); ++i) {
            const std::string& word = words[i];
            const std::string_view option = std::string_view(word).substr(0, word.find('='));
            if (option == "--options-file" || option == "-optf") {
                const bool is_joined = option.size() < word.size();
                i += is_joined ? 0 : 1;
                const std::string list = is_joined ? word.substr(option.size() + 1) : i < words.size() ? words[i] : "";
                for (const std::string& name : split_comma_list(list)) {
                    add_file(name, depth);
                }
            } else if (!word.starts_with('@') || word.starts_with("@rpath")) {
                result.push_back(word);
            } else if (!word.ends_with(".modmap")) { // CMake writes these during the build, for C++ modules only.
                add_file(word.substr(1), depth);
            }
        }
    }

    std::vector<std::string> result;

private:
    void add_file(const std::string& name, int depth) {
        if (depth >= max_response_depth || ++files_ > max_response_files || bytes_ > max_response_bytes) {
            throw Error(fmt::format("the response files pass the limit of {} levels, {} files or {} MiB at {}; see "
                                    "whether one names itself",
                                    max_response_depth, max_response_files, max_response_bytes >> 20U, name));
        }
        const std::string text = read_file(directory_ / name, max_response_bytes);
        bytes_ += text.size();
        add(split_command(checked_text(text, "the response file " + name)), depth + 1);
    }

    const std::filesystem::path& directory_;
    int files_ = 0;
    std::size_t bytes_ = 0;
};

enum class Operators { are_text, end_commands };

/// The length of the operator at `i`, or 0. A `;` or `|` in the middle of a flag is taken for part of its value.
std::size_t operator_length(std::string_view text, std::size_t i, const ShellWord* word) {
    const std::size_t length = text.substr(i, 2) == "&&" || text.substr(i, 2) == "||" ? 2
                               : contains(";|\n", text.substr(i, 1))                  ? 1
                                                                                      : 0;
    const bool is_inside_flag = word != nullptr && word->text.starts_with('-') && text[i] != '\n' &&
                                i + length < text.size() && !contains(" \t\r\n", text.substr(i + length, 1));
    return is_inside_flag ? 0 : length;
}

std::vector<std::vector<ShellWord>> split_shell_text(std::string_view text, Operators operators) {
    std::vector<std::vector<ShellWord>> commands(1);
    ShellWord* word = nullptr;
    ShellWord::Stream stream = ShellWord::Stream::none; // Of the next word.
    char quote = '\0';
    char closer = '\0'; // Of `...` or $(...), which stay in one word.
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool escapes = c == '\\' && quote != '\'' && i + 1 < text.size();
        if (escapes && (text[i + 1] == '\n' || text.substr(i + 1, 2) == "\r\n")) {
            i = text.find('\n', i);
            continue;
        }
        const bool is_bare = quote == '\0' && closer == '\0';
        const std::size_t skipped =
            is_bare && operators == Operators::end_commands ? operator_length(text, i, word) : 0;
        if (skipped > 0 || (is_bare && (c == ' ' || c == '\t' || c == '\n' || c == '\r'))) {
            if (skipped > 0 && !commands.back().empty()) {
                commands.back().back().ending = c == '\n' ? ";" : text.substr(i, skipped);
            }
            commands.resize(commands.size() + (skipped > 0 ? 1 : 0));
            i += skipped > 1 ? 1 : 0;
            word = nullptr;
            continue;
        }
        if (is_bare && operators == Operators::end_commands && (c == '>' || c == '<')) {
            const bool is_for_errors = word != nullptr && word->text == "2";
            commands.back().resize(commands.back().size() - (is_for_errors ? 1 : 0));
            stream = c == '>' && !is_for_errors && stream != ShellWord::Stream::other ? ShellWord::Stream::output
                                                                                      : ShellWord::Stream::other;
            word = nullptr;
            continue;
        }
        word = word != nullptr
                   ? word
                   : &commands.back().emplace_back(ShellWord{.stream = std::exchange(stream, ShellWord::Stream::none)});
        if (escapes && (quote == '\0' || contains("\"\\$`", text.substr(i + 1, 1)))) {
            ++i;
        } else if ((c == '"' || c == '\'') && (quote == '\0' || quote == c)) {
            quote = quote == c ? '\0' : c;
            continue;
        } else if (c == closer) {
            closer = '\0';
        } else if ((c == '$' || c == '`') && quote != '\'' && operators == Operators::end_commands) {
            word->expansion = std::min(word->expansion, word->text.size());
            closer = closer != '\0' ? closer : c == '`' ? c : text.substr(i, 2) == "$(" ? ')' : '\0';
        }
        word->text += text[i];
        word->offsets.push_back(i);
    }
    std::erase_if(commands, [](const std::vector<ShellWord>& words) { return words.empty(); });
    return commands;
}

} // namespace

std::vector<std::string> split_command(std::string_view text) {
    std::vector<std::string> words;
    for (std::vector<ShellWord>& command : split_shell_text(text, Operators::are_text)) {
        for (ShellWord& word : command) {
            words.push_back(std::move(word.text));
        }
    }
    return words;
}

std::vector<std::vector<ShellWord>> split_script(std::string_view script) {
    return split_shell_text(script, Operators::end_commands);
}

std::vector<std::string> split_comma_list(std::string_view text) {
    std::vector<std::string> items(1);
    bool in_quotes = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        in_quotes = in_quotes != (text[i] == '"');
        if (text.substr(i, 2) == "\\,") {
            items.back() += text[++i];
        } else if (text[i] == ',' && !in_quotes) {
            items.emplace_back();
        } else {
            items.back() += text[i];
        }
    }
    std::erase(items, "");
    return items;
}

std::vector<std::string> expand_response_files(const std::vector<std::string>& words,
                                               const std::filesystem::path& directory) {
    ResponseFiles expansion(directory);
    expansion.add(words, 0);
    return std::move(expansion.result);
}

} // namespace gpucompat
