#include "base/io/build_info.h"
#include "base/model/printable.h"
#include "outputs/cli/commands.h"

#include <algorithm>
#include <csignal>
#include <iostream>

int main(int argc, char** argv) {
    using namespace gpucompat::cli;
    std::signal(SIGXFSZ, SIG_IGN); // Past `ulimit -f`, a write then fails as on a full disk.
    Invocation invocation;
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    invocation.compiler_flags.assign(std::min(dashes + 1, argv + argc), argv + argc);

    CLI::App app("Finds and fixes what breaks between CUDA or ROCm releases.", "gpucompat");
    try {
        app.set_version_flag("--version", "gpucompat " + std::string(gpucompat::program_version()));
        app.require_subcommand(1);
        for (void (*const add)(CLI::App&, Invocation&) :
             {add_scan, add_init, add_merge, add_survey, add_rules, add_fix, add_doctor_command, add_advise,
              add_inspect, add_explain, add_sdk_command, add_generate, add_probe}) {
            add(app, invocation);
        }

        app.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::ParseError& error) {
        invocation.exit_status = app.exit(error) == 0 ? exit_ok : exit_failed;
    } catch (const std::bad_alloc&) {
        std::cerr << "gpucompat: out of memory\n";
        return exit_failed;
    } catch (const std::exception& error) {
        std::cerr << "gpucompat: " << gpucompat::printable_lines(error.what()) << '\n';
        return exit_failed;
    }
    if (!std::cout.flush()) {
        std::cerr << "gpucompat: cannot write to standard output\n";
        return exit_failed;
    }
    return invocation.exit_status;
}
