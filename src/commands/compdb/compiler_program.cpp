#include "commands/compdb/compiler_program.h"

#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/file_kind.h"
#include "knowledge/rules/components.h"

#include <algorithm>
#include <cstdlib>

namespace gpucompat {
namespace {

bool is_launcher(std::string_view word) {
    return is_one_of(word.substr(word.rfind('/') + 1),
                     {"ccache", "sccache", "distcc", "icecc", "buildcache", "env", "time", "nice", "timeout", "exec",
                      "command", "stdbuf", "libtool", "cmake", "kokkos_launch_compiler"});
}

bool is_setting(const std::string& word) {
    const std::size_t end = end_of_name(word, 0);
    return end > 0 && word[end] == '=';
}

} // namespace

std::optional<Compiler> compiler_named(std::string_view program) {
    const std::string_view name = program.substr(program.rfind('/') + 1);
    if (is_includable(name) || name.starts_with('-') || contains(name, "=") || name.ends_with(".o")) {
        return std::nullopt;
    }
    if (contains(name, "nvcc") || contains(name, "hipcc")) {
        return contains(name, "nvcc") ? Compiler::nvcc : Compiler::hipcc;
    }
    if ((contains(name, "clang") && !matches_any(name, {"*clang-[a-z]*"})) || matches_any(name, {"icx*", "icpx*"})) {
        return Compiler::clang;
    }
    static const std::vector<std::string> others = {
        "cc", "CC", "*-cc", "*gcc", "*gcc-[0-9]*", "*[cg]++*", "mpicc", "mpicxx", "icc", "icpc", "mpiCC", "nvc", "ld"};
    return matches_any(name, others) ? std::optional(Compiler::gcc) : std::nullopt;
}

std::size_t find_program(std::span<const std::string> words) {
    auto first = std::ranges::find_if_not(words, is_setting);
    first += words.end() - first > 1 && first->ends_with("sh") && first[1].ends_with("libtool") ? 1 : 0;
    if (first == words.end() || !is_launcher(*first) || (first + 1 != words.end() && first[1] == "-v")) {
        return static_cast<std::size_t>(first - words.begin());
    }
    // A launcher may have options, and its compiler any name.
    const auto compiles = std::ranges::find_if(first, words.end(), [](const std::string& word) {
        return word == "-c" || word == "-o" || word == "copy" || word == "echo";
    });
    auto program = std::ranges::find_if(
        first, compiles, [](const std::string& word) { return !is_setting(word) && compiler_named(word).has_value(); });
    if (program == compiles) {
        program = std::ranges::find_if(first, words.end(), [](const std::string& word) {
            return !is_setting(word) && !is_launcher(word) && !word.starts_with('-');
        });
    }
    return static_cast<std::size_t>(program - words.begin());
}

std::vector<std::string> with_environment_flags(Compiler compiler, std::vector<std::string> words,
                                                const std::map<std::string, std::string>& settings) {
    const auto insert = [&](const char* variable, std::size_t at) {
        const char* const inherited = std::getenv(variable);
        const std::vector<std::string> more = split_command(settings.contains(variable) ? settings.at(variable)
                                                            : inherited != nullptr      ? inherited
                                                                                        : "");
        words.insert(words.begin() + static_cast<std::ptrdiff_t>(at), more.begin(), more.end());
    };
    if (compiler == Compiler::nvcc) {
        insert("NVCC_PREPEND_FLAGS", 0);
    }
    if (compiler == Compiler::nvcc || compiler == Compiler::hipcc) {
        insert(compiler == Compiler::nvcc ? "NVCC_APPEND_FLAGS" : "HIPCC_COMPILE_FLAGS_APPEND", words.size());
    }
    return words;
}

} // namespace gpucompat
