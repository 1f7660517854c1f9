#pragma once

#include "judge/guards/guards.h"
#include "judge/guards/unit_text.h"

#include <unordered_map>

namespace gpucompat {

/// Other text in place of some tokens of one directive.
struct MacroRewrite {
    CodeRange old;
    std::string text;
};

/// How a replay differs from the parse.
struct ReplayChanges {
    MacroChanges macros;
    /// Macros that have these definitions throughout, whatever the project or a header does to them.
    MacroDefinitions fixed;
    std::optional<MacroRewrite> rewrite;
};

enum class MacroOrigin { command, header, project };

/// A #define or #undef that was carried out.
struct Binding {
    std::size_t time = 0; ///< The number of bindings before it.
    MacroOrigin origin = MacroOrigin::command;
    DirectiveRef line;     ///< The project's directive, or its #include of the header.
    std::string_view text; ///< For one from outside the project: what follows the name.
};

/// One evaluation of a branch's condition.
struct Decision {
    DirectiveRef line;
    std::size_t time = 0;
    bool is_taken = false;
    bool is_evaluated = false; ///< False if `is_taken` is only what the parse did, or a guess.
    Expansion expansion;
};

/// The project's directives, carried out in order: those of the parse, or those that it would have met after
/// some changes. It knows each macro's definition at every point.
class Replay {
public:
    /// Without `parsed`, it follows the parse wherever that and the evaluator disagree. Otherwise `parsed` answers the
    /// conditions that cannot be evaluated and that expand as they did there.
    explicit Replay(UnitText& text, const Replay* parsed = nullptr, ReplayChanges changes = {});
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    const std::vector<Decision>& decisions() const { return decisions_; }
    /// The files that were entered, in order.
    const std::vector<const SourceFile*>& files() const { return files_; }
    /// The #include lines that were carried out here and not in the parse.
    const std::vector<DirectiveRef>& new_inclusions() const { return new_inclusions_; }
    /// Whether an outcome had to be guessed, or a limit was reached.
    bool is_guessed() const { return is_guessed_; }
    /// The #error lines that it came to.
    const std::vector<DirectiveRef>& error_lines() const { return error_lines_; }

    bool is_taken(DirectiveRef branch) const { return step_at(branch).is_taken; }
    bool is_active(TokenRef site) const;
    /// The directives, and the code between two of them, that are active here and not in `other`.
    std::vector<CodeRange> code_beyond(const Replay& other) const;
    /// The branches and #include lines that lead to a token, innermost first.
    std::vector<DirectiveRef> path_to(TokenRef site) const;
    /// The decision that took the branch, or else its first. Null if its condition was not reached.
    const Decision* decision_at(DirectiveRef branch) const;
    /// The time at which an active token was read.
    std::size_t time_at(TokenRef site) const;

    /// The last #define or #undef of `name` before `time`, or null.
    const Binding* binding(std::string_view name, std::size_t time) const;
    const Macro* macro(std::string_view name, std::size_t time) const;
    MacroLookup macros_at(std::size_t time) const;
    /// The number that a macro stands for, if it is defined as one.
    std::optional<long long> value_of(std::string_view name, std::size_t time) const;
    /// The names that something outside the project defined at some point.
    std::set<std::string_view> outside_macros() const;

    /// A branch's condition as that of an #if, before expansion.
    MacroTokens condition_of(DirectiveRef branch) const;

private:
    struct Step {
        std::size_t time_after = no_index;
        std::size_t decision = no_index;
        bool is_taken = false;
        std::size_t visits = 0;
    };
    struct Visit {
        DirectiveRef included_from; ///< The #include through which it was first entered. None for the main file.
        std::size_t time = 0;
        bool is_once = false;
        std::vector<Step> steps;
    };

    void enter(const SourceFile& file, DirectiveRef from, std::size_t depth);
    void carry_out(DirectiveRef line, Visit& visit, std::size_t depth);
    void include(DirectiveRef line, std::size_t earlier_visits, std::size_t depth);
    bool decide(DirectiveRef branch, Step& step);
    void bind(std::string_view name, MacroOrigin origin, DirectiveRef line, std::string_view text = {});
    void bind_outside(const MacroDefinitions& definitions, MacroOrigin origin, DirectiveRef line);
    MacroTokens rewritten(DirectiveRef line, std::size_t first) const;
    Step step_at(DirectiveRef line) const;

    UnitText& text_;
    const Replay* parsed_ = nullptr;
    ReplayChanges changes_;
    DirectiveRef rewritten_line_;
    Macro rewritten_macro_;
    std::size_t time_ = 0;
    std::size_t directives_ = 0;
    std::unordered_map<std::string_view, std::vector<Binding>> bindings_;
    std::unordered_map<std::string_view, std::vector<std::optional<Binding>>> pushed_;
    std::unordered_map<const SourceFile*, Visit> visits_;
    std::vector<const SourceFile*> files_;
    std::vector<Decision> decisions_;
    std::vector<DirectiveRef> new_inclusions_;
    bool is_guessed_ = false;
    std::vector<DirectiveRef> error_lines_;
};

/// Whether both take the same branches.
bool same_branches(const Replay& a, const Replay& b);

} // namespace gpucompat
