#include "commands/build/reading/shell.h"

#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/file_kind.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// The word with the letters of the line, and with its first variable or substitution replaced.
Text expanded(Evaluation& evaluation, const fs::path& folder, const ShellWord& word, TextView line) {
    Text text(word.offsets.size());
    std::ranges::transform(word.offsets, text.begin(), [line](std::size_t offset) { return line[offset]; });
    if (word.expansion == std::string::npos || word.text == "$?") {
        return text;
    }
    const Letter sign = text[word.expansion];
    const std::size_t start =
        word.expansion + (sign.c == '`' || !contains("({", word.text.substr(word.expansion + 1, 1)) ? 1 : 2);
    const char open = word.text[start - 1];
    const std::size_t end = open == '$' ? end_of_name(word.text, start)
                                        : word.text.find(open == '('   ? ')'
                                                         : open == '{' ? '}'
                                                                       : '`',
                                                         start);
    if (end <= start || end > text.size() ||
        word.text.find_first_of("$`", end + (open == '$' ? 0 : 1)) != std::string::npos) {
        return copied(TextView(text).first(word.expansion)) + unknown(sign.origin);
    }
    const Text value =
        open == '(' || open == '`'
            ? shell_output(evaluation, folder,
                           line.subspan(word.offsets[start - 1] + 1, word.offsets[end] - word.offsets[start - 1] - 1),
                           sign.origin)
            : evaluation.environment(word.text.substr(start, end - start), sign.origin).value_or(unknown(sign.origin));
    return copied(TextView(text).first(word.expansion)) + doubted(value, sign.doubt) +
           TextView(text).subspan(open == '$' ? end : end + 1);
}

} // namespace

std::vector<ShellCommand> shell_commands(Evaluation& evaluation, const fs::path& folder, TextView line) {
    std::vector<ShellCommand> commands;
    for (const std::vector<ShellWord>& words : split_script(plain(line))) {
        ShellCommand& command = commands.emplace_back(ShellCommand{.ending = words.back().ending});
        for (const ShellWord& word : words) {
            std::vector<Text> texts(1);
            evaluation.nested([&] { texts[0] = expanded(evaluation, folder, word, line); });
            texts = word.expansion != std::string::npos ? pieces_of(texts[0], " \n")
                    : contains(word.text, "*") && source_language(word.text)
                        ? files_matching(evaluation, folder, texts[0])
                        : texts;
            if (word.stream == ShellWord::Stream::none || word.stream == ShellWord::Stream::output) {
                add_all(word.stream == ShellWord::Stream::none ? command.words : command.outputs, std::move(texts));
            }
        }
    }
    return commands;
}

std::vector<Text> shell_words(Evaluation& evaluation, const fs::path& folder, TextView line) {
    std::vector<ShellCommand> commands = shell_commands(evaluation, folder, line);
    commands.resize(std::max<std::size_t>(commands.size(), 1));
    return commands.size() > 1 ? std::vector<Text>{unknown(origin_of(line))} : commands[0].words;
}

void note_effects(Evaluation& evaluation, const fs::path& folder, const ShellCommand& command, Origin at) {
    const std::string program = command.words.empty() ? "" : fs::path(plain(command.words[0])).filename();
    const std::string text = plain(joined(command.words, " "));
    std::vector<Text> names = command.outputs;
    if (evaluation.is_listed("file_tools", program) || (program == "sed" && contains(text, " -i"))) {
        evaluation.note_file_work(folder, std::span(command.words).subspan(1), at);
        names.push_back(command.words.back());
    }
    evaluation.note_file_work(folder, command.outputs, at);
    for (const Text& name : names) {
        const bool is_spelled_out = program == "echo" || program == "printf";
        if (program != "rm") {
            evaluation.build.generated.push_back({fs::path(plain(name)).filename(), evaluation.files.place_of(at),
                                                  is_spelled_out ? std::optional(text) : std::nullopt});
        }
    }
}

Text program_output(Evaluation& evaluation, const fs::path& folder, const std::vector<Text>& words, Origin at) {
    if (std::optional<ProgramResult> result =
            words.empty() ? ProgramResult() : program_result(evaluation, folder, words, "")) {
        return std::move(result->output);
    }
    const Text all = joined(words, " ");
    const bool is_about_others =
        !evaluation.mentions_toolkit(plain(all)) &&
        (evaluation.is_listed("foreign_programs", fs::path(plain(words[0])).filename().native()) ||
         (words[0].size() == 1 && is_foreign(doubt_in(words[0]))));
    return unknown(graver(doubt_in(all), is_about_others ? at | foreign_mark : at));
}

Text shell_output(Evaluation& evaluation, const fs::path& folder, TextView line, Origin at) {
    std::vector<ShellCommand> commands = shell_commands(evaluation, folder, line);
    for (const ShellCommand& command : commands) {
        note_effects(evaluation, folder, command, at);
    }
    Text output;
    ProgramResult last;
    std::string joint;
    bool is_skipped = false;
    for (ShellCommand& command : commands) {
        is_skipped = joint == "|" ? is_skipped : joint == (last.has_passed ? "||" : "&&");
        std::ranges::replace_if(
            command.words, [](const Text& word) { return plain(word) == "$?"; }, literal(last.has_passed ? "0" : "1"));
        const std::optional<ProgramResult> result =
            is_skipped || command.words.empty()
                ? ProgramResult{{}, last.has_passed}
                : program_result(evaluation, folder, command.words, joint == "|" ? plain(last.output) : "");
        if (!result) {
            // A filter adds nothing to what it is given.
            const bool is_pipeline = std::all_of(commands.begin(), commands.end() - 1,
                                                 [](const ShellCommand& each) { return each.ending == "|"; });
            return unknown(graver(
                doubt_in(program_output(evaluation, folder, commands[0].words, at)),
                is_pipeline && !evaluation.mentions_toolkit(plain(line)) && &command == commands.data() ? 0 : at));
        }
        last = *result;
        output += command.ending != "|" && command.outputs.empty() ? TextView(last.output) : TextView();
        joint = command.ending;
    }
    return copied(stripped(output));
}

} // namespace gpucompat::reading
