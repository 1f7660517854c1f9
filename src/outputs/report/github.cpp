#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "outputs/report/formats.h"
#include "outputs/report/summary.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

std::string data(std::string text) {
    return replaced(replaced(std::move(text), "%", "%25"), "\n", "%0A");
}

std::string property(std::string_view text) {
    return replaced(replaced(data(printable(text)), ":", "%3A"), ",", "%2C");
}

} // namespace

// Only ten annotations of a level are shown, and the log gives the rest without their properties. So each message
// repeats its place.
std::string format_github(const Outcome& outcome) {
    constexpr std::string_view commands[] = {"error", "warning", "notice"};
    const Report& report = outcome.report;
    std::string text;
    for (const Finding& finding : report.findings) {
        const Place& place = finding.place;
        const unsigned column = code_point_column(finding.source_line, place.column);
        const unsigned end = code_point_column(finding.source_line, place.column + finding.length);
        text += fmt::format("::{} file={},line={},col={},endColumn={},title={}::{}\n",
                            commands[static_cast<std::size_t>(finding.severity)], property(place.file), place.line,
                            column, end, property(finding.rule),
                            data(printable(file_and_line(place)) + ": " + full_message(finding)));
    }
    for (const Unchecked& item : report.unchecked) {
        const bool has_file = item.file != ".";
        text += fmt::format("::warning {}title=gpucompat/unchecked::{}\n",
                            has_file ? "file=" + property(item.file) + ',' : "",
                            data((has_file ? printable(item.file) + ": " : "") + full_message(item)));
    }
    return text + format_matrix(outcome);
}

} // namespace gpucompat
