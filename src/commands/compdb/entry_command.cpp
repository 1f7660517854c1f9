#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/compiler_program.h"
#include "commands/compdb/database.h"
#include "commands/compdb/file_kind.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

constexpr int max_nested_shells = 4;

class CallSearch {
public:
    explicit CallSearch(CompileCommand& command) : command_(command) {
        command.problem = "its compile command is empty";
    }

    /// Both return whether the search is over.
    bool in_script(std::string_view script, int depth) {
        for (const std::vector<ShellWord>& each : split_script(script)) {
            std::vector<std::string> words;
            std::string computed;
            for (const ShellWord& word : each) {
                if (word.stream != ShellWord::Stream::none) {
                    continue;
                }
                words.push_back(word.text);
                // Outside a shell's script a `$` in a flag is that character.
                computed =
                    word.expansion == 0 || (word.expansion != std::string::npos && depth > 0) ? word.text : computed;
            }
            const bool is_over = !words.empty() && in_words(words, depth);
            if (!computed.empty() && (is_over || words[0] == "cd" || contains(computed, "FLAGS"))) {
                command_.problem = fmt::format("its compile command leaves {} to a shell", computed);
                return true;
            }
            if (is_over) {
                return true;
            }
        }
        return false;
    }

    bool in_words(const std::vector<std::string>& words, int depth) {
        const bool is_export = !words.empty() && words[0] == "export";
        std::size_t first = is_export ? words.size() : find_program(words);
        for (std::size_t i = 0; i < first; ++i) {
            if (const std::size_t equals = words[i].find('='); equals != std::string::npos) {
                settings_[words[i].substr(0, equals)] = words[i].substr(equals + 1);
            }
        }
        if (first == words.size()) {
            return false;
        }
        const std::string name = fs::path(words[first]).filename();
        if (name == "cd" && first + 1 < words.size()) {
            command_.directory /= words[first + 1];
            return false;
        }
        for (std::size_t i = first + 1; is_one_of(name, {"sh", "bash", "dash", "zsh"}) && i + 1 < words.size(); ++i) {
            if (words[i].starts_with('-') && words[i].ends_with('c') && !words[i].starts_with("--") &&
                (i == first + 1 || words[first + 1].starts_with('-')) && depth < max_nested_shells) {
                return in_script(words[i + 1], depth + 1);
            }
        }
        // Any program that is followed by a compiler is a launcher too.
        for (std::size_t i = first + 1;
             !compiler_named(words[first]) && name != "echo" && i < words.size() && !words[i].starts_with('-'); ++i) {
            first = compiler_named(words[i]) ? i : first;
        }
        return take_call(words, first);
    }

private:
    bool take_call(const std::vector<std::string>& words, std::size_t first) {
        const std::span<const std::string> rest = std::span(words).subspan(first);
        const bool compiles = std::ranges::any_of(rest, [](const std::string& word) {
            return is_one_of(word, {"-c", "-dc", "-o"}) || word.starts_with("-I") ||
                   (word.starts_with("-D") && word.size() > 2);
        });
        const bool is_unknown_compiler =
            compiles && !is_one_of(fs::path(rest[0]).filename().native(), {"echo", "sh", "bash"}) &&
            (rest[0].starts_with('-') || rest[1].starts_with('-') || source_language(rest[1])) &&
            !contains(words[0], "cmake");
        if (!compiler_named(rest[0]) && !is_unknown_compiler) {
            command_.problem = fmt::format("its compile command runs {}, which is no compiler that gpucompat knows",
                                           contains(words[0], "cmake") ? words[0] : rest[0]);
            return false;
        }
        const bool has_program = !rest[0].starts_with('-');
        command_.program = has_program ? rest[0] : "";
        command_.words.assign(rest.begin() + (has_program ? 1 : 0), rest.end());
        // Kokkos's launcher is given its wrapper, the compiler to replace by it, and then the command.
        if (first > 0 && words[first - 1].ends_with("kokkos_launch_compiler") && rest.size() > 2) {
            command_.program =
                std::ranges::count(rest, "-DKOKKOS_DEPENDENCE") > 0 && rest[1] == rest[2] ? rest[0] : rest[2];
            command_.words.assign(rest.begin() + 3, rest.end());
        }
        command_.compiler = compiler_named(command_.program).value_or(Compiler::gcc);
        if (contains(fs::path(command_.program).filename().native(), "nvcc_wrapper")) {
            unwrap_kokkos();
        }
        command_.words = with_environment_flags(command_.compiler, std::move(command_.words), settings_);
        command_.problem.clear();
        // A script may compile several files.
        const auto is_other = [&](const std::string& word) { return !word.starts_with('-') && source_language(word); };
        const auto is_own = [&](const std::string& word) {
            return fs::path(word).filename() == command_.file.filename();
        };
        return std::ranges::any_of(rest, is_own) || std::ranges::none_of(rest, is_other);
    }

    /// nvcc_wrapper takes the host compiler's flags, and gives C++ sources to nvcc as CUDA.
    void unwrap_kokkos() {
        if (std::ranges::count(command_.words, "--host-only") > 0) {
            command_.compiler = Compiler::gcc;
            return;
        }
        for (std::string& word : command_.words) {
            word = word.starts_with("-D") ? replaced(word, ",", "\\,") : replaced(word, "-std=gnu++", "-std=c++");
        }
        if (source_language(command_.file.native()) == Language::cxx) {
            command_.words.insert(command_.words.end(), {"-x", "cu"});
        }
    }

    CompileCommand& command_;
    std::map<std::string, std::string> settings_;
};

} // namespace

void take_arguments(CompileCommand& command, const std::vector<std::string>& arguments) {
    CallSearch(command).in_words(arguments, 0);
}

void take_command_line(CompileCommand& command, std::string_view line) {
    CallSearch(command).in_script(line, 0);
}

} // namespace gpucompat
