#pragma once

#include "build/reading/evaluation.h"

namespace gpucompat::reading {

/// The variables of a run of GNU make, and the expansion of text with them.
class MakeVariables {
public:
    enum class Source { makefile, command_line };

    struct Variable {
        Text value; ///< To be expanded on use. In that of a simple variable each `$` is doubled.
        bool is_simple = false;
        Source source = Source::makefile;
        Origin maybe_unset = 0; ///< The doubt under which it was first assigned.
    };

    MakeVariables(Evaluation& evaluation, std::filesystem::path folder, std::function<void(const Text&)> read_text)
        : evaluation_(evaluation), folder_(std::move(folder)), read_text_(std::move(read_text)) {}

    /// `operation` is `=`, `:=`, `::=`, `?=`, `+=` or `!=`. `override` assigns as the command line does.
    void assign(TextView name, std::string_view operation, TextView value, Source source);
    /// Runs `body` with simple variables set to these values.
    void with(const std::map<std::string, Text>& values, const Evaluation::Body& body);

    Text expand(TextView text);
    Text value_of(const std::string& name, Origin at);

    std::map<std::string, Variable> all;

private:
    Text reference(TextView inside, Origin at);
    /// The functions that decide which of their arguments to expand, or act on more than text.
    std::optional<Text> control_function(const std::string& name, const std::vector<TextView>& arguments, Origin at);
    Text shell(TextView command, Origin at);
    Text wildcard(TextView patterns);

    Evaluation& evaluation_;
    std::filesystem::path folder_;
    std::function<void(const Text&)> read_text_;
    std::set<std::string> expanding_;
};

/// The index of the first of `wanted` outside any brackets, or the text's size.
std::size_t find_outside_brackets(TextView text, std::string_view wanted);

/// Whether there is more than blanks.
Truth is_filled(TextView text);

} // namespace gpucompat::reading
