#include "commands/build/reading/make_rules.h"

#include "base/syntax/text.h"
#include "commands/build/reading/compiler_words.h"
#include "commands/build/reading/shell.h"
#include "commands/compdb/compiler_program.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

class RecipeWalk {
public:
    RecipeWalk(Evaluation& evaluation, fs::path folder, Origin at, const Inherited& inherited)
        : evaluation_(evaluation), folder_(std::move(folder)), at_(at), inherited_(inherited) {}

    void run(TextView text) {
        const std::string spelled = plain(text);
        const std::size_t start = std::min(spelled.find_first_not_of("@+- \t"), spelled.size());
        const std::vector<ShellCommand> commands = shell_commands(evaluation_, folder_, text.subspan(start));
        const bool has_choice = std::ranges::any_of(commands, [](const ShellCommand& command) {
            return command.ending == "||" || (!command.words.empty() && plain(command.words[0]) == "if");
        });
        for (std::size_t i = 0; i < commands.size(); ++i) {
            // Only a chain of && surely runs, and hands each failure to make.
            const bool counts = !has_choice && !contains(spelled.substr(0, start), "-") &&
                                std::all_of(&commands[i], &commands.back(),
                                            [](const ShellCommand& each) { return each.ending == "&&"; });
            evaluation_.under(counts ? 0 : at_, [&] { run_command(commands[i], has_choice); });
        }
    }

private:
    void run_command(const ShellCommand& command, bool has_choice) {
        Settings settings;
        std::span<const Text> words = command.words;
        for (; !words.empty(); words = words.subspan(1)) {
            const std::string word = plain(words[0]);
            if (const std::size_t end = end_of_name(word, 0); end > 0 && word[end] == '=') {
                settings[word.substr(0, end)] = copied(TextView(words[0]).subspan(end + 1));
            } else if (is_one_of(word, {"if", "then", "else", "fi", "!"})) {
                continue;
            } else if (words.size() < 2 || !compiler_named(plain(words[1])) ||
                       (!evaluation_.is_listed("launchers", fs::path(word).filename().native()) &&
                        (word.size() != 1 || !is_foreign(doubt_in(words[0]))))) {
                break;
            }
        }
        const std::string program = words.empty() ? "true" : fs::path(plain(words[0])).filename();
        const bool is_named_surely = words.empty() || doubt_in(TextView(words[0]).last(program.size())) == 0;
        const std::span<const Text> rest = words.subspan(words.empty() ? 0 : 1);
        if (compiler_named(program)) {
            compile(program, rest, std::move(settings), is_named_surely);
        } else if (program == "make" && settings.empty()) {
            run_make(rest);
        } else if (program == "cd" && rest.size() == 1 && doubt_in(rest[0]) == 0 && !has_choice) {
            folder_ = (folder_ / plain(rest[0])).lexically_normal();
        } else if (program == "ar" && rest.size() > 2) {
            std::vector<Text> flags = {literal("-lib"), literal("-o")};
            flags.insert(flags.end(), rest.begin() + 1, rest.end());
            add_command(evaluation_, {"cc", folder_, flags, at_});
        } else if (is_named_surely &&
                   (evaluation_.is_listed("harmless_programs", program) ||
                    (!rest.empty() && evaluation_.is_listed("harmless_programs", program + ' ' + plain(rest[0]))) ||
                    (has_choice && (program == "test" || program == "[")))) {
            note_effects(evaluation_, folder_, command, at_);
        } else {
            evaluation_.pass_over(at_, is_named_surely && !has_choice && program != "for"
                                           ? "what " + program + " does"
                                           : "what this line of shell does");
        }
    }

    void compile(const std::string& program, std::span<const Text> arguments, Settings settings, bool is_named_surely) {
        CompilerWords command = {program, folder_, {arguments.begin(), arguments.end()}, at_};
        const Compiler compiler = *compiler_named(program);
        const bool has_other_settings = std::ranges::any_of(settings, [this](const auto& each) {
            return evaluation_.is_listed("make_variables_not_read", each.first);
        });
        settings.merge(compiler >= Compiler::nvcc ? inherited_().environment : Settings());
        const auto insert = [&](const std::string& name, std::size_t at) {
            const std::vector<Text> more = shell_words(
                evaluation_, folder_,
                settings.contains(name) ? settings.at(name) : evaluation_.environment(name, at_).value_or(Text()));
            command.words.insert(command.words.begin() + static_cast<std::ptrdiff_t>(at), more.begin(), more.end());
        };
        if (compiler == Compiler::nvcc) {
            insert("NVCC_PREPEND_FLAGS", 0);
        }
        if (compiler >= Compiler::nvcc) {
            insert(compiler == Compiler::nvcc ? "NVCC_APPEND_FLAGS" : "HIPCC_COMPILE_FLAGS_APPEND",
                   command.words.size());
        }
        if (!is_named_surely || has_other_settings) {
            command.words.push_back(unknown(at_));
        }
        add_command(evaluation_, command);
    }

    void run_make(std::span<const Text> words) {
        MakeArguments arguments = inherited_();
        fs::path folder = folder_;
        std::string file;
        bool is_known = true;
        for (std::size_t i = 0; i < words.size(); ++i) {
            const std::string word = plain(words[i]) == "--directory" ? "-C" : plain(words[i]);
            if ((word == "-C" || word == "-f") && i + 1 < words.size()) {
                is_known = is_known && unknown_in(words[i + 1]) == 0;
                const std::string value = plain(words[++i]);
                folder = word == "-C" ? folder / value : folder;
                file = word == "-f" ? value : file;
            } else if (const std::size_t end = end_of_name(word, 0); end > 0 && word[end] == '=') {
                arguments.overrides[word.substr(0, end)] = copied(TextView(words[i]).subspan(end + 1));
            } else if (!evaluation_.is_listed("harmless_make_options", word)) {
                is_known = is_known && !word.starts_with('-') && !contains(word, "=");
                arguments.goals.push_back(words[i]);
            }
        }
        for (const std::string_view name : {"GNUmakefile", "makefile", "Makefile"}) {
            file = file.empty() && evaluation_.files.exists(folder / name) ? name : file;
        }
        if (is_known && !evaluation_.files.exists(folder / "CMakeCache.txt") &&
            evaluation_.files.text_of(folder / file) != nullptr) {
            read_makefile(evaluation_, evaluation_.files.real_path(folder) / file, arguments);
        } else {
            evaluation_.pass_over(at_, "what this make builds");
        }
    }

    Evaluation& evaluation_;
    fs::path folder_;
    Origin at_;
    const Inherited& inherited_;
};

} // namespace

void read_recipe(Evaluation& evaluation, const fs::path& folder, const Text& line, Origin at,
                 const Inherited& inherited) {
    for (const Text& each : pieces_of(line, "\n")) {
        RecipeWalk(evaluation, folder, at, inherited).run(each);
    }
}

} // namespace gpucompat::reading
