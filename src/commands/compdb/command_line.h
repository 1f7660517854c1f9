#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat {

inline constexpr int max_response_depth = 16;
inline constexpr int max_response_files = 256;
inline constexpr std::size_t max_response_bytes = std::size_t{16} << 20U;

/// Splits a command into words by a POSIX shell's rules for quotes and backslashes. Nothing is expanded.
std::vector<std::string> split_command(std::string_view text);

struct ShellWord {
    enum class Stream { none, output, other };

    std::string text;
    std::vector<std::size_t> offsets;          ///< Of each of its characters in the script.
    std::size_t expansion = std::string::npos; ///< The first `$` or backquote in it that a shell would act on.
    Stream stream = Stream::none;              ///< What is redirected to or from it.
    std::string ending;                        ///< The operator after it, if it ends a command.
};

/// The same for a script, whose commands end at `;`, `&&`, `||`, `|` and line ends. None is empty.
std::vector<std::vector<ShellWord>> split_script(std::string_view script);

/// Splits the value of an nvcc option at each comma that is neither quoted nor escaped.
std::vector<std::string> split_comma_list(std::string_view text);

/// Replaces `@FILE` and nvcc's `--options-file FILE` with the files' words. Throws `Error` if one cannot be read, or
/// if together they pass a limit.
std::vector<std::string> expand_response_files(const std::vector<std::string>& words,
                                               const std::filesystem::path& directory);

} // namespace gpucompat
