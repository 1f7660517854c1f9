#include "build/reading/recipe.h"

#include "build/reading/compiler_words.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

void read_sub_make(Evaluation& evaluation, fs::path folder, const std::vector<Text>& words, MakeArguments arguments) {
    std::string file;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::string word = plain(words[i]);
        if ((word == "-C" || word == "-f") && i + 1 < words.size()) {
            const std::string value = plain(words[++i]);
            folder = word == "-C" ? folder / value : folder;
            file = word == "-f" ? value : file;
        } else if (const std::size_t equals = word.find('='); equals != std::string::npos) {
            arguments.overrides[word.substr(0, equals)] = copied(TextView(words[i]).subspan(equals + 1));
        } else if (!word.starts_with('-') && !has_unknown(words[i]) &&
                   word.find_first_not_of("0123456789") != std::string::npos) {
            arguments.goals.push_back(words[i]);
        }
    }
    for (const std::string_view name : {"GNUmakefile", "makefile", "Makefile"}) {
        file = file.empty() && is_present(folder / name) ? name : file;
    }
    if (!file.empty()) {
        read_makefile(evaluation, resolved(folder / file), arguments);
    } else {
        evaluation.outcome.hands_settings_down |= !arguments.environment.empty() || !arguments.overrides.empty();
    }
}

} // namespace

void read_recipe(Evaluation& evaluation, const fs::path& folder, const RecipeLine& line,
                 const MakeArguments& inherited) {
    for (const Text& each : pieces_of(line.text, "\n")) {
        const std::string spelled = plain(each);
        const std::size_t start = std::min(spelled.find_first_not_of("@+- \t"), spelled.size());
        // A command that may fail, or that the shell runs on a condition, does not stop every build.
        const bool may_not_count = contains(spelled.substr(0, start), "-") || contains(spelled, "; then") ||
                                   contains(spelled, ";then") || contains(spelled, "esac") ||
                                   (contains(spelled, "||") && !contains(spelled, "exit"));
        fs::path here = folder;
        evaluation.under(may_not_count ? line.at : 0, [&] {
            for (std::vector<Text>& words : shell_commands(TextView(each).subspan(start))) {
                const std::string first = plain(words[0]);
                if ((first == "then" || first == "else" || first == "do") && words.size() > 1) {
                    words.erase(words.begin());
                }
                if (const std::string program = plain(words[0]); program == "cd" && words.size() > 1) {
                    here /= plain(words[1]);
                } else if (program != "make") {
                    add_program(evaluation, words,
                                {.folder = here,
                                 .at = line.request != 0 ? line.request : line.at,
                                 .is_on_request = line.request != 0});
                } else if (line.request == 0) {
                    read_sub_make(evaluation, here, words, inherited);
                }
            }
        });
    }
}

} // namespace gpucompat::reading
