#include "judge/analysis/judge.h"

#include <algorithm>
#include <fmt/format.h>

namespace gpucompat {
namespace {

std::string failure_at(const OpenError& error) {
    return fmt::format("{}:{} does not parse", error.finding.place.file, error.finding.place.line);
}

} // namespace

std::optional<std::string> reason_unchecked(const UnitParse& parsed, const Judgement& judgement,
                                            const ReleaseSet& targets) {
    const std::vector<OpenError>& errors = judgement.open_errors;
    if (const auto error = std::ranges::find(errors, true, &OpenError::is_about_sdk); error != errors.end()) {
        return fmt::format("{}, which may hide a use of the SDK: {}", failure_at(*error), error->finding.message);
    }
    const bool has_all_headers = judgement.passed_over.empty() && !judgement.has_broken_library;
    if (!errors.empty() && has_all_headers && judgement.trust != Trust::partial && parsed.role == Role::source) {
        return fmt::format("{}{}: {}", failure_at(errors.front()),
                           parsed.unit.flag_source == FlagSource::inferred ? "" : " with the build's flags",
                           errors.front().finding.message);
    }
    const bool may_have_dropped_code = !errors.empty() || !has_all_headers;
    const std::optional<std::string> name = may_have_dropped_code ? unjudged_name(parsed, targets) : std::nullopt;
    if (!name) {
        return std::nullopt;
    }
    const std::string cause = !judgement.passed_over.empty() ? *judgement.passed_over.begin() + " was not found"
                              : !errors.empty()              ? failure_at(errors.front())
                                                             : "a library's header does not parse";
    return fmt::format("{}, so {} could not be judged, and it differs between releases", cause, *name);
}

void judge_guarded_errors(const UnitParse& parsed, Judgement& judgement) {
    if (judgement.trust == Trust::partial) {
        // Any name but the SDK's may be the missing header's. Another error is seldom its doing.
        for (OpenError& error : judgement.open_errors) {
            Finding finding = error.finding;
            const bool may_be_supplied =
                error.is_about_name() && parsed.context.rules.history.declarations(finding.symbol).empty();
            error.is_about_sdk |= !may_be_supplied && parsed.guards.blame_guard(finding);
        }
        return;
    }
    std::vector<Finding> guarded;
    for (const OpenError& error : judgement.open_errors) {
        // A flag that was not inferred may well supply a name.
        const bool may_be_guarded = judgement.trust == Trust::full || !error.is_about_name();
        if (!may_be_guarded || !parsed.guards.blame_guard(guarded.emplace_back(error.finding))) {
            return; // The others may be echoes of this one, which stands on every release.
        }
    }
    judgement.open_errors.clear();
    std::ranges::move(guarded, std::back_inserter(judgement.findings));
}

} // namespace gpucompat
