#include "tools/fix/generated.h"

#include "base/io/file.h"
#include "commands/project/project.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace fs = std::filesystem;

void spare_generated(std::vector<Task>& tasks, const ProjectCode& code, const ScanOptions& options) {
    const auto family_of = [&](std::string_view header) { return code.history.family_of_header(header); };
    std::optional<std::vector<fs::path>> folders;
    for (Task& task : tasks) {
        const auto is_generated = [&](const Proposal* part) {
            const fs::path path = part->file->path();
            if (path == code.report.root / task.place.file) {
                return false;
            }
            if (!folders) {
                folders = load_project(options, family_of).generated_directories;
            }
            const bool spared =
                std::ranges::any_of(*folders, [&](const fs::path& each) { return is_within(path, each); });
            task.obstacle = spared ? fmt::format("its cause is in {}, which is generated or fetched",
                                                 display_path(path, code.report.root))
                                   : task.obstacle;
            return spared;
        };
        std::erase_if(task.proposals,
                      [&](const Proposal& proposal) { return std::ranges::any_of(proposal.parts(), is_generated); });
    }
}

} // namespace gpucompat::fix
