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
    switch (format) {
    case Format::json:
        return json_text(to_json(outcome));
    case Format::sarif:
        return format_sarif(outcome);
    case Format::github:
        return format_github(outcome);
    case Format::gitlab:
        return format_gitlab(outcome);
    case Format::junit:
        return format_junit(outcome);
    case Format::markdown:
        return format_markdown(outcome);
    case Format::html:
        return format_html(outcome);
    case Format::text:
        break;
    }
    return format_text(outcome, style);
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
