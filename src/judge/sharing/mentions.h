#pragma once

#include "judge/analysis/judge.h"
#include "knowledge/rules/history.h"

namespace gpucompat {

/// What the project's code in one parse says that may concern the SDK.
struct Mentions {
    explicit Mentions(const UnitParse& parsed);

    /// Whether a finding may be about this name of a component whose headers are borrowed.
    bool is_judged(const std::string& name) const;

    std::set<std::string, std::less<>> names;    ///< Its identifiers, with those that macros paste together.
    std::set<std::string, std::less<>> members;  ///< Those of them that may be a member of the SDK's.
    std::set<std::string, std::less<>> owners;   ///< The records of those members.
    std::set<std::string, std::less<>> reported; ///< Those that an error or a warning names.
    std::set<std::string_view> initialised;      ///< Types that it measures or gives a list of values.
    std::set<std::string, std::less<>>
        implicit; ///< The reserved functions that the compiler calls for it, as for a launch.
    std::set<std::string_view> touched_macros; ///< By #define or #undef.
    std::set<std::string_view> tested_macros;
    std::vector<const HistoryHeader*> probed; ///< By __has_include.
    std::vector<TokenRef> qualified_names;    ///< Those that the history knows.
    bool computes_with_version = false;       ///< Its code, and not just an #if, has the value of a version macro.
    bool computes_with_layout = false;        ///< All the members of any record may count, in their order.
    bool has_errors = false;

    bool depends_on_layout() const { return computes_with_layout || !initialised.empty(); }
};

} // namespace gpucompat
