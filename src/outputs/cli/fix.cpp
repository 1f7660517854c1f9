#include "outputs/cli/scan_options.h"
#include "outputs/gate/fix_command.h"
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
        ScanArguments scan;
        FixOptions fix;
        FixOutput output = FixOutput::patch;
    };
    CLI::App& command = *app.add_subcommand("fix", "Write a patch that builds on the old releases and the new");
    const std::shared_ptr<Arguments> arguments = std::make_shared<Arguments>();
    add_scan_options(command, arguments->scan);
    command.add_flag_callback(
        "--write", [arguments] { arguments->output = FixOutput::in_place; }, "Edit the files, and print no patch");
    command.add_flag_callback(
        "--unsafe", [arguments] { arguments->fix.allowed = Safety::unsafe; },
        "Also make the rewrites that may change behaviour");
    command.add_flag("--deprecated", arguments->fix.deprecated, "Also replace deprecated uses that have a successor");
    command.add_flag_callback(
        "--no-guards", [arguments] { arguments->fix.portability = Portability::targets_only; },
        "Rewrite for the targets alone, with no version tests");
    command.add_option("--header", arguments->fix.header, "Put the wrappers in this header, not in each file")
        ->type_name("FILE");
    command.callback([arguments, &invocation] {
        invocation.exit_status = exit_status_of(run_fix(scan_options_from(arguments->scan, invocation), arguments->fix,
                                                        arguments->output, std::cout, std::cerr, own_gpus));
    });
}

} // namespace gpucompat::cli
