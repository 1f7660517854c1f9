#include "outputs/cli/scan_options.h"
#include "tools/advise/advice.h"

#include <iostream>

namespace gpucompat::cli {

void add_advise(CLI::App& app, Invocation& invocation) {
    struct Arguments {
        ScanRequest scan;
        advise::Request request;
        std::string format = "text";
    };
    const std::shared_ptr<Arguments> given = std::make_shared<Arguments>();
    CLI::App& command = *app.add_subcommand("advise", "Tell which release to install, and how");
    add_scan_options(command, given->scan);
    // It is about the whole project, on every release.
    for (const char* const option : {"--affected", "--changed-since", "--target"}) {
        command.remove_option(command.get_option(option));
    }
    add_word(command, "--gpu", "GPU", given->request.gpu, "The GPU: sm_90, 9.0, gfx942 or H100");
    add_word(command, "--driver", "VERSION", given->request.driver,
             "The NVIDIA driver: 580.65, or its CUDA version, 13.0");
    add_word(command, "--host", "HOST", given->request.host, "Another machine's distribution, such as ubuntu@24.04");
    command.add_option("--format", given->format, "The output's format")->check(CLI::IsMember({"text", "json"}));
    command.callback([given, &invocation] {
        given->request.options = scan_options_from(given->scan, invocation);
        const advise::Form form = given->format == "json" ? advise::Form::json : advise::Form::text;
        invocation.exit_status = advise::run_advise(given->request, form, std::cout) ? exit_ok : exit_broken;
    });
}

} // namespace gpucompat::cli
