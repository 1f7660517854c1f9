#include "outputs/cli/scan_options.h"
#include "tools/inspect/inspection.h"

#include <iostream>

namespace gpucompat::cli {

void add_inspect(CLI::App& app, Invocation& invocation) {
    CLI::App& command = *app.add_subcommand("inspect", "Tell which GPUs and drivers a built file or package runs on");
    const std::shared_ptr<inspect::Request> request = std::make_shared<inspect::Request>();
    command.add_option("PATH", request->paths, "Programs, libraries, GPU code, wheels, conda packages or folders")
        ->type_name("")
        ->required();
    add_repeated(command, "--gpu", "GPU", request->gpus, "A GPU that it must run on: sm_90, 9.0, gfx942 or H100");
    add_word(command, "--driver", "VERSION", request->driver, "The NVIDIA driver: 580.65, or its CUDA version, 13.0");
    command.add_flag("--probe", request->tries_on_device, "Also load the GPU code on this machine's GPUs")
        ->excludes("--gpu", "--driver");
    add_output_options(command, request->format, request->outputs,
                       std::array<std::string_view, 4>{"text", "json", "markdown", "html"});
    command.add_flag("-v,--verbose", request->lists_all, "List every container and kernel that is left behind");
    command.callback(
        [request, &invocation] { invocation.exit_status = exit_status_of(inspect::run_inspect(*request, std::cout)); });
}

} // namespace gpucompat::cli
