#include "outputs/report/formats.h"

#include "base/model/report_json.h"
#include "outputs/report/summary.h"

namespace gpucompat {

std::span<const std::string_view> names_of(Format) {
    static constexpr std::string_view names[] = {"text",   "json",  "sarif",    "github",
                                                 "gitlab", "junit", "markdown", "html"};
    return names;
}

bool shows_patches(Format format) {
    return format == Format::sarif || format == Format::html;
}

std::string render(Format format, const Outcome& outcome, TextStyle style) {
    static const std::map<Format, std::string (*)(const Outcome&)> writers = {
        {Format::json, [](const Outcome& each) { return json_text(to_json(each)); }},
        {Format::sarif, format_sarif},
        {Format::github, format_github},
        {Format::gitlab, format_gitlab},
        {Format::junit, format_junit},
        {Format::markdown, format_markdown},
        {Format::html, format_html}};
    return format == Format::text ? format_text(outcome, style) : writers.at(format)(outcome);
}

Json to_json(const Outcome& outcome) {
    Json json = to_json(outcome.report);
    json["silenced"] = outcome.silenced;
    Json& baselined = json["baselined"] = Json::array();
    for (const Finding& finding : outcome.baselined) {
        baselined.push_back(to_json(finding));
    }
    std::size_t index = 0;
    for (const FamilySummary& family : summarise(outcome)) {
        for (const Cell& cell : family.cells) {
            json["targets"][index++]["baselined_errors"] = cell.baselined_errors;
        }
    }
    return json;
}

} // namespace gpucompat
