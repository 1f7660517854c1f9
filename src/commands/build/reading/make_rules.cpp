#include "commands/build/reading/make_rules.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"

#include <algorithm>
#include <utility>

namespace gpucompat::reading {
namespace {

Text without_dot(TextView name) {
    return copied(name.subspan(name.size() > 2 && name[0].c == '.' && name[1].c == '/' ? 2 : 0));
}

class RuleWalk {
public:
    RuleWalk(Evaluation& evaluation, MakeVariables& variables, const fs::path& folder, const std::vector<MakeRule>& all,
             const Inherited& inherited)
        : evaluation_(evaluation), variables_(variables), folder_(folder), inherited_(inherited),
          search_paths_(pieces_of(variables.value_of("VPATH", 0), ": \t")) {
        for (const MakeRule& rule : all) {
            for (const Text& target : rule.targets) {
                const std::string name = plain(without_dot(target));
                if (!contains(name, "%")) {
                    named_[name].push_back(&rule);
                } else if (!rule.is_understood) {
                    evaluation_.lose_track(rule.at, "what this rule does");
                } else {
                    add_pattern(name, rule);
                }
            }
        }
        for (const MakeRule* const rule : named_[".PHONY"]) {
            std::ranges::transform(rule->prerequisites, std::inserter(phony_, phony_.end()), plain);
        }
    }

    void visit(const Text& spelled, Origin at) {
        const Text target = without_dot(spelled);
        const std::string name = plain(target);
        evaluation_.under(is_filled(target).doubt, [&] {
            const bool is_sure = evaluation_.doubt() == 0;
            const auto [seen, is_new] = seen_.try_emplace(name, is_sure);
            if (is_new || (is_sure && !std::exchange(seen->second, true))) {
                make(target, at);
            }
        });
    }

private:
    /// A rule as it applies to one target.
    struct Use {
        const MakeRule* rule = nullptr;
        Text stem;
        Text folder; ///< The target's, if the pattern was matched without it.

        std::vector<Text> filled(const std::vector<Text>& names) const {
            std::vector<Text> result;
            for (const Text& name : names) {
                const bool has_stem = !stem.empty() && contains(plain(name), "%");
                result.push_back(doubted(without_dot(has_stem ? folder + with_stem(name, stem) : name), rule->doubt));
            }
            return result;
        }
    };

    /// One with the same patterns replaces an earlier one, or without a recipe cancels it. Make's own come last.
    void add_pattern(const std::string& name, const MakeRule& rule) {
        const auto same = std::ranges::find_if(patterns_, [&](const auto& other) {
            return other.first == name &&
                   plain(joined(other.second->prerequisites, " ")) == plain(joined(rule.prerequisites, " "));
        });
        evaluation_.spend(patterns_.size());
        if (same != patterns_.end() && rule.at != 0 && rule.doubt == 0) {
            patterns_.erase(same);
        } else if (same != patterns_.end() && rule.at == 0 && same->second->doubt == 0) {
            return;
        }
        patterns_.emplace_back(name, &rule);
    }

    /// As `$<` spells the file, if it is there.
    std::optional<Text> find_file(const Text& name) {
        if (evaluation_.files.exists(folder_ / plain(name))) {
            return name;
        }
        for (const Text& folder : search_paths_) {
            Text path = without_dot(folder + literal(folder.back().c == '/' ? "" : "/") + name);
            if (evaluation_.files.exists(folder_ / plain(path))) {
                return path;
            }
        }
        return std::nullopt;
    }

    /// GNU make's search: the shortest stem first, and a chain only where no rule has all that it needs.
    std::optional<Use> implicit_rule(const Text& target, int depth) {
        constexpr int longest_chain = 3;
        const std::size_t slash = plain(target).rfind('/') + 1;
        std::vector<Use> uses;
        bool is_specific = depth > 0 || is_includable(plain(target));
        for (const auto& [pattern, rule] : patterns_) {
            const std::size_t start = contains(pattern, "/") ? 0 : slash;
            const std::optional<Text> stem = stem_of(TextView(target).subspan(start), pattern);
            evaluation_.spend(target.size());
            is_specific |= stem && pattern != "%";
            if (stem && !stem->empty() && !rule->recipe.empty()) {
                uses.push_back({rule, *stem, copied(TextView(target).first(start))});
            }
        }
        const auto length = [](const Use& use) { return use.folder.size() + use.stem.size(); };
        std::erase_if(uses, [&](const Use& use) { return is_specific && length(use) == target.size(); });
        std::ranges::stable_sort(uses, {}, length);
        for (const bool may_chain : {false, true}) {
            const auto can_be_had = [&](const Text& name) {
                return named_.contains(plain(name)) || find_file(name) || is_outside(name) ||
                       (may_chain && depth < longest_chain && implicit_rule(name, depth + 1));
            };
            for (const Use& use : uses) {
                if (std::ranges::all_of(use.filled(use.rule->prerequisites), can_be_had)) {
                    return use;
                }
            }
        }
        return std::nullopt;
    }

