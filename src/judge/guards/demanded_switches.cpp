#include "judge/guards/hidden_code.h"

#include <algorithm>

namespace gpucompat {

namespace {

constexpr std::size_t most_demands = 8;

/// Each macro and value that may turn a condition on the way to the #error, in the order of the text.
std::vector<std::pair<std::string, std::string>> choices_for(DirectiveRef error, const Replay& replay,
                                                             Scenarios& scenarios, const IsFixed& fixed) {
    std::vector<std::pair<std::string, std::string>> choices;
    const IfTree& tree = scenarios.text().outline(*error.file);
    const std::size_t branch = tree.around(error.index);
    for (std::size_t i = branch == no_index ? no_index : tree.group_of(branch); i <= branch && i != no_index;
         i = tree.end_of(i)) {
        const Decision* const decision = replay.decision_at({error.file, i});
        for (const MacroUse& use : decision != nullptr ? decision->expansion.uses : std::vector<MacroUse>()) {
            if (scenarios.follows_release(use.name.text)) {
                return {};
            }
            if (use.name.file != nullptr && is_open_switch(use, scenarios, fixed)) {
                const bool is_compared = use.name.file->spelling(use.name.index + 1) == "==";
                choices.emplace_back(use.name.text, is_compared ? use.name.file->spelling(use.name.index + 2) : "1");
            }
        }
    }
    return choices;
}

} // namespace

std::vector<std::string> find_demanded_switches(Scenarios& scenarios, const IsFixed& fixed) {
    std::vector<std::string> definitions;
    ReplayChanges chosen;
    std::unique_ptr<Replay> current;
    std::set<DirectiveRef> seen;
    while (seen.size() < most_demands) {
        const Replay& replay = current ? *current : scenarios.parsed();
        const auto next =
            std::ranges::find_if(replay.error_lines(), [&](DirectiveRef line) { return !seen.contains(line); });
        if (next == replay.error_lines().end()) {
            break;
        }
        const DirectiveRef error = *seen.insert(*next).first;
        if (const ReleaseSet refused = scenarios.releases_where_active(first_token_of(error));
            !refused.empty() && refused != scenarios.releases()) {
            continue;
        }
        for (const auto& [name, value] : choices_for(error, replay, scenarios, fixed)) {
            ReplayChanges more = chosen;
            more.macros.predefined[name] = ' ' + value;
            if (std::unique_ptr<Replay> tried = scenarios.replay(more);
                std::ranges::count(tried->error_lines(), error) == 0) {
                definitions.push_back(value == "1" ? name : name + '=' + value);
                chosen = std::move(more);
                current = std::move(tried);
                break;
            }
        }
    }
    return definitions;
}

} // namespace gpucompat
