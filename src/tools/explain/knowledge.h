#pragma once

#include "knowledge/rules/migrations.h"
#include "knowledge/rules/rules.h"
#include "tools/explain/log_rules.h"

namespace gpucompat {

/// All that `explain` draws on.
struct Knowledge {
    explicit Knowledge(std::vector<std::filesystem::path> rule_directories = {}) : rules(std::move(rule_directories)) {}

    /// The name under which the history knows `spelled`: "cuCtxCreate" for "cuCtxCreate_v2". Empty if it does not.
    std::string known_name(std::string_view spelled) const;

    /// The history's declarations of `name`, remembered: the same few types stand in hundreds of signatures.
    const std::vector<Declaration>& forms_of(std::string_view name, Family family) const;

    /// A quick test that is true of every name that `known_name` knows, and of few others.
    bool may_know(std::string_view spelled) const;

    /// The functions of `family` that C sees with different parameters on different releases.
    const std::vector<std::string>& changed_functions(Family family) const;

    /// "CUDA 11.2-11.8, 12.4", or "CUDA 12.0 and later" for a range that reaches the newest known release.
    std::string describe(const ReleaseSet& releases) const;

    /// The known releases of `family` that are certain to lack `name`.
    ReleaseSet releases_without(const std::string& name, Family family) const;

    /// A preprocessor condition that holds on `releases`, which are of one family. Empty if they are all or none.
    std::string condition_for(const ReleaseSet& releases, const std::string& component) const;

    Rules rules;
    Migrations migrations{rules.catalog, rules.directories};
    LogRules log_rules{rules.catalog};

private:
    mutable std::map<std::pair<Family, std::string>, std::vector<Declaration>> forms_;
    mutable std::map<Family, std::vector<std::string>> changed_functions_;
};

} // namespace gpucompat
