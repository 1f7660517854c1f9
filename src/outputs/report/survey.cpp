#include "outputs/report/survey.h"

#include "base/syntax/text.h"

namespace gpucompat {

Survey survey_of(std::vector<SurveyedProject> projects) {
    Survey survey{.projects = std::move(projects)};
    std::map<std::pair<Family, std::string>, SharedCause> causes;
    for (std::size_t index = 0; index < survey.projects.size(); ++index) {
        Outcome& outcome = survey.projects[index].outcome;
        std::ranges::move(std::exchange(outcome.baselined, {}), std::back_inserter(outcome.report.findings));
        settle(outcome.report);
        std::map<Release, Cell>& row = survey.rows.emplace_back();
        for (const FamilySummary& family : summarise(outcome)) {
            for (const Cell& cell : family.cells) {
                row[cell.target.release] = cell;
                survey.releases[family.family].insert(cell.target.release);
            }
        }
        for (const Finding& finding : outcome.report.findings) {
            if (finding.severity != Severity::error || finding.targets.empty()) {
                continue;
            }
            const std::string& title = finding.symbol.empty() ? finding.rule : finding.symbol;
            SharedCause& cause =
                causes.try_emplace({finding.targets.begin()->family, title}, SharedCause{title, finding.message})
                    .first->second;
            cause.targets.insert(finding.targets.begin(), finding.targets.end());
            add_once(cause.places[index], finding.place);
        }
    }
    for (auto& [key, cause] : causes) {
        survey.causes.push_back(std::move(cause));
    }
    std::ranges::stable_sort(survey.causes, std::greater(),
                             [](const SharedCause& cause) { return cause.places.size(); });
    return survey;
}

} // namespace gpucompat