    /// Another library's file or the toolkit's, which need not be on this machine.
    bool is_outside(const Text& name) const {
        return is_foreign(unknown_in(TextView(name).first(1))) ||
               (name[0].c == '/' && !is_within(plain(name), evaluation_.files.root()));
    }

    void make(const Text& target, Origin at) {
        const auto named = named_.find(plain(target));
        std::vector<Use> uses;
        std::vector<Use> recipes;
        for (const MakeRule* const rule : named != named_.end() ? named->second : std::vector<const MakeRule*>()) {
            if (!rule->is_understood) {
                evaluation_.lose_track(rule->at, "what this rule does");
            }
            const Use use = {rule, stem_of(target, rule->stem_pattern).value_or(Text())};
            if (!rule->recipe.empty()) {
                // A later recipe replaces an earlier one.
                recipes.resize(rule->doubt == 0 ? 0 : recipes.size());
                recipes.push_back(use);
            }
            uses.insert(rule->recipe.empty() ? uses.end() : uses.begin(), use);
        }
        const bool is_phony = phony_.contains(plain(target));
        const std::optional<Use> implicit = recipes.empty() && !is_phony ? implicit_rule(target, 0) : std::nullopt;
        if (implicit) {
            uses.insert(uses.begin(), *implicit);
            recipes.push_back(*implicit);
            if (implicit->rule->doubt != 0) {
                evaluation_.pass_over(implicit->rule->doubt, "which rule this chooses");
            }
        }
        const Doubt hidden = unknown_in(target);
        if (hidden != 0 && !is_foreign(hidden) && !is_header(plain(target)) &&
            (uses.empty() || is_filled(target).doubt != 0)) {
            evaluation_.lose_sources(hidden);
        } else if (uses.empty() && hidden == 0 && !is_phony && !is_outside(target) && !find_file(target)) {
            evaluation_.pass_over(at, "how " + plain(target) + " is made");
        } else if (uses.empty() && is_outside(target) && !evaluation_.fact("files", plain(target), at)) {
            evaluation_.note_file_work(folder_, {&target, 1}, at);
        }
        std::vector<Text> prerequisites;
        for (const Use& use : uses) {
            for (const std::vector<Text>* const list : {&use.rule->prerequisites, &use.rule->order_only}) {
                for (const Text& name : use.filled(*list)) {
                    visit(name, use.rule->at != 0 ? use.rule->at : at);
                    if (list == &use.rule->prerequisites) {
                        prerequisites.push_back(find_file(name).value_or(name));
                    }
                }
            }
        }
        for (const Use& use : recipes) {
            run_recipe(use, target, prerequisites, at);
        }
    }

    void run_recipe(const Use& use, const Text& target, std::vector<Text> prerequisites, Origin at) {
        const Text repeated = joined(prerequisites, " ");
        std::set<std::string> names;
        std::erase_if(prerequisites, [&](const Text& name) { return !names.insert(plain(name)).second; });
        const Text all = joined(prerequisites, " ");
        const std::map<std::string, Text> automatic = {
            {"@", target},
            {"*", use.stem.empty() ? text_function("basename", {target}, at) : use.folder + use.stem},
            {"<", prerequisites.empty() ? Text() : prerequisites[0]},
            {"^", all},
            {"+", repeated},
            {"?", all}};
        variables_.with(automatic, [&] {
            for (const Text& line : use.rule->recipe) {
                const Origin written = origin_of(stripped(line));
                evaluation_.under(graver(use.rule->doubt, line[0].doubt), [&] {
                    read_recipe(evaluation_, folder_, variables_.expand(TextView(line).subspan(1)),
                                written != 0 ? written : at, inherited_);
                });
            }
        });
    }

    Evaluation& evaluation_;
    MakeVariables& variables_;
    const fs::path& folder_;
    const Inherited& inherited_;
    std::vector<Text> search_paths_;
    std::map<std::string, std::vector<const MakeRule*>> named_;
    std::vector<std::pair<std::string, const MakeRule*>> patterns_;
    std::set<std::string> phony_;
    std::map<std::string, bool> seen_; ///< Whether the target was reached for certain.
};

} // namespace

void follow_rules(Evaluation& evaluation, MakeVariables& variables, const fs::path& folder,
                  const std::vector<MakeRule>& rules, const std::vector<Text>& goals, const Inherited& inherited) {
    RuleWalk walk(evaluation, variables, folder, rules, inherited);
    for (const Text& goal : goals) {
        walk.visit(goal, rules.empty() ? 1 : rules[0].at);
    }
}

} // namespace gpucompat::reading
