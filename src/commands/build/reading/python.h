#pragma once

#include "commands/build/reading/evaluation.h"

#include <memory>

namespace gpucompat::reading {

struct PythonToken {
    enum class Kind { word, string, format_string };

    Kind kind = Kind::word;
    Text text;            ///< Of a string, what it holds.
    std::string spelling; ///< Empty for a string.
    Origin at = 0;
    Origin end = 0;         ///< Of its last letter.
    std::size_t indent = 0; ///< That of its line.
};

/// Without comments and empty lines. A line goes on inside brackets.
std::vector<std::vector<PythonToken>> python_lines(TextView text);

/// One that is not known is a string of an unknown letter. A path is a string, a version a number, and a tuple a list.
struct PythonValue {
    enum class Kind { none, number, string, list, dictionary };

    Kind kind = Kind::none;
    Text text;
    std::shared_ptr<std::vector<PythonValue>> items; ///< All the names of a list or a dictionary share these.
    std::string key;                                 ///< Of an item of a dictionary.
    Doubt doubt = 0;                                 ///< Of an item that is there only perhaps.

    /// Of a dictionary. None if there is no such entry.
    PythonValue operator[](const std::string& name) const;
    /// Of a list. Anything else but None stands for one item.
    std::vector<PythonValue> all() const;
    /// The same as texts, each with its doubt.
    std::vector<Text> words() const;
};

PythonValue python_string(Text text);
PythonValue python_truth(Truth truth);
PythonValue python_list(std::vector<PythonValue> items, PythonValue::Kind kind = PythonValue::Kind::list);
/// The result of doing something that is not followed with `value`.
PythonValue unknown_from(const PythonValue& value, Origin at);
Truth is_true(const PythonValue& value);
void set_entry(const PythonValue& dictionary, const std::string& key, PythonValue value, Doubt doubt);
PythonValue python_operation(const std::string& sign, const PythonValue& left, const PythonValue& right, Origin at);

struct PythonCall {
    std::string callee; ///< As it is spelled: os.environ.get
    std::string method; ///< The last part of that.
    std::optional<PythonValue> receiver;
    std::vector<PythonValue> arguments; ///< At least two, of which the missing are None.
    PythonValue keywords;
    Origin at = 0;
};

using PythonLibrary = std::function<std::optional<PythonValue>(const PythonCall&)>;

/// The result of a built-in function or method, if it is one that is followed.
std::optional<PythonValue> python_built_in(Evaluation& evaluation, const PythonCall& call);

/// Runs the plain part of a file. What looks at the machine or builds something is left to `library`.
void run_python(Evaluation& evaluation, const std::filesystem::path& file, const PythonValue& environment,
                const PythonLibrary& library);

} // namespace gpucompat::reading
