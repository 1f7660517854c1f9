#include "report/text.h"

#include "model/report_names.h"
#include "report/printable.h"
#include "report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include <unistd.h>

namespace gpucompat {
namespace {

constexpr std::size_t cells_per_row = 12;
constexpr std::size_t brief_list_length = 3;

// Parameters of the terminal's "select graphic rendition" sequence.
constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view yellow = "1;33";
constexpr std::string_view cyan = "1;36";

bool same_note(const Note& a, const Note& b) {
    return a.place == b.place && a.message == b.message;
}

bool has_note(const std::vector<Note>& notes, const Note& note) {
    return std::ranges::any_of(notes, [&](const Note& other) { return same_note(note, other); });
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
        for (const std::vector<const Finding*>& group : group_by_cause(outcome_.report.findings)) {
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
            const std::string why =
                fmt::format("{} (on {})", printable(group.reason), describe_targets(group.targets, outcome_.report));
            if (group.files.size() > brief_list_length) {
                line(fmt::format("{} {}: {}", label, counted(group.files.size(), "file"), why));
                list(group.files);
                continue;
            }
            for (const std::string& file : group.files) {
                line(fmt::format("{}{} {}", file == "." ? "" : paint(bold, printable(file) + ':') + ' ', label, why));
            }
        }
        text_ += groups.empty() ? "" : "\n";
    }

    void ignored_errors() {
        const std::set<IgnoredError>& errors = outcome_.report.ignored_errors;
        if (errors.empty()) {
            return;
        }
        if (style_.detail == Verbosity::full) {
            for (const IgnoredError& error : errors) {
                headline(error.place, cyan, "ignored", error.message);
            }
        } else {
            line(fmt::format("Ignored {} unrelated to the SDK; --verbose lists {}.",
                             counted(errors.size(), "parser error"), errors.size() == 1 ? "it" : "them"));
        }
        line("");
    }

    void matrix(const std::vector<FamilySummary>& families) {
        for (const FamilySummary& family : families) {
            for (std::size_t first = 0; first < family.cells.size(); first += cells_per_row) {
                row(family,
                    std::span(family.cells).subspan(first, std::min(cells_per_row, family.cells.size() - first)));
                if (family.cells.size() > cells_per_row / 2) {
                    line("");
                }
            }
            line("      " + paint(bold, family.verdict));
        }
        if (const std::string legend = legend_of(families); !legend.empty()) {
            line(legend);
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
            }
        }
    }

    void totals() { line(totals_of(outcome_)); }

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
        // A flag is reported on line 1 only because it needs a line.
        if (!finding.source_line.empty() && finding.kind != FindingKind::flag) {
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
        line(fmt::format("{} = on {}{}  [{}]", margin, describe_targets(finding.targets, outcome_.report), remedy,
                         printable(finding.rule)));
        for (const Note& note : finding.notes) {
            if (!has_note(shared.notes, note)) {
                headline(note.place, cyan, "note", note.message);
            }
        }
    }

    /// The headings on one line, and the labels on a line that is left open.
    void row(const FamilySummary& family, std::span<const Cell> cells) {
        std::string labels(5, ' ');
        text_ += paint(bold, fmt::format("{:5}", title_of(family.family)));
        for (const Cell& cell : cells) {
            text_ += fmt::format(" {:>5}", heading_of(cell.target));
            const std::string label = label_of(cell);
            labels += paint(cell.errors > 0 ? red : label == "ok" ? green : yellow, fmt::format(" {:>5}", label));
        }
        text_ += '\n' + labels;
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
    const std::vector<FamilySummary> families = summarise(outcome);
    TextWriter writer(outcome, style);
    writer.findings();
    writer.unchecked();
    writer.ignored_errors();
    writer.matrix(families);
    writer.range_ends(families);
    writer.totals();
    return writer.take();
}

std::string format_findings(const Outcome& outcome) {
    TextWriter writer(outcome, {});
    writer.findings();
    writer.unchecked();
    writer.range_ends(summarise(outcome));
    return writer.take();
}

std::string format_matrix(const Outcome& outcome) {
    TextWriter writer(outcome, {});
    writer.matrix(summarise(outcome));
    writer.totals();
    return writer.take();
}

} // namespace gpucompat
