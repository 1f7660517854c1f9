#pragma once

#include "commands/build/reading/evaluation.h"

namespace gpucompat::reading {

/// The variables of a run of GNU make, and the expansion of text with them.
class MakeVariables {
public:
    enum class Source { built_in, environment, file, command_line, override };

    struct Variable {
        Text value;
        bool is_simple = false; ///< It was expanded when it was assigned.
        Source source = Source::file;
        Doubt maybe_unset = 0; ///< That under which it was first assigned.
    };

    MakeVariables(Evaluation& evaluation, std::filesystem::path folder, std::function<void(const Text&)> read_text)
        : evaluation_(evaluation), folder_(std::move(folder)), read_text_(std::move(read_text)) {}

    /// `operation` is `=`, `:=`, `::=`, `?=`, `+=` or `!=`.
    void assign(TextView name, std::string_view operation, TextView value, Source source);
    /// Runs `body` with simple variables set to these values.
    void with(const std::map<std::string, Text>& values, const Evaluation::Body& body);

    /// Null if it is not set.
    Variable* find(const std::string& name, Origin at);
    Text expand(TextView text);
    Text value_of(const std::string& name, Origin at);

    std::map<std::string, Variable> all;

private:
    Text reference(TextView inside, Origin at);
    /// The functions that decide which of their arguments to expand, or act on more than text.
    std::optional<Text> control_function(const std::string& name, const std::vector<TextView>& arguments, Origin at);
    std::optional<Text> outside_function(const std::string& name, const Text& argument, Origin at);
    Text shell(TextView command, Origin at);

    Evaluation& evaluation_;
    std::filesystem::path folder_;
    std::function<void(const Text&)> read_text_;
};

/// The index of the first of `wanted` outside any brackets, or the text's size.
std::size_t find_outside_brackets(TextView text, std::string_view wanted);
TextView after_blanks(TextView text);
std::vector<Text> make_words(TextView text);

/// Each with its continuation lines.
std::vector<Text> logical_lines(TextView text);
Text without_make_comment(TextView line);
/// The first word, and what follows it.
std::pair<std::string, TextView> first_word_of(TextView line);

/// `CFLAGS += -O2`
struct MakeAssignment {
    Text name;
    std::string operation;
    Text value;
};

std::optional<MakeAssignment> as_assignment(TextView line);

/// What `%` stands for, if the word matches the pattern.
std::optional<Text> stem_of(TextView word, std::string_view pattern);
Text with_stem(TextView pattern, TextView stem);

/// The result of a function that only transforms its arguments. Unknown for one that is not followed.
Text text_function(std::string_view name, const std::vector<Text>& arguments, Origin at);
/// How many arguments it takes at most. Further commas are part of the last.
std::size_t argument_count(std::string_view function);

} // namespace gpucompat::reading
