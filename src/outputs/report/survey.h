#pragma once

#include "outputs/report/formats.h"
#include "outputs/report/summary.h"

namespace gpucompat {

struct SurveyedProject {
    std::string name;
    Outcome outcome;     ///< Its report has no targets if there is a `failure`.
    std::string failure; ///< Why it could not be scanned or read.
};

/// The errors about one symbol, in any number of projects.
struct SharedCause {
    std::string title;   ///< The symbol, or the rule where there is none.
    std::string message; ///< That of the first such error.
    ReleaseSet targets;
    std::map<std::size_t, std::vector<Place>> places; ///< By the project's position in the survey.
};

/// Projects side by side. Errors that a baseline accepts count too: they still break the build. Text is raw.
struct Survey {
    std::vector<SurveyedProject> projects;
    std::map<Family, ReleaseSet> releases;     ///< Those on which any project was judged.
    std::vector<std::map<Release, Cell>> rows; ///< For each project.
    std::vector<SharedCause> causes;           ///< Those that break the most projects first.
};

Survey survey_of(std::vector<SurveyedProject> projects);

/// The survey as text, Markdown or HTML.
std::string render(Format format, const Survey& survey);

} // namespace gpucompat
