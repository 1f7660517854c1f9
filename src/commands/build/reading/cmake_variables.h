#pragma once

#include "commands/build/reading/cmake_syntax.h"
#include "commands/build/reading/evaluation.h"

namespace gpucompat::reading {

/// CMake's variables, in their scopes and in the cache.
class CMakeVariables {
public:
    explicit CMakeVariables(Evaluation& evaluation) : evaluation(evaluation), scopes_(1) {}

    Evaluation& evaluation;
    /// The sections of rules/build-files.json that answer for a variable which the project has not set, the first
    /// first.
    std::vector<std::pair<std::string, Doubt>> fact_sections = {{"cmake", 0}};
    /// The start, in lower case, of the names that a package or a program of another's may have set.
    std::set<std::string> foreign_prefixes;
    /// The arguments of the macros that are running. They replace references, and are no variables.
    std::vector<std::map<std::string, Text>> macro_arguments;

    Truth is_defined(const std::string& name, Origin at);
    Text get(const std::string& name, Origin at);
    /// These three are under the present doubt. Nothing unsets it. `levels_up` is 1 for PARENT_SCOPE.
    void set(const std::string& name, std::optional<Text> value, std::size_t levels_up = 0);
    void append(const std::string& name, const Text& more, std::string_view separator, Origin at);
    enum class Force { no, yes };
    void set_cached(const std::string& name, Text value, Force force);
    /// Whatever the doubt, as for a parameter or the variable of a loop.
    void bind(const std::string& name, std::optional<Text> value);
    bool is_cached(const std::string& name) const { return cache_.contains(name); }

    /// Whether a policy that reading knows has its new behaviour.
    bool follows(const std::string& policy);

    /// Runs `body` in the scope of a function or a folder.
    void in_scope(const Evaluation::Body& body);

    /// With references and escapes replaced, and unquoted lists taken apart.
    std::vector<CMakeArgument> expand(std::span<const CMakeArgument> arguments);

private:
    struct Variable {
        std::optional<Text> value; ///< Nothing after unset().
        Doubt maybe_unset = 0;
    };

    const Variable* find(const std::string& name, std::size_t levels_up) const;
    Variable look_up(const std::string& name, Origin at);
    /// Up to the `}` that ends a reference, if `i` is inside one.
    Text expand(TextView text, std::size_t& i, int depth);

    std::vector<std::map<std::string, Variable>> scopes_;
    std::map<std::string, Variable> cache_;
};

std::vector<Text> cmake_list(TextView text);

/// Whether `if` takes the value of a variable for true.
Truth is_on(TextView value);

/// Runs one of the commands that only compute variables: set, option, list, string and the like. Returns whether it is
/// one.
bool run_variable_command(CMakeVariables& variables, const std::string& name, const std::vector<Text>& arguments,
                          Origin at);

/// Decides the expanded arguments of an `if`. `has_target` answers for TARGET.
Truth decide_cmake_condition(CMakeVariables& variables, const std::vector<CMakeArgument>& arguments, Origin at,
                             const std::function<Truth(const std::string&)>& has_target);

} // namespace gpucompat::reading
