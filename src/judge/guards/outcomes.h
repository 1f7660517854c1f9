#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// Tells which changes of macros lead to the same branches. See `Guards::outcomes`.
class Outcomes {
public:
    explicit Outcomes(Scenarios& scenarios);

    std::string key(const MacroChanges& changes);

    std::set<std::string> tested_macros() const;

private:
    bool changes_nothing(const MacroChanges& changes, const std::set<std::string_view>& changed);
    bool may_misjudge(const Replay& replay, const MacroChanges& changes, const std::set<std::string_view>& changed);

    Scenarios& scenarios_;
    /// What is named by directives that a replay cannot follow: those of a forced include, and computed #includes.
    std::set<std::string_view> beyond_replay_;
};

} // namespace gpucompat
