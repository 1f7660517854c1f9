#pragma once

#include "build/reading/cmake_syntax.h"
#include "build/reading/evaluation.h"

#include <memory>

namespace gpucompat::reading {

/// CMake's variables, in their scopes and in the cache.
class CMakeVariables {
public:
    explicit CMakeVariables(Evaluation& evaluation) : evaluation(evaluation), scopes_(1) {}

    Evaluation& evaluation;

    Truth is_defined(const std::string& name, Origin at);
    Text get(const std::string& name, Origin at);
    /// Under the present doubt. `levels_up` is 1 for PARENT_SCOPE.
    void set(const std::string& name, Text value, std::size_t levels_up = 0);
    void unset(const std::string& name);
    /// Whatever the doubt, as for a parameter or the variable of a loop.
    void bind(const std::string& name, Text value);
    void set_cached(const std::string& name, Text value);
    bool is_cached(const std::string& name) const { return cache_.contains(name); }
    /// A command that is not modelled may have set it.
    void lose(const std::string& name, Origin at);

    /// Runs `body` in the scope of a function or a folder.
    void in_scope(const Evaluation::Body& body);

    /// With references and escapes replaced, and unquoted lists taken apart.
    std::vector<CMakeArgument> expand(const std::vector<CMakeArgument>& arguments);

    /// The commands that only compute variables: set, option, list, string and the like. Returns whether it is one.
    bool run_command(const std::string& name, const std::vector<Text>& arguments, Origin at);

private:
    struct Variable {
        std::optional<Text> value; ///< Nothing after unset().
        Origin maybe_unset = 0;
    };

    const Variable* find(const std::string& name, std::size_t levels_up) const;
    /// Up to the `}` that ends a reference, if `i` is inside one.
    Text expand(TextView text, std::size_t& i, int depth);

    void run_set(const std::vector<Text>& arguments, Origin at);
    bool run_list(const std::vector<Text>& arguments);
    bool run_string(const std::vector<Text>& arguments, Origin at);

    std::vector<std::map<std::string, Variable>> scopes_;
    std::map<std::string, Variable> cache_;
};

std::vector<Text> cmake_list(TextView text);

/// Whether `if` takes the value of a variable for true.
Truth is_on(TextView value);

/// Decides the expanded arguments of an `if`. `has_target` answers for `TARGET name`.
Truth decide_cmake_condition(CMakeVariables& variables, const std::vector<CMakeArgument>& arguments, Origin at,
                             const std::function<Truth(const std::string&)>& has_target);

} // namespace gpucompat::reading
