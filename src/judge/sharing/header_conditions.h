#pragma once

#include "base/syntax/macro.h"
#include "judge/analysis/judge.h"
#include "knowledge/rules/header_structure.h"

namespace gpucompat {

/// Whether the preprocessor comes to a line of the SDK's headers.
struct Liveness {
    bool is_dead = false;
    std::uint64_t open_conditions = 0; ///< A hash of the conditions over it that could not be decided.
};

/// Decides the conditions of the SDK's headers as one parse would meet them on another release. It goes by the
/// compiler's and the command's macros and by the header's own; any other macro that is defined leaves a condition
/// open.
class HeaderConditions {
public:
    /// `touched` are the macros that the project defines or undefines.
    HeaderConditions(const UnitParse& parsed, const std::set<std::string_view>& touched);

    /// `architecture` is the device pass's on that release.
    void turn_to(Release release, std::string_view architecture);

    Liveness of_branch(const HistoryHeader& header, ReleaseMask reference, std::size_t branch);
    Liveness of_entry(const HistoryEntry& entry, ReleaseMask reference);

private:
    using Test = std::pair<const HistoryEntry*, ReleaseMask>;

    struct Outcome {
        std::optional<bool> holds;
        std::set<std::string_view> asked; ///< The names that it depends on.
    };

    const Outcome& outcome_of(const Test& test);
    /// Nothing if it is not known; null if the macro is undefined.
    std::optional<const Macro*> macro_at(std::string_view name, const Test& test);
    const Macro* parsed(std::string_view definition);

    const UnitParse& parsed_;
    const History& history_;
    const std::set<std::string_view>& touched_;
    const Definitions own_flags_;
    Release release_;
    std::map<std::string, std::optional<std::string>, std::less<>> changed_; ///< By the other release's compiler.
    std::map<Test, Outcome> lasting_; ///< Those that depend on nothing in `changed_`.
    std::map<Test, Outcome> current_;
    Outcome* asking_ = nullptr; ///< The one that is being worked out.
    std::set<std::string, std::less<>> names_;
    std::map<std::string, Macro, std::less<>> macros_;
};

} // namespace gpucompat
