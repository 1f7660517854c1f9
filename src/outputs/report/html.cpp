#include "base/io/build_info.h"
#include "base/model/printable.h"
#include "base/model/report_names.h"
#include "outputs/report/formats.h"
#include "outputs/report/html_style.h"
#include "outputs/report/summary.h"

#include <fmt/format.h>

#include <sstream>

namespace gpucompat {
namespace {

/// The findings that have one cause, or else one rule and symbol: a row of the grid and a section of the page.
struct Cause {
    std::string title;
    Severity severity = Severity::note;
    std::vector<const Finding*> findings;
};

/// A finding that the baseline accepts has none.
std::string anchor_of(const Finding* finding, const Report& report) {
    const Finding* const first = report.findings.data();
    const bool listed = !std::less()(finding, first) && std::less()(finding, first + report.findings.size());
    return listed ? fmt::format("f{}", finding - first) : "";
}

std::string title_for(const std::vector<const Finding*>& findings) {
    const Finding& first = *findings.front();
    if (first.guard && !first.cause.empty()) {
        return fmt::format("{} at {}", first.guard->macro, file_and_line(first.guard->place));
    }
    const bool alike = std::ranges::all_of(findings, [&](const Finding* each) { return each->symbol == first.symbol; });
    return first.symbol.empty() ? first.rule : first.symbol + (alike ? "" : " and others");
}

std::vector<Cause> causes_of(const Report& report) {
    std::map<std::tuple<std::string, std::string, std::string>, Cause> by_key;
    for (const Finding& finding : report.findings) {
        const bool own = finding.cause.empty();
        Cause& cause = by_key[{finding.cause, own ? finding.symbol : "", own ? finding.rule : ""}];
        cause.severity = std::min(cause.severity, finding.severity);
        cause.findings.push_back(&finding);
    }
    std::vector<Cause> causes;
    for (auto& [key, cause] : by_key) {
        cause.title = markup(title_for(cause.findings));
        causes.push_back(std::move(cause));
    }
    std::ranges::stable_sort(causes, [](const Cause& a, const Cause& b) {
        return std::pair(a.severity, b.findings.size()) < std::pair(b.severity, a.findings.size());
    });
    return causes;
}

std::string grid_head(const std::vector<FamilySummary>& families) {
    std::string titles;
    std::string versions;
    std::string labels;
    for (const FamilySummary& family : families) {
        titles += fmt::format("<th colspan={}>{}", family.cells.size(), title_of(family.family));
        for (const Cell& cell : family.cells) {
            const std::string evidence = name_of(cell.target.evidence);
            versions += fmt::format("<th scope=col class={0} title={0}>{1}", evidence, version_of(cell.target.release));
            const Status status = cell.errors == 0 && cell.breaks() ? Status::incomplete : cell.target.status;
            labels += fmt::format("<td class='{} {}'><b>{}</b>", name_of(status), evidence, label_of(cell));
        }
    }
    return fmt::format("<thead><tr><th>{}<tr><th>Release{}<tr><th><b>All errors</b>{}</thead>\n", titles, versions,
                       labels);
}

std::string grid_row(const Cause& cause, std::size_t number, const Report& report) {
    std::string row = fmt::format("<tr><th scope=row title='{1}'><a href=#c{0}>{1}</a>", number, cause.title);
    for (const Target& target : report.targets) {
        const Finding* worst = nullptr;
        std::size_t count = 0;
        for (const Finding* finding : cause.findings) {
            if (finding->targets.contains(target.release)) {
                ++count;
                worst = worst == nullptr || finding->severity < worst->severity ? finding : worst;
            }
        }
        if (worst == nullptr) {
            row += "<td class=" + name_of(target.evidence) + '>';
            continue;
        }
        // The mark tells the severities apart for those who cannot by colour.
        constexpr std::string_view marks[] = {"", " w", " n"};
        row += fmt::format("<td class='{} {}'><a href=#{}>{}{}</a>", name_of(worst->severity), name_of(target.evidence),
                           anchor_of(worst, report), count, marks[static_cast<std::size_t>(worst->severity)]);
    }
    return row + '\n';
}

std::string ranges_of(const std::vector<FamilySummary>& families, const Report& report) {
    constexpr std::size_t shown = 3;
    std::string html;
    for (const FamilySummary& family : families) {
        for (const RangeEnd& end : family.ends) {
            std::vector<std::string> sites;
            for (const Finding* error : std::span(end.errors).first(std::min(shown, end.errors.size()))) {
                const std::string anchor = anchor_of(error, report);
                const std::string site = markup(file_and_line(error->place));
                sites.push_back(anchor.empty() ? site : fmt::format("<a href=#{}>{}</a>", anchor, site));
            }
            html +=
                fmt::format("<p>{} {}{}.</p>\n", end.title, fmt::join(sites, ", "),
                            end.errors.size() > shown ? fmt::format(" and {} more", end.errors.size() - shown) : "");
        }
    }
    return html;
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(markup(line.substr(0, line.find_last_not_of('\r') + 1)));
    }
    return lines;
}

std::string patch_html(const Patch& patch) {
    std::string html = patch.safety == Safety::safe
                           ? "<p>Patch from <code>gpucompat fix</code>:</p>"
                           : "<p>Patch from <code>gpucompat fix --unsafe</code>: " + markup(patch.caveat) + "</p>";
    for (const Hunk& hunk : patch.hunks) {
        html += fmt::format("<pre><span class=soft>{}:{}</span>\n", markup(hunk.file), hunk.line);
        std::vector<std::string> before = lines_of(hunk.before);
        std::vector<std::string> after = lines_of(hunk.after);
        std::string context;
        for (; !before.empty() && !after.empty() && before.back() == after.back(); after.pop_back()) {
            context.insert(0, "  " + before.back() + '\n');
            before.pop_back();
        }
        for (const std::string& line : before) {
            html += "<del>- " + line + "</del>";
        }
        for (const std::string& line : after) {
            html += "<ins>+ " + line + "</ins>";
        }
        html += context + "</pre>";
    }
    return html;
}

std::string notes_html(const std::vector<Note>& notes) {
    std::string html;
    for (const Note& note : notes) {
        html += fmt::format("<li><code>{}</code> {}", markup(file_and_line(note.place)), markup(note.message));
    }
    return html.empty() ? html : "<ol>" + html + "</ol>";
}

std::string article_of(const Finding& finding, const std::string& chain, const Outcome& outcome) {
    std::string html = fmt::format(
        "<article id={0}><p><span class='tag {1}'>{1}</span> <code>{2}</code> {3}<br><small>on {4} &middot; {5}{6}"
        "</small></p>",
        anchor_of(&finding, outcome.report), name_of(finding.severity), markup(file_and_line(finding.place)),
        markup(finding.message), describe_targets(finding.targets), markup(finding.rule),
        finding.generated ? " &middot; generated or fetched" : "");
    if (!finding.source_line.empty() && (finding.kind != FindingKind::flag || finding.length > 0)) {
        const Excerpt excerpt = excerpt_of(finding);
        html += fmt::format("<pre><span class=soft>{}  </span>{}<mark>{}</mark>{}</pre>", finding.place.line,
                            markup(excerpt.before), markup(excerpt.marked), markup(excerpt.after));
    }
    if (!finding.details.empty()) {
        html += "<pre class=soft>" + markup(join(finding.details, "\n")) + "</pre>";
    }
    html += chain;
    if (const Patch* const patch = outcome.patch_for(finding)) {
        html += patch_html(*patch);
    }
    return html + "</article>\n";
}

std::string section_of(const Cause& cause, std::size_t number, const Outcome& outcome) {
    const std::string first_chain = notes_html(cause.findings.front()->notes);
    const bool one_chain = std::ranges::all_of(
        cause.findings, [&](const Finding* each) { return notes_html(each->notes) == first_chain; });
    std::string html =
        fmt::format("<section id=c{}><h3>{} <small>{} &middot; <a href=#top>grid</a></small></h3>{}\n", number,
                    cause.title, counted(cause.findings.size(), "place"), one_chain ? first_chain : "");
    for (const Finding* finding : cause.findings) {
        html += article_of(*finding, one_chain ? "" : notes_html(finding->notes), outcome);
    }
    return html + "</section>\n";
}

std::string unchecked_of(const Report& report) {
    std::string html;
    for (const UncheckedGroup& group : group_unchecked(report)) {
        const std::string why =
            fmt::format("{} <small>on {}</small>", markup(group.reason), describe_targets(group.targets));
        if (group.files == std::vector<std::string>{"."}) {
            html += "<p>" + why + "</p>\n";
            continue;
        }
        html += fmt::format("<details><summary>{}: {}</summary><ul>", counted(group.files.size(), "file"), why);
        for (const std::string& file : group.files) {
            html += "<li><code>" + markup(file) + "</code>";
        }
        html += "</ul></details>\n";
    }
    std::string assumed;
    for (const std::string& line : describe_assumptions(report, report.assumptions.size())) {
        assumed += "<p>" + markup(line) + "</p>\n";
    }
    return (html.empty() ? html : "<h2>Not fully checked</h2>\n" + html) +
           (assumed.empty() ? assumed : "<h2>Assumed</h2>\n" + assumed);
}

/// The link holds its exact bytes, which a copy from the page would not keep.
std::string whole_patch_html(const std::string& patch) {
    std::string address;
    for (const char c : patch) {
        address += std::isalnum(static_cast<unsigned char>(c)) != 0
                       ? std::string(1, c)
                       : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return patch.empty()
               ? ""
               : fmt::format("<h2>The whole patch</h2>\n<p>From <code>gpucompat fix --unsafe</code>, for <code>git "
                             "apply</code>: <a download=gpucompat.patch href='data:text/x-diff,{}'>save it</a>"
                             "</p><details><summary>Show it</summary><pre>{}</pre></details>\n",
                             address, fmt::join(lines_of(patch), "\n"));
}

constexpr std::string_view page = R"({opening}<title>{name}: gpucompat</title><style>{style}</style>
<h1 id=top>{name} <small>{totals}</small></h1>
<p>{verdicts}</p>
<div class=grid tabindex=0><table>{head}<tbody>
{rows}</table></div>
<p class=soft><span class='tag error'>2</span> errors <span class='tag warning'>2 w</span> warnings
<span class='tag note'>2 n</span> notes <span class='tag incomplete'>?</span> not fully checked {baseline}
<span class=tag>plain</span> parsed with real headers <span class='tag predicted'>hatched</span> predicted from the API
history</p>
{ranges}{unchecked}{sections}<p class=soft>gpucompat {version}</p></html>
)";

} // namespace

