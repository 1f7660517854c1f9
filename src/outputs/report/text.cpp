#include "outputs/report/text.h"

#include "base/model/printable.h"
#include "base/model/report_names.h"
#include "base/syntax/text.h"
#include "outputs/report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include <map>
#include <unistd.h>

namespace gpucompat {
namespace {

constexpr std::size_t terminal_width = 80;
constexpr std::size_t title_width = 5;
constexpr std::size_t brief_list_length = 3;

// Parameters of the terminal's "select graphic rendition" sequence.
constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view yellow = "1;33";
constexpr std::string_view cyan = "1;36";

bool has_note(const std::vector<Note>& notes, const Note& note) {
    return std::ranges::any_of(
        notes, [&](const Note& other) { return note.place == other.place && note.message == other.message; });
}

/// What all the findings with one cause say, and so is said once above them.
struct Shared {
    std::vector<Note> notes;
    std::vector<std::string> details;
};

Shared shared_by(const std::vector<const Finding*>& group) {
    Shared shared{group.front()->notes, group.front()->details};
    for (const Finding* finding : group) {
        std::erase_if(shared.notes, [&](const Note& note) { return !has_note(finding->notes, note); });
        std::erase_if(shared.details,
                      [&](const std::string& detail) { return std::ranges::count(finding->details, detail) == 0; });
    }
    return shared;
}

class TextWriter {
public:
    TextWriter(const Outcome& outcome, TextStyle style) : outcome_(outcome), style_(style) {}

    std::string take() { return std::move(text_); }

    void findings() {
        std::vector<Finding> listed;
        std::map<std::tuple<Severity, std::string, std::string>, std::vector<const Finding*>> counted_only;
        for (const Finding& each : outcome_.report.findings) {
            const bool is_minor = each.severity > outcome_.fail_on &&
                                  (each.kind == FindingKind::deprecated || each.severity == Severity::note);
            if (is_minor && style_.detail == Verbosity::brief) {
                counted_only[{each.severity, each.symbol, each.rule}].push_back(&each);
            } else {
                listed.push_back(each);
            }
        }
        std::ranges::stable_sort(listed, {}, &Finding::severity);
        list_findings(listed);
        for (const auto& [key, group] : counted_only) {
            const Finding& first = *group.front();
            headline(
                first.place, first.severity == Severity::note ? cyan : yellow, name_of(first.severity),
                fmt::format("{}{}  [{}]", first.message,
                            group.size() > 1 ? fmt::format(" (and {})", counted(group.size() - 1, "more place")) : "",
                            first.rule));
        }
        text_ += counted_only.empty() ? "" : "      --verbose lists each in full\n\n";
    }

    void assumptions() {
        const std::vector<std::string> lines = describe_assumptions(
            outcome_.report, style_.detail == Verbosity::full ? outcome_.report.assumptions.size() : brief_list_length);
        for (const std::string& text : lines) {
            line(paint(cyan, "assumed:") + ' ' + text);
        }
        text_ += lines.empty() ? "" : "\n";
    }

    void list_findings(const std::vector<Finding>& findings) {
        for (const std::vector<const Finding*>& group : group_by_cause(findings)) {
            Shared shared;
            if (group.size() > 1) {
                shared = shared_by(group);
                line(paint(bold, fmt::format("The next {} findings have one cause.", group.size())));
                for (const Note& note : shared.notes) {
                    headline(note.place, cyan, "note", note.message);
                }
                for (const std::string& detail : shared.details) {
                    line("      = " + printable(detail));
                }
            }
            for (const Finding* member : group) {
                finding(*member, shared);
            }
            line("");
        }
    }

    void unchecked() {
        const std::vector<UncheckedGroup> groups = group_unchecked(outcome_.report);
        for (const UncheckedGroup& group : groups) {
            const std::string label = paint(yellow, "unchecked:");
            const std::string_view reason = std::string_view(group.reason).substr(0, group.reason.find('\n'));
            const std::string why = fmt::format("{} (on {})", printable(reason), describe_targets(group.targets));
            const std::string& first = group.files.front();
            if (group.files.size() > 1) {
                line(fmt::format("{} {}: {}", label, counted(group.files.size(), "file"), why));
            } else {
                line(fmt::format("{}{} {}", first == "." ? "" : paint(bold, printable(first) + ':') + ' ', label, why));
            }
            for (const std::string_view further : split(std::string_view(group.reason).substr(reason.size()), '\n')) {
                line("    " + printable(further));
            }
            if (group.files.size() > 1 && style_.detail == Verbosity::full) {
                list(group.files);
            }
        }
        text_ += groups.empty() ? "" : "\n";
    }

    void ignored_errors() {
        const std::set<IgnoredError>& errors = outcome_.report.ignored_errors;
        if (errors.empty() || style_.detail == Verbosity::brief) {
            return;
        }
        for (const IgnoredError& error : errors) {
            headline(error.place, cyan, "ignored", error.message);
        }
        line("");
    }

