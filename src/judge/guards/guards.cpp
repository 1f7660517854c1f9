#include "judge/guards/guards.h"

#include "judge/guards/blame.h"
#include "judge/guards/hidden_code.h"
#include "judge/guards/outcomes.h"
#include "judge/guards/warnings.h"

namespace gpucompat {

struct Guards::State {
    explicit State(const Context& context) : scenarios(context) {}

    Blame& blame() { return prepared_blame ? *prepared_blame : prepared_blame.emplace(scenarios); }

    Scenarios scenarios;
    Outcomes outcomes{scenarios};
    std::optional<Blame> prepared_blame;
};

Guards::Guards(const Context& context) : state_(std::make_unique<State>(context)) {}

Guards::~Guards() = default;

std::string Guards::outcomes(const MacroChanges& changes) const {
    return state_->outcomes.key(changes);
}

std::set<std::string> Guards::tested_macros() const {
    return state_->outcomes.tested_macros();
}

bool Guards::trace_missing_name(Finding& finding) const {
    return state_->scenarios.tests_release() && state_->blame().trace_missing_name(finding);
}

bool Guards::blame_guard(Finding& finding) const {
    return (finding.kind == FindingKind::refused || state_->scenarios.tests_release()) &&
           state_->blame().blame_guard(finding);
}

bool Guards::blame_chosen_definition(Finding& finding, const std::vector<std::string>& involved) const {
    return state_->scenarios.tests_release() && state_->blame().blame_chosen_definition(finding, involved);
}

std::vector<Finding> Guards::check_guards(FlagSource flags) const {
    return guard_warnings(state_->scenarios, flags);
}

std::vector<HiddenCode> Guards::hidden_code(const IsFixed& fixed) const {
    return find_hidden_code(state_->scenarios, fixed);
}

std::vector<std::string> Guards::demanded_switches(const IsFixed& fixed) const {
    return find_demanded_switches(state_->scenarios, fixed);
}

} // namespace gpucompat
