#pragma once

#include "build/reading/make_variables.h"

namespace gpucompat::reading {

/// `target: CFLAGS += -O2`
struct TargetAssignment {
    Text name;
    std::string operation;
    Text value;
};

struct MakeRule {
    std::vector<Text> targets;
    std::string stem_pattern; ///< Of a static pattern rule.
    std::vector<Text> prerequisites;
    std::vector<Text> recipe; ///< Not expanded. A line under an undecided condition carries its doubt.
    std::optional<TargetAssignment> assignment;
    Origin at = 0;
    Origin doubt = 0;
};

struct RecipeLine {
    Text text; ///< Expanded.
    Origin at = 0;
    Origin request = 0; ///< The rule to name for it to run, or 0 if the goals lead to it.
};

using RecipeReader = std::function<void(const RecipeLine&)>;

/// Expands the recipes that make would run for `goals` in a fresh checkout, and then all the others.
void follow_rules(Evaluation& evaluation, MakeVariables& variables, const std::filesystem::path& folder,
                  const std::vector<MakeRule>& rules, const std::vector<Text>& goals, const RecipeReader& on_line);

} // namespace gpucompat::reading
