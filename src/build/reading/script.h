#pragma once

#include "build/reading/readers.h"
#include "build/reading/script_syntax.h"

#include <list>

namespace gpucompat::reading {

// Every value of a script is a text. A list has this letter before and after each item, so `+` joins lists as it does
// strings, and a dictionary is a list whose letters carry their keys. False and None are empty.
inline constexpr char item_end = '\x02';

Text script_list(const std::vector<Text>& items);
/// The items of a list, or else the value alone.
std::vector<Text> script_items(TextView value);
Truth is_true(TextView value);

struct ScriptCall {
    std::string callee; ///< As it is spelled: os.environ.get
    std::string method; ///< The last part of that.
    Text receiver;
    std::vector<Text> arguments;
    std::map<std::string, Text> keywords;
    Origin at = 0;

    Text argument(std::size_t index) const { return index < arguments.size() ? arguments[index] : Text(); }
    Text keyword(const std::string& name) const { return keywords.contains(name) ? keywords.at(name) : Text(); }
};

/// The result of a method of strings and lists, or of a built-in function, if it is one that is modelled.
std::optional<Text> script_function(const ScriptCall& call);
Text script_operation(const std::string& sign, const Text& left, const Text& right, Origin at);

/// Interprets the plain part of Python or Meson. What builds something is left to `library`.
class Script {
public:
    using Library = std::function<std::optional<Text>(const ScriptCall& call)>;

    Script(Evaluation& evaluation, ScriptDialect dialect, Library library)
        : evaluation_(evaluation), dialect_(dialect), library_(std::move(library)), scopes_(1) {}

    void run_file(const std::filesystem::path& file);

    /// What a dictionary has under `key`. Empty if nothing.
    Text entry(TextView dictionary, const std::string& key);
    /// os.environ[name], which is empty unless the script has set it.
    Text environment(const std::string& name) { return entry(scopes_[0]["os.environ"], name); }

private:
    void run(const ScriptNode& statement);
    Text value_of(const ScriptNode& node);
    Text variable(const ScriptNode& node);
    Text list_of(const ScriptNode& node);
    Text operation(const ScriptNode& node);
    Text subscript(const ScriptNode& node);
    Text call(const ScriptNode& node);
    std::optional<Text> change_list(const ScriptNode& list, const ScriptCall& call);
    Text call_function(const ScriptNode& function, const ScriptCall& call);
    Text keyed(const Text& value, const std::string& key);
    void assign(const ScriptNode& target, Text value);
    void bind(const ScriptNode& target, const Text& value);

    Evaluation& evaluation_;
    ScriptDialect dialect_;
    Library library_;
    std::list<ScriptNode> files_;
    std::vector<Settings> scopes_; ///< The module's, and those of the functions that are running.
    std::map<std::string, const ScriptNode*> functions_;
    std::map<std::string, std::uint16_t> keys_;
};

} // namespace gpucompat::reading
