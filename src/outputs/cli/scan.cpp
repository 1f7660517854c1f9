#include "outputs/cli/scan_options.h"
#include "outputs/gate/gate.h"
#include "outputs/gate/init.h"
#include "outputs/gate/shards.h"
#include "tools/advise/advice.h"

#include <iostream>

#include <unistd.h>

namespace gpucompat::cli {
namespace {

struct GateArguments {
    ScanRequest scan;
    GateOptions gate;
    std::vector<std::filesystem::path> reports;
    std::string host;
    std::optional<std::string> action;
};

void add_gate_options(CLI::App& command, GateOptions& gate) {
    gate.style.colour = colour_for(STDOUT_FILENO);
    add_output_options(command, gate.format, gate.outputs, names_of(Format{}));
    add_word(command, "--fail-on", "SEVERITY", gate.fail_on, "The mildest finding that gives exit status 1")
        ->check(CLI::IsMember({"error", "warning"}));
    add_switch(command, "--allow-incomplete", gate.allow_incomplete, true,
               "Exit with 0, not 3, if code went unchecked");
    add_switch(command, "--no-allow-incomplete", gate.allow_incomplete, false, "Undo the setting allow_incomplete");
    add_word(command, "--baseline", "FILE", gate.baseline, "Accepted findings; .gpucompat-baseline.json by default");
    command.add_flag("--update-baseline", gate.update_baseline, "Accept today's findings");
    add_switch(command, "-v,--verbose", gate.style.detail, Verbosity::full, "List what the text would only count");
}

} // namespace

void add_scan(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("scan", "Find what breaks on each release");
    const std::shared_ptr<GateArguments> arguments = std::make_shared<GateArguments>();
    add_scan_options(command, arguments->scan);
    add_gate_options(command, arguments->gate);
    const auto set_shard = [arguments](const std::string& word) {
        arguments->scan.options.shard = parse_shard(word);
        arguments->gate.for_merge = true;
    };
    command.add_option_function<std::string>("--shard", set_shard, "Scan part I of N, from 1, for `gpucompat merge`")
        ->type_name("I/N")
        ->excludes("--update-baseline");
    add_word(command, "--host", "HOST", arguments->host,
             "Say which targets cannot build on a distribution, such as debian@13")
        ->each(advise::named_host);
    command.callback([arguments, &invocation] {
        arguments->gate.on_scanned = [&host = arguments->host](const Report& report) {
            std::cerr << advise::remark_on_host(report, host);
        };
        invocation.exit_status =
            exit_status_of(run_scan(scan_options_from(arguments->scan, invocation), arguments->gate, std::cout));
    });
}

void add_merge(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("merge", "Join the shards of a scan into one report");
    const std::shared_ptr<GateArguments> arguments = std::make_shared<GateArguments>();
    add_words(command, "REPORT", "", arguments->reports, "The JSON report of each shard")->required();
    add_gate_options(command, arguments->gate);
    add_toolkit_options(command, arguments->scan);
    command.callback([arguments, &invocation] {
        invocation.exit_status = exit_status_of(
            run_merge(arguments->reports, scan_options_from(arguments->scan, invocation), arguments->gate, std::cout));
    });
}

void add_survey(CLI::App& app, Invocation& invocation) {
    CLI::App& command =
        *app.add_subcommand("survey", "Set many projects side by side, with the causes that they share");
    const std::shared_ptr<GateArguments> arguments = std::make_shared<GateArguments>();
    add_scan_options(command, arguments->scan);
    // These say something of one project.
    for (const char* const option : {"--affected", "--changed-since", "--build-timeout", "--build-unconfined",
                                     "--build-network", "--build", "-p"}) {
        command.remove_option(command.get_option(option));
    }
    command.get_option("PATH")->description("Each project's folder, or its saved JSON report")->required();
    add_output_options(command, arguments->gate.format, arguments->gate.outputs,
                       std::vector<std::string_view>{"text", "markdown", "html"});
    command.callback([arguments, &invocation] {
        arguments->scan.options.flags = invocation.compiler_flags;
        invocation.exit_status = exit_status_of(run_survey(arguments->scan, arguments->gate, std::cout));
    });
}

void add_init(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("init", "Write .gpucompat.json with the releases that work today");
    const std::shared_ptr<GateArguments> arguments = std::make_shared<GateArguments>();
    add_scan_options(command, arguments->scan);
    // The range must come from the whole project.
    command.remove_option(command.get_option("--affected"));
    command.remove_option(command.get_option("--changed-since"));
    add_word(command, "--workflow", "ACTION", arguments->action,
             "Also write a GitHub workflow that uses this action, such as OWNER/gpucompat@v0.1.0");
    command.callback([arguments, &invocation] {
        invocation.exit_status =
            exit_status_of(run_init(scan_options_from(arguments->scan, invocation), arguments->action, std::cout));
    });
}

} // namespace gpucompat::cli
