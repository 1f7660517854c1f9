#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "outputs/gate/gate.h"

#include <fmt/format.h>

#include <iostream>

#include <unistd.h>

namespace gpucompat {
namespace {

bool allows_build(const fs::path& root) {
    const fs::path consent = data_directory() / "allowed-builds" / digest_of(root.native());
    if (fs::exists(consent)) {
        std::cerr << fmt::format("gpucompat: adding --build auto, as you allowed; remove {} to be asked again\n",
                                 printable(consent.string()));
        return true;
    }
    std::cerr << fmt::format("gpucompat: a whole answer needs the build of {} to be run, and so its code. It would run "
                             "in a copy, in a sandbox. Run it, now and in later scans? [y/N] ",
                             printable(root.string()))
              << std::flush;
    std::string reply;
    std::getline(std::cin, reply);
    if (!is_one_of(lowercase(trimmed(reply)), {"y", "yes"})) {
        return false;
    }
    try {
        fs::create_directories(consent.parent_path());
        write_file(consent, root.string() + "\n");
    } catch (const std::runtime_error& error) {
        std::cerr << "gpucompat: the answer holds only for this scan: " << printable(error.what()) << '\n';
    }
    return true;
}

} // namespace

bool needs_build(const Report& report) {
    return std::ranges::count(report.unchecked, UncheckedKind::unknown_build, &Unchecked::kind) > 0;
}

Report scan_offering_build(ScanOptions& options) {
    Report report = scan(options);
    const bool can_ask = ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0;
    // Shards must all be scanned alike.
    if (!can_ask || !options.build_command.empty() || options.build_directory || options.shard.count > 1 ||
        !needs_build(report) || !allows_build(report.root)) {
        return report;
    }
    options.build_command = automatic_build;
    return scan(options);
}

} // namespace gpucompat
