#include "outputs/cli/scan_options.h"
#include "outputs/gate/gate.h"
#include "tools/inspect/device.h"

#include <iostream>

namespace gpucompat::cli {
namespace {

std::set<std::string> own_gpus() {
    std::set<std::string> names;
    for (const inspect::LocalDevice& local : inspect::local_devices()) {
        names.insert(local.device.gpu.processor);
    }
    return names;
}

} // namespace

void add_fix(CLI::App& app, Invocation& invocation) {
    struct Arguments {
        ScanRequest scan;
        FixOptions fix;
        FixOutput output = FixOutput::patch;
    };
    CLI::App& command = *app.add_subcommand("fix", "Write a patch that builds on the old releases and the new");
    const std::shared_ptr<Arguments> arguments = std::make_shared<Arguments>();
    add_scan_options(command, arguments->scan);
    add_switch(command, "--write", arguments->output, FixOutput::in_place, "Edit the files, and print no patch");
    add_switch(command, "--unsafe", arguments->fix.allowed, Safety::unsafe,
               "Also make the rewrites that may change behaviour");
    command.add_flag("--deprecated", arguments->fix.deprecated, "Also replace deprecated uses that have a successor");
    add_switch(command, "--no-guards", arguments->fix.portability, Portability::targets_only,
               "Rewrite for the targets alone, with no version tests");
    add_word(command, "--header", "FILE", arguments->fix.header, "Put the wrappers in this header, not in each file");
    command.callback([arguments, &invocation] {
        invocation.exit_status = exit_status_of(run_fix(scan_options_from(arguments->scan, invocation), arguments->fix,
                                                        arguments->output, std::cout, std::cerr, own_gpus));
    });
}

} // namespace gpucompat::cli
