#include "gate/request.h"

#include "gate/changes.h"
#include "project/project.h"
#include "report/printable.h"
#include "report/progress.h"

#include <iostream>

#include <unistd.h>

namespace gpucompat {

ScanOptions resolve(ScanRequest request) {
    ScanOptions& options = request.options;
    if (request.paths_are_changes && options.paths.empty()) {
        throw Error("--affected was given no path; name the files that changed");
    }
    const std::filesystem::path root =
        project_root(request.paths_are_changes ? std::vector<std::filesystem::path>() : options.paths);
    apply_settings(load_settings(root), options);
    if (request.paths_are_changes || !request.changed_since.empty()) {
        Changes changes = request.paths_are_changes
                              ? changes_in(std::exchange(options.paths, {root}), root, options.rule_directories)
                              : changes_since(request.changed_since, root, options.rule_directories);
        if (changes.reason_to_scan_all.empty()) {
            options.affected_by = std::move(changes.files);
        } else {
            std::cerr << "gpucompat: " << printable(changes.reason_to_scan_all) << ", so every file is checked\n";
        }
    }
    if (::isatty(STDERR_FILENO) != 0) {
        options.on_progress = ProgressBar(std::cerr);
    }
    return std::move(options);
}

} // namespace gpucompat
