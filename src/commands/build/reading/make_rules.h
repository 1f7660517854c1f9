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

/// Gives what a make that a recipe starts gets.
using Inherited = std::function<MakeArguments()>;

/// Reads the recipes that make would run for `goals` in a fresh checkout.
void follow_rules(Evaluation& evaluation, MakeVariables& variables, const std::filesystem::path& folder,
                  const std::vector<MakeRule>& rules, const std::vector<Text>& goals, const Inherited& inherited);

/// Adds the commands of an expanded line of a recipe, and follows it into any make that it starts.
void read_recipe(Evaluation& evaluation, const std::filesystem::path& folder, const Text& line, Origin at,
                 const Inherited& inherited);

} // namespace gpucompat::reading
