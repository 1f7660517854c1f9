#include "gate/init.h"

#include "gate/first_settings.h"
#include "gate/silence.h"
#include "io/file.h"
#include "project/project.h"
#include "report/text.h"

#include <fmt/format.h>

namespace gpucompat {

Verdict run_init(ScanOptions options, std::ostream& out) {
    const std::filesystem::path path = project_root(options.paths) / settings_file_name;
    if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
        throw Error(fmt::format("{} exists already; edit it, or remove it to start again", path.string()));
    }
    if (options.targets.empty()) {
        options.targets = all_targets_like(scan(options));
    }
    Outcome outcome{scan(options)};
    drop_silenced(outcome.report);
    const FirstSettings settings = first_settings(outcome.report, options);
    if (settings.text.empty()) {
        out << format_text(outcome)
            << "\nNothing was written, as no release is known to build the project. Mend what is listed above, or\n"
               "write the targets by hand and accept today's findings with `gpucompat scan --update-baseline`.\n";
        return verdict_on(outcome);
    }
    write_file(path, settings.text);
    out << format_matrix(outcome) << '\n' << settings.summary;
    return Verdict::passed;
}

} // namespace gpucompat
