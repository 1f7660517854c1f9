#include "build/reading/make_rules.h"

#include "build/reading/make_functions.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

std::string target_key(TextView target) {
    const std::string name = plain(target);
    return name.substr(name.starts_with("./") ? 2 : 0);
}

class RuleWalk {
public:
    RuleWalk(Evaluation& evaluation, MakeVariables& variables, const fs::path& folder,
             const std::vector<MakeRule>& rules, const RecipeReader& on_line)
        : evaluation_(evaluation), variables_(variables), folder_(folder), rules_(rules), on_line_(on_line),
          search_path_(pieces_of(variables.value_of("VPATH", 0), ": \t")) {
        for (const MakeRule& rule : rules) {
            for (const Text& target : rule.targets) {
                if (contains(plain(target), "%")) {
                    patterns_.emplace_back(target_key(target), &rule);
                } else {
                    named_[target_key(target)].push_back(&rule);
                }
            }
        }
    }

    void run(const std::vector<Text>& goals) {
        for (const Text& goal : goals) {
            visit(goal);
        }
        for (const MakeRule& rule : rules_) {
            request_ = rule.at;
            for (const Text& target : rule.targets) {
                if (rule.at != 0 && !contains(plain(target), "%") && !plain(target).starts_with('.')) {
                    visit(target);
                }
            }
        }
        for (const auto& [pattern, rule] : patterns_) {
            request_ = rule->at;
            if (rule->at != 0 && !used_.contains(rule)) {
                const Text stem = unknown(rule->at);
                run_recipe(*rule, with_stem(literal(pattern), stem), stem, prerequisites_of(*rule, stem));
            }
        }
    }

private:
    static std::vector<Text> prerequisites_of(const MakeRule& rule, TextView stem) {
        std::vector<Text> names;
        names.reserve(rule.prerequisites.size());
        for (const Text& name : rule.prerequisites) {
            names.push_back(with_stem(name, stem));
        }
        return names;
    }

    /// As `$<` spells the file, if it is there.
    std::optional<Text> find_file(const Text& name) {
        constexpr std::size_t steps_a_file = 50;
        for (std::size_t i = 0; i <= search_path_.size(); ++i) {
            evaluation_.spend(steps_a_file);
            Text path = i == 0 ? name : search_path_[i - 1] + literal("/") + name;
            if (is_present(folder_ / plain(path))) {
                return path;
            }
        }
        return std::nullopt;
    }

    /// The first pattern rule whose prerequisite exists or can be made, with its stem.
    std::pair<const MakeRule*, Text> implicit_rule(const Text& target, int links_left) {
        const std::string name = target_key(target);
        for (const auto& [pattern, rule] : patterns_) {
            evaluation_.spend(name.size());
            const std::optional<Text> stem = rule->recipe.empty() ? std::nullopt : stem_of(literal(name), pattern);
            if (!stem || (pattern == "%" && links_left == 0)) {
                continue;
            }
            const Text source = rule->prerequisites.empty() ? Text() : with_stem(rule->prerequisites[0], *stem);
            if (source.empty() || named_.contains(target_key(source)) || find_file(source) ||
                (links_left > 0 && implicit_rule(source, links_left - 1).first != nullptr)) {
                return {rule, *stem};
            }
        }
        return {};
    }

    void visit(const Text& target) {
        const std::string name = target_key(target);
        const bool is_sure = evaluation_.doubt() == 0 && doubt_in(target) == 0;
        const auto [seen, is_new] = seen_.try_emplace(name, is_sure);
        if (!is_new && (seen->second || !is_sure || request_ != 0)) {
            return;
        }
        seen->second = is_sure;
        std::vector<const MakeRule*> rules = named_.contains(name) ? named_.at(name) : std::vector<const MakeRule*>();
        for (const auto& [pattern, rule] : patterns_) {
            if (rule->assignment && stem_of(literal(name), pattern)) {
                rules.insert(rules.begin(), rule);
            }
        }
        // A name that is built from what is not known is still a prerequisite.
        evaluation_.under(has_unknown(target) ? 0 : doubt_in(target), [&] { with_assignments(target, rules); });
    }

