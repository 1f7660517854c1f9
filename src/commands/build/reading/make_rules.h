#pragma once

#include "commands/build/reading/make_variables.h"
#include "commands/build/reading/readers.h"

namespace gpucompat::reading {

struct MakeRule {
    std::vector<Text> targets;
    std::string stem_pattern; ///< Of a static pattern rule.
    std::vector<Text> prerequisites;
    std::vector<Text> order_only;
    std::vector<Text> recipe;   ///< Not expanded. Each line starts with a tab, which carries its doubt.
    bool sets_variable = false; ///< For its targets alone.
    bool is_understood = true;  ///< Not that, nor one with two colons.
    Origin at = 0;              ///< 0 for one of make's own.
    Doubt doubt = 0;
};

/// Is given an expanded line of a recipe.
using RecipeReader = std::function<void(const Text& line, Origin at)>;

/// Expands the recipes that make would run for `goals` in a fresh checkout.
void follow_rules(Evaluation& evaluation, MakeVariables& variables, const std::filesystem::path& folder,
                  const std::vector<MakeRule>& rules, const std::vector<Text>& goals, const RecipeReader& on_line);

/// Adds the commands of such a line, and follows it into any make that it starts, which gets what `inherited` gives.
void read_recipe(Evaluation& evaluation, const std::filesystem::path& folder, const Text& line, Origin at,
                 const std::function<MakeArguments()>& inherited);

} // namespace gpucompat::reading
