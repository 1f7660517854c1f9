#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "gpucompat/fix.h"

#include <fmt/format.h>

#include <utility>

namespace gpucompat {
namespace {

std::string line_for(const Finding& finding, std::string_view label, std::string_view text) {
    return fmt::format("{}:{}:{}: {}: {}{}{}\n", printable(finding.place.file), finding.place.line,
                       finding.place.column, label, printable(finding.symbol),
                       finding.symbol.empty() || text.empty() ? "" : ": ", printable(text));
}

std::string describe(const ReleaseSet& releases) {
    std::string text;
    std::optional<Family> last;
    for (const Release release : releases) {
        const bool goes_on = std::exchange(last, release.family) == release.family;
        text += goes_on ? ", " : (text.empty() ? "" : " and ") + title_of(release.family) + ' ';
        text += version_of(release);
    }
    return text;
}

} // namespace

std::string summarise(const FixPlan& plan, const Report& report) {
    std::string text;
    std::set<std::string> told;
    std::string last_reason;
    const auto add_fixed = [&](const Finding& finding, const std::string& caveat) {
        text += caveat.empty() ? line_for(finding, "fixed", "")
                               : line_for(finding, "fixed, but may differ", told.insert(caveat).second ? caveat : "");
    };
    for (const Fix& fix : plan.fixes) {
        add_fixed(report.findings.at(fix.finding), fix.caveat);
    }
    for (const auto& [finding, caveat] : plan.unmasked) {
        add_fixed(finding, caveat);
    }
    for (const auto& [finding, reason] : plan.withheld) {
        text += line_for(finding, "not fixed", reason == std::exchange(last_reason, reason) ? "the same" : reason);
        for (const std::string& detail : finding.details) {
            text += told.insert(detail).second ? fmt::format("    = {}\n", printable(detail)) : "";
        }
    }
    const std::size_t fixed = plan.fixes.size() + plan.unmasked.size();
    if (fixed == 0 && plan.withheld.empty()) {
        text += "no errors to fix\n";
    } else {
        text += fmt::format("{} fixed in {}, {} left\n", counted(fixed, "error"), counted(plan.files.size(), "file"),
                            plan.withheld.size());
    }
    if (plan.files_with_equal_wrappers > 0) {
        text += fmt::format("{} files get the same wrappers; add --header FILE to have them in one header\n",
                            plan.files_with_equal_wrappers);
    }
    if (!plan.parsed.empty()) {
        text += fmt::format("the patch was parsed on {}\n", describe(plan.parsed));
    }
    if (!plan.predicted.empty()) {
        text += fmt::format("the patch was only predicted on {}\n", describe(plan.predicted));
    }
    if (!report.unchecked.empty()) {
        text += fmt::format("{} went unchecked; `gpucompat scan` says why\n", counted(report.unchecked.size(), "file"));
    }
    return text;
}

} // namespace gpucompat
