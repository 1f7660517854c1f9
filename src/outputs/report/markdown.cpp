#include "base/syntax/text.h"
#include "outputs/report/formats.h"
#include "outputs/report/summary.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

constexpr std::size_t max_listing_bytes = 55000; // A comment on GitHub holds 65,536 characters.

std::string table_of(const FamilySummary& family) {
    std::string headings = "| " + title_of(family.family) + " |";
    std::string rule = "| --- |";
    std::string labels = "| errors |";
    for (const Cell& cell : family.cells) {
        headings += fmt::format(" {}{} |", cell.target.evidence == Evidence::predicted ? "~" : "",
                                version_of(cell.target.release));
        rule += " :-: |";
        labels += fmt::format(" {0}{1}{0} |", cell.errors > 0 ? "**" : "", label_of(cell));
    }
    return fmt::format("{}\n{}\n{}\n\n{}: {}.\n\n", headings, rule, labels, title_of(family.family), family.verdict);
}

/// In a code block no name or message can become markup, a link or a mention.
std::string listing_of(Outcome outcome) {
    std::ranges::stable_sort(outcome.report.findings, {}, &Finding::severity);
    const std::string whole = format_findings(outcome);
    const std::string_view shown = std::string_view(whole).substr(0, whole.rfind('\n', max_listing_bytes) + 1);
    std::string fence = "```";
    while (contains(shown, fence)) {
        fence += fence;
    }
    const std::string_view tail = shown.size() < whole.size() ? "\nCut short; `gpucompat scan` lists the rest.\n" : "";
    return whole.empty() ? "" : fmt::format("{0}text\n{1}{0}\n{2}", fence, shown, tail);
}

} // namespace

std::string format_markdown(const Outcome& outcome) {
    constexpr std::string_view verdicts[] = {"passed", "failed", "is incomplete"};
    const std::vector<FamilySummary> families = summarise(outcome);
    std::string text = fmt::format("### gpucompat {}: {}\n\n", verdicts[static_cast<std::size_t>(verdict_on(outcome))],
                                   totals_of(outcome));
    for (const FamilySummary& family : families) {
        text += table_of(family);
    }
    if (const std::string legend = legend_of(families); !legend.empty()) {
        text += "<sub>" + legend + "</sub>\n\n";
    }
    return replaced(std::move(text), "~", "\\~") + listing_of(outcome);
}

} // namespace gpucompat
