#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "commands/project/project.h"
#include "outputs/gate/changes.h"
#include "outputs/gate/gate.h"
#include "outputs/report/progress.h"

#include <iostream>

#include <fstream>
#include <unistd.h>

namespace gpucompat {
namespace {

/// Asks once in a run. A refusal is kept in the cache, so the same download is not offered again.
bool ask_to_download(const std::string& download) {
    static std::optional<bool> answer;
    const std::filesystem::path refusal = cache_directory() / ("declined-" + digest_of(download));
    if (!answer && !std::filesystem::exists(refusal)) {
        std::cerr << "gpucompat: a whole answer needs " << download << ". Fetch them? [y/N] " << std::flush;
        std::string reply;
        std::getline(std::cin, reply);
        answer = reply.starts_with('y') || reply.starts_with('Y');
        if (std::error_code ignored;
            !*answer && (std::filesystem::create_directories(cache_directory(), ignored), !ignored)) {
            std::ofstream(refusal).flush();
        }
    }
    return answer.value_or(false);
}

} // namespace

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
        options.allows_download = ::isatty(STDIN_FILENO) != 0 ? ask_to_download : nullptr;
    }
    options.on_notice = [](const std::string& text) {
        for (const std::string_view line : split(text, '\n')) {
            std::cerr << "gpucompat: " << printable(line) << '\n';
        }
    };
    return std::move(options);
}

} // namespace gpucompat
