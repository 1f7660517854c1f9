#pragma once

#include "base/syntax/refs.h"
#include "commands/compdb/unit.h"
#include "frontend/facts/context.h"

#include <functional>
#include <memory>

namespace gpucompat {

/// How the macros from outside the project differ from those of the parse. The project's own #define and #undef
/// lines still act on them.
struct MacroChanges {
    /// New definitions, wherever the command, the compiler or a header now gives one. What is undefined stays so.
    MacroDefinitions redefined;
    /// Like `redefined`, and also defined before the first line: `__CUDA_ARCH__` for a device pass.
    MacroDefinitions predefined;
    std::set<std::string, std::less<>> undefined; ///< Nothing outside the project defines these.
};

using IsFixed = std::function<bool(std::string_view macro)>;

/// What some macros would bring into the parse if they were defined.
struct HiddenCode {
    std::vector<std::string> switches;
    std::vector<CodeRange> ranges;
    std::vector<Finding> notes; ///< One for each file in which they hide GPU code.
};

class Blame;
class Scenarios;

/// The #if conditions of one parse. Make one for each parse and keep it: it replays the project's directives once,
/// and works out the rest when it is first asked. What `context` refers to must outlive it.
class Guards {
public:
    explicit Guards(const Context& context);
    ~Guards();

    /// Equal keys mean that the preprocessor takes the same branches in the project's files. The key is empty if they
    /// are those of this parse. Where that cannot be told, only equal changes give equal keys.
    std::string outcomes(const MacroChanges& changes) const;

    /// Every macro that a reached condition depends on, defined or not.
    std::set<std::string> tested_macros() const;

    /// For an error on a name that the history does not explain (`symbol` is `name` or `Record::member`; a missing
    /// overload or constructor counts). True if a version test skipped the branch that declares it or includes its
    /// header. It then sets the message, notes, details, `cause` and `guard`.
    bool trace_missing_name(Finding& finding) const;

    /// For any other error, with `kind`, `symbol`, `place` and `message` set. True if a version test chose the branch
    /// that it lies in, and then it adds the notes. If that test is at fault it also sets `guard` and `cause`, extends
    /// the message, and sets `needed_header` where a missing #include leaves the version macro undefined.
    bool blame_guard(Finding& finding) const;

    /// For an error that nothing else accounts for, with the names that are `involved` in it. True if it is about a
    /// type or macro of the project's that a version test defines otherwise on other releases. It then extends the
    /// message, and adds the notes and any fault as `blame_guard` does.
    bool blame_chosen_definition(Finding& finding, const std::vector<std::string>& involved) const;

    /// Warnings of suspect version tests. `targets` are all known releases that each concerns, so intersect them
    /// with the releases that share the parse.
    std::vector<Finding> check_guards(FlagSource flags) const;

    /// The code that macros which nobody defined hide from the parse. `fixed` says which the user has set.
    std::vector<HiddenCode> hidden_code(const IsFixed& fixed) const;
    /// The definitions, as -D takes them, that keep the parse from the project's #error lines. An #error that depends
    /// on the release is left to stand.
    std::vector<std::string> demanded_switches(const IsFixed& fixed) const;

private:
    Blame& blame() const;

    std::unique_ptr<Scenarios> scenarios_;
    /// What is named by directives that a replay cannot follow: those of a forced include, and computed #includes.
    std::set<std::string_view> beyond_replay_;
    mutable std::unique_ptr<Blame> blame_;
};

} // namespace gpucompat