std::string format_html(const Outcome& outcome) {
    const Report& report = outcome.report;
    const std::vector<FamilySummary> families = summarise(outcome);
    std::string verdicts;
    for (const FamilySummary& family : families) {
        verdicts += fmt::format("<b>{}:</b> {}. ", title_of(family.family), family.verdict);
    }
    std::string rows;
    std::string sections = report.findings.empty() ? "" : "<h2>Findings by cause</h2>\n";
    std::size_t number = 0;
    for (const Cause& cause : causes_of(report)) {
        rows += grid_row(cause, ++number, report);
        sections += section_of(cause, number, outcome);
    }
    return fmt::format(
        page, fmt::arg("opening", html_opening), fmt::arg("name", markup(report.root.filename().string())),
        fmt::arg("style", html_style), fmt::arg("totals", totals_of(outcome)), fmt::arg("verdicts", verdicts),
        fmt::arg("head", grid_head(families)), fmt::arg("rows", rows),
        fmt::arg("baseline", outcome.baselined.empty() ? "" : "<span class='tag warning'>(2)</span> in the baseline"),
        fmt::arg("ranges", ranges_of(families, report)), fmt::arg("unchecked", unchecked_of(report)),
        fmt::arg("sections", sections + whole_patch_html(outcome.whole_patch)), fmt::arg("version", program_version()));
}

} // namespace gpucompat
