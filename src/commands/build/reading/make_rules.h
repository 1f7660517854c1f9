#pragma once

#include "commands/build/reading/make_variables.h"
#include "commands/build/reading/readers.h"

namespace gpucompat::reading {

/// `CFLAGS += -O2`
struct MakeAssignment {
    Text name;
    std::string operation;
    Text value;
};

struct MakeRule {
    std::vector<Text> targets;
    std::string stem_pattern; ///< Of a static pattern rule.
    std::vector<Text> prerequisites;
    std::vector<Text> order_only;
    std::vector<Text> recipe; ///< Not expanded. Each line starts with a tab, which carries its doubt.
    bool has_two_colons = false;
    std::optional<MakeAssignment> assignment; ///< For its targets alone.
    Origin at = 0;                            ///< 0 for one of make's own.
    Doubt doubt = 0;
};

struct MakeRules {
    std::vector<MakeRule> rules;
    std::vector<std::pair<std::string, Text>> search_paths; ///< Of `vpath`: a pattern and a folder.
};

/// Is given an expanded line of a recipe.
using RecipeReader = std::function<void(const Text& line, Origin at)>;

/// Expands the recipes that make would run for `goals` in a fresh checkout.
void follow_rules(Evaluation& evaluation, MakeVariables& variables, const std::filesystem::path& folder,
                  const MakeRules& rules, const std::vector<Text>& goals, const RecipeReader& on_line);

/// Adds the commands of such a line, and follows it into any make that it starts, which gets what `inherited` gives.
void read_recipe(Evaluation& evaluation, const std::filesystem::path& folder, const Text& line, Origin at,
                 const std::function<MakeArguments()>& inherited);

} // namespace gpucompat::reading