    /// A target's variables hold for its prerequisites too.
    void with_assignments(const Text& target, const std::vector<const MakeRule*>& rules) {
        std::map<std::string, std::optional<MakeVariables::Variable>> outside;
        for (const MakeRule* const rule : rules) {
            if (const std::optional<TargetAssignment>& change = rule->assignment) {
                const auto old = variables_.all.find(plain(change->name));
                outside.try_emplace(plain(change->name),
                                    old == variables_.all.end() ? std::nullopt : std::optional(old->second));
                evaluation_.under(rule->doubt, [&] {
                    variables_.assign(change->name, change->operation, change->value, MakeVariables::Source::makefile);
                });
            }
        }
        make(target, rules);
        for (const auto& [name, variable] : outside) {
            variables_.all.erase(name);
            if (variable) {
                variables_.all[name] = *variable;
            }
        }
    }

    void make(const Text& target, const std::vector<const MakeRule*>& rules) {
        std::vector<Text> prerequisites;
        std::vector<std::pair<const MakeRule*, Text>> recipes;
        for (const MakeRule* const rule : rules) {
            const Text stem = stem_of(target, rule->stem_pattern).value_or(Text());
            std::vector<Text> own = prerequisites_of(*rule, stem);
            for (Text& name : own) {
                name = doubted(std::move(name), rule->doubt);
            }
            prerequisites.insert(rule->recipe.empty() ? prerequisites.end() : prerequisites.begin(), own.begin(),
                                 own.end());
            if (!rule->recipe.empty()) {
                // A later recipe replaces an earlier one.
                recipes.resize(rule->doubt == 0 ? 0 : recipes.size());
                recipes.emplace_back(rule, stem);
            }
        }
        if (recipes.empty() && !has_unknown(target) && !find_file(target)) {
            if (const auto [rule, stem] = implicit_rule(target, 1); rule != nullptr) {
                const std::vector<Text> own = prerequisites_of(*rule, stem);
                prerequisites.insert(prerequisites.begin(), own.begin(), own.end());
                recipes.emplace_back(rule, stem);
            }
        }
        for (const Text& name : prerequisites) {
            visit(name);
        }
        for (const auto& [rule, stem] : recipes) {
            run_recipe(*rule, target, stem, prerequisites);
        }
    }

    void run_recipe(const MakeRule& rule, const Text& target, const Text& stem, std::vector<Text> prerequisites) {
        used_.insert(&rule);
        for (Text& name : prerequisites) {
            name = search_path_.empty() ? name : find_file(name).value_or(name);
        }
        const Text all = joined(prerequisites, " ");
        const std::map<std::string, Text> automatic = {
            {"@", target}, {"*", stem}, {"<", prerequisites.empty() ? Text() : prerequisites[0]},
            {"^", all},    {"+", all},  {"?", all}};
        variables_.with(automatic, [&] {
            for (const Text& line : rule.recipe) {
                evaluation_.under(rule.doubt != 0 ? rule.doubt : doubt_in(TextView(line).first(1)),
                                  [&] { on_line_({variables_.expand(line), origin_of(line), request_}); });
            }
        });
    }

    Evaluation& evaluation_;
    MakeVariables& variables_;
    const fs::path& folder_;
    const std::vector<MakeRule>& rules_;
    const RecipeReader& on_line_;
    std::vector<Text> search_path_;
    std::map<std::string, std::vector<const MakeRule*>> named_;
    std::vector<std::pair<std::string, const MakeRule*>> patterns_;
    std::map<std::string, bool> seen_; ///< Whether the target was reached for certain.
    std::set<const MakeRule*> used_;
    Origin request_ = 0;
};

} // namespace

void follow_rules(Evaluation& evaluation, MakeVariables& variables, const fs::path& folder,
                  const std::vector<MakeRule>& rules, const std::vector<Text>& goals, const RecipeReader& on_line) {
    RuleWalk(evaluation, variables, folder, rules, on_line).run(goals);
}

} // namespace gpucompat::reading