    /// The verdict comes last, where a terminal shows it.
    void matrix(const std::vector<FamilySummary>& families) {
        for (const FamilySummary& family : families) {
            std::size_t width = 0;
            for (const Cell& cell : family.cells) {
                width = std::max({width, version_of(cell.target.release).size() + 1, marked_label(cell).size() + 1});
            }
            const std::size_t fitting = (terminal_width - title_width) / width;
            const std::size_t rows = (family.cells.size() + fitting - 1) / fitting;
            const std::size_t in_row = (family.cells.size() + rows - 1) / rows;
            for (std::size_t first = 0; first < family.cells.size(); first += in_row) {
                row(family, std::span(family.cells).subspan(first, std::min(in_row, family.cells.size() - first)),
                    width);
            }
        }
        if (const std::string legend = legend_of(families); !legend.empty()) {
            line(replaced(legend, "; ", "\n"));
        }
        line(totals_of(outcome_));
        for (const FamilySummary& family : families) {
            line(paint(bold, fmt::format("{}: {}", title_of(family.family), family.verdict)));
        }
        const auto has = [this](UncheckedKind kind) {
            return std::ranges::count(outcome_.report.unchecked, kind, &Unchecked::kind) > 0;
        };
        if (has(UncheckedKind::unknown_build) && !has(UncheckedKind::failed_build)) {
            line("To know, run the build in a sandbox: gpucompat scan --build auto, with the same options");
        }
    }

    void range_ends(const std::vector<FamilySummary>& families) {
        for (const FamilySummary& family : families) {
            for (const RangeEnd& end : family.ends) {
                std::vector<std::string> sites;
                sites.reserve(end.errors.size());
                for (const Finding* error : end.errors) {
                    sites.push_back(file_and_line(error->place) + "  " + error->symbol);
                }
                line(end.title);
                list(sites);
                line("");
            }
        }
    }

private:
    std::string paint(std::string_view rendition, std::string_view text) const {
        return style_.colour == Colour::on ? fmt::format("\x1b[{}m{}\x1b[0m", rendition, text) : std::string(text);
    }

    void line(std::string_view text) {
        text_ += text;
        text_ += '\n';
    }

    void list(const std::vector<std::string>& items) {
        const bool cut = style_.detail == Verbosity::brief && items.size() > brief_list_length + 1;
        for (const std::string& item : std::span(items).first(cut ? brief_list_length : items.size())) {
            line("      " + printable(item));
        }
        if (cut) {
            line(fmt::format("      and {} more; --verbose lists them", items.size() - brief_list_length));
        }
    }

    void headline(const Place& place, std::string_view rendition, const std::string& label, std::string_view message) {
        line(fmt::format("{} {} {}", paint(bold, fmt::format("{}:{}:", printable(file_and_line(place)), place.column)),
                         paint(rendition, label + ':'), printable(message)));
    }

    void finding(const Finding& finding, const Shared& shared) {
        constexpr std::string_view renditions[] = {red, yellow, cyan};
        const std::string_view rendition = renditions[static_cast<std::size_t>(finding.severity)];
        headline(finding.place, rendition, name_of(finding.severity), finding.message);
        const std::string number = fmt::format("{:5}", finding.place.line);
        const std::string margin(number.size(), ' ');
        // A flag that is written nowhere is reported on line 1 only because it needs a line.
        if (!finding.source_line.empty() && (finding.kind != FindingKind::flag || finding.length > 0)) {
            const Excerpt excerpt = excerpt_of(finding);
            const std::string tail(std::max<std::size_t>(printed_width(excerpt.marked), 1) - 1, '~');
            line(fmt::format("{} | {}{}{}", number, excerpt.before, excerpt.marked, excerpt.after));
            line(fmt::format("{} | {:{}}{}", margin, "", printed_width(excerpt.before), paint(rendition, '^' + tail)));
        }
        for (const std::string& detail : finding.details) {
            if (std::ranges::count(shared.details, detail) == 0) {
                line(fmt::format("{} = {}", margin, printable(detail)));
            }
        }
        std::string_view remedy = finding.generated ? "; the file is generated or fetched" : "";
        if (finding.fix) {
            remedy = *finding.fix == Safety::safe ? "; `gpucompat fix` can rewrite it"
                                                  : "; `gpucompat fix --unsafe` can rewrite it";
        }
        line(fmt::format("{} = on {}{}  [{}]", margin, describe_targets(finding.targets), remedy,
                         printable(finding.rule)));
        for (const Note& note : finding.notes) {
            if (!has_note(shared.notes, note)) {
                headline(note.place, cyan, "note", note.message);
            }
        }
    }

    void row(const FamilySummary& family, std::span<const Cell> cells, std::size_t width) {
        std::string labels(title_width, ' ');
        text_ += paint(bold, fmt::format("{:{}}", title_of(family.family), title_width));
        for (const Cell& cell : cells) {
            text_ += fmt::format("{:>{}}", version_of(cell.target.release), width);
            labels += paint(cell.errors > 0          ? red
                            : label_of(cell) == "ok" ? green
                                                     : yellow,
                            fmt::format("{:>{}}", marked_label(cell), width));
        }
        line('\n' + labels);
    }

    const Outcome& outcome_;
    TextStyle style_;
    std::string text_;
};

} // namespace

Colour colour_for(int descriptor) {
    const char* const no_colour = std::getenv("NO_COLOR");
    const char* const terminal = std::getenv("TERM");
    const bool refused =
        (no_colour != nullptr && no_colour[0] != '\0') || (terminal != nullptr && std::string_view(terminal) == "dumb");
    return !refused && ::isatty(descriptor) != 0 ? Colour::on : Colour::off;
}

std::string format_text(const Outcome& outcome, TextStyle style) {
    return format_findings(outcome, style) + format_matrix(outcome, style);
}

std::string format_findings(const Outcome& outcome, TextStyle style) {
    TextWriter writer(outcome, style);
    writer.findings();
    writer.ignored_errors();
    writer.unchecked();
    writer.assumptions();
    writer.range_ends(summarise(outcome));
    return writer.take();
}

std::string format_matrix(const Outcome& outcome, TextStyle style) {
    TextWriter writer(outcome, style);
    writer.matrix(summarise(outcome));
    return writer.take();
}

} // namespace gpucompat
