#include "base/model/report_names.h"
#include "outputs/report/page.h"
#include "outputs/report/survey.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

Page::Cell grid_cell(const std::map<Release, Cell>& row, Release release) {
    if (!row.contains(release)) {
        return {"-"};
    }
    const Cell& cell = row.at(release);
    return {marked_label(cell), name_of(cell.target.status) + ' ' + name_of(cell.target.evidence)};
}

/// One family's table: the releases, a row for each project that was judged on any, and the totals.
Page::Grid grid_of(const Survey& survey, const ReleaseSet& releases) {
    Page::Grid grid = {{{title_of(releases.begin()->family)}}};
    std::vector<Page::Cell> totals = {{"projects that break"}};
    for (const Release release : releases) {
        grid[0].push_back({version_of(release)});
        totals.push_back({std::to_string(std::ranges::count_if(survey.rows, [&](const std::map<Release, Cell>& row) {
            return row.contains(release) && row.at(release).breaks();
        }))});
    }
    for (std::size_t i = 0; i < survey.rows.size(); ++i) {
        if (std::ranges::any_of(releases, [&](Release release) { return survey.rows[i].contains(release); })) {
            std::vector<Page::Cell>& cells =
                grid.emplace_back(1, Page::Cell{.text = survey.projects[i].name, .is_users = true});
            for (const Release release : releases) {
                cells.push_back(grid_cell(survey.rows[i], release));
            }
        }
    }
    grid.push_back(std::move(totals));
    return grid;
}

Page::Entry entry_of(const SharedCause& cause, const Survey& survey) {
    Page::Entry entry{fmt::format("{}: {}, on {}", cause.title, counted(cause.places.size(), "project"),
                                  describe_targets(cause.targets)),
                      {cause.message}};
    for (const auto& [project, places] : cause.places) {
        entry.lines.push_back(fmt::format("{}: {}{}", survey.projects[project].name, file_and_line(places[0]),
                                          places.size() > 1 ? fmt::format(" and {} more", places.size() - 1) : ""));
    }
    return entry;
}

Page page_of(const Survey& survey) {
    Page sheet{.title = "Survey of " + counted(survey.projects.size(), "project"),
               .legend = "a number counts errors; ? not fully checked; - not a target; ~ predicted, not parsed"};
    for (const auto& [family, releases] : survey.releases) {
        sheet.grids.push_back(grid_of(survey, releases));
    }
    Page::Listing shared{"Shared causes"};
    std::map<std::size_t, std::vector<std::string>> own_causes;
    for (const SharedCause& cause : survey.causes) {
        if (cause.places.size() > 1) {
            shared.entries.push_back(entry_of(cause, survey));
        } else {
            own_causes[cause.places.begin()->first].push_back(cause.title);
        }
    }
    Page::Listing own{"Causes in one project only"};
    for (const auto& [project, titles] : own_causes) {
        own.entries.push_back({survey.projects[project].name, {join(titles, ", ")}});
    }
    Page::Listing unchecked{"Not fully checked"};
    Page::Listing failed{"Not scanned"};
    for (const SurveyedProject& project : survey.projects) {
        const std::vector<UncheckedGroup> groups = group_unchecked(project.outcome.report);
        if (!project.failure.empty()) {
            failed.entries.push_back({project.name, {project.failure}});
        } else if (!groups.empty()) {
            Page::Entry& entry = unchecked.entries.emplace_back(Page::Entry{project.name});
            entry.lines = {fmt::format("on {}: {}", describe_targets(groups[0].targets), groups[0].reason)};
            if (groups.size() > 1) {
                entry.lines.push_back("and " + counted(groups.size() - 1, "other reason"));
            }
        }
    }
    sheet.listings = {shared, own, unchecked, failed};
    std::erase_if(sheet.listings, [](const Page::Listing& listing) { return listing.entries.empty(); });
    return sheet;
}

} // namespace

std::string render(Format format, const Survey& survey) {
    return render(format, page_of(survey));
}

} // namespace gpucompat
