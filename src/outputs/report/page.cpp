#include "outputs/report/page.h"

#include "base/io/build_info.h"
#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "outputs/report/html_style.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

std::string page_text(const Page& sheet) {
    std::string text = sheet.title + "\n\n";
    for (const Page::Grid& grid : sheet.grids) {
        std::vector<std::size_t> widths(grid[0].size());
        for (const std::vector<Page::Cell>& row : grid) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                widths[i] = std::max(widths[i], printed_width(row[i].text));
            }
        }
        for (const std::vector<Page::Cell>& row : grid) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                const std::string gap(widths[i] - printed_width(row[i].text) + 1, ' ');
                text += sheet.cells == Page::Cells::words ? printable(row[i].text) + gap + ' '
                        : i == 0                          ? printable(row[i].text) + gap
                                                          : gap + printable(row[i].text);
            }
            text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
        }
        text += '\n';
    }
    text += sheet.legend + '\n';
    text.resize(text.find_last_not_of('\n') + 2);
    for (const Page::Listing& listing : sheet.listings) {
        text += '\n' + listing.heading + '\n';
        for (const Page::Entry& entry : listing.entries) {
            text += "  " + printable(entry.title) + '\n';
            for (const std::string& line : entry.lines) {
                text += "      " + printable(line) + '\n';
            }
        }
    }
    return text;
}

/// In a code span no name or message can become markup, a link or a mention.
std::string code_span(std::string_view raw) {
    const std::string text = printable(raw);
    std::string fence = "`";
    while (contains(text, fence)) {
        fence += '`';
    }
    return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", text);
}

std::string page_markdown(const Page& sheet) {
    std::string text = "### " + sheet.title + "\n\n";
    for (const Page::Grid& grid : sheet.grids) {
        for (const std::vector<Page::Cell>& row : grid) {
            // A table is split into cells before its code spans are read. Doubled, a backslash cannot free the bar.
            text += "| " + (row[0].is_users ? replaced(replaced(code_span(row[0].text), "\\", "\\\\"), "|", "\\|")
                                            : row[0].text);
            std::string rule = "| ---";
            for (const Page::Cell& cell : std::span(row).subspan(1)) {
                text += fmt::format(" | {0}{1}{0}", cell.style.starts_with("broken") ? "**" : "",
                                    replaced(cell.text, "~", "\\~"));
                rule += " | :-:";
            }
            text += " |\n" + (&row == &grid.front() ? rule + " |\n" : "");
        }
        text += '\n';
    }
    text += sheet.legend.empty() ? "" : "<sub>" + replaced(sheet.legend, "~", "\\~") + "</sub>\n";
    for (const Page::Listing& listing : sheet.listings) {
        text += "\n#### " + listing.heading + "\n\n";
        for (const Page::Entry& entry : listing.entries) {
            text += "- " + code_span(entry.title) + '\n';
            for (const std::string& line : entry.lines) {
                text += "  - " + code_span(line) + '\n';
            }
        }
    }
    return text;
}

std::string page_html(const Page& sheet) {
    std::string html = fmt::format("{}<title>{}: gpucompat</title><style>{}</style>\n<h1>{}</h1>\n", html_opening,
                                   sheet.title, html_style, sheet.title);
    for (const Page::Grid& grid : sheet.grids) {
        html += "<div class=grid tabindex=0><table><thead>";
        for (const std::vector<Page::Cell>& row : grid) {
            const bool is_head = &row == &grid.front();
            html += fmt::format("<tr><th scope=row title='{0}'>{0}", markup(row[0].text));
            for (const Page::Cell& cell : std::span(row).subspan(1)) {
                html +=
                    is_head ? "<th scope=col>" + cell.text : fmt::format("<td class='{}'>{}", cell.style, cell.text);
            }
            html += is_head ? "</thead><tbody>\n" : "\n";
        }
        html += "</table></div>\n";
    }
    html += "<p class=soft>" + sheet.legend + "</p>\n";
    for (const Page::Listing& listing : sheet.listings) {
        html += "<h2>" + listing.heading + "</h2>\n";
        for (const Page::Entry& entry : listing.entries) {
            html += "<section><h3>" + markup(entry.title) + "</h3><ul>";
            for (const std::string& line : entry.lines) {
                html += "<li>" + markup(line);
            }
            html += "</ul></section>\n";
        }
    }
    return html + fmt::format("<p class=soft>gpucompat {}</p></html>\n", program_version());
}

} // namespace

std::string render(Format format, const Page& page) {
    return format == Format::html       ? page_html(page)
           : format == Format::markdown ? page_markdown(page)
                                        : page_text(page);
}

} // namespace gpucompat
