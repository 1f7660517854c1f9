#include "base/syntax/text.h"
#include "tools/probe/run.h"

#include <CLI/CLI.hpp>

#include <csignal>
#include <iostream>

namespace gpucompat::probe {
namespace {

constexpr int usage_error = 2;

struct Arguments {
    Request request;
    std::string format = "text";
    std::string platform;
    std::string sdk;
    std::string project;
    Words architectures;
    std::string scan_report;
    int device = 0;
    double timeout = Request().limit.count();
};

void declare(CLI::App& app, Arguments& arguments) {
    app.add_option("--format", arguments.format, "Output format")->check(CLI::IsMember({"text", "json"}));
    app.add_flag("--list")->description("Name the probes, and run none");
    app.add_flag("--quick")->description("Only the versions and one launch");
    app.add_option("--only", arguments.request.only, "Run only these probes")->delimiter(',')->type_name("LIST");
    app.add_option("--require", arguments.request.required, "Exit with 1 unless these probes pass on every device")
        ->delimiter(',')
        ->type_name("LIST");
    app.add_option("-p", arguments.project, "Try the compiler and architectures in this folder's compile_commands.json")
        ->type_name("DIR");
    app.add_option("--arch", arguments.architectures, "Try these architectures: sm_80, 80-real, 8.0+PTX, gfx90a, ...")
        ->type_name("LIST");
    app.add_option("--scan-report", arguments.scan_report,
                   "Check the driver entry points in this output of `gpucompat scan --format json`")
        ->type_name("FILE");
    app.add_option("--load", arguments.request.code_files, "Load these fatbins, cubins or AMD code objects")
        ->check(CLI::ExistingFile.description(""))
        ->type_name("FILE");
    app.add_option("--sdk", arguments.sdk, "Use the toolkit in this folder")->type_name("DIR");
    app.add_flag("--no-rtc")->description("Compile with nvcc or hipcc, even where NVRTC or hiprtc is installed");
    app.add_option("--platform", arguments.platform, "Probe one vendor's devices")
        ->check(CLI::IsMember({"cuda", "rocm"}));
    app.add_option("--device", arguments.device, "Probe one device")->type_name("INDEX");
    app.add_option("--timeout", arguments.timeout, "Seconds for each probe")
        ->check(CLI::Range(0.01, 86400.0))
        ->capture_default_str();
    app.footer("Exit status: 0 nothing failed; 1 a probe failed or a requirement is unmet; 2 bad usage;\n"
               "3 no device, or a question went unanswered.");
}

Request request_of(const CLI::App& app, const Arguments& arguments) {
    Request request = arguments.request;
    request.sdk = arguments.sdk;
    request.limit = Seconds(arguments.timeout);
    request.is_quick = app.count("--quick") != 0;
    request.uses_rtc = app.count("--no-rtc") == 0;
    if (app.count("--platform") != 0) {
        request.platform = arguments.platform == "cuda" ? Platform::cuda : Platform::rocm;
    }
    if (app.count("--device") != 0) {
        request.device = arguments.device;
    }
    if (app.count("-p") != 0) {
        request.builds = read_builds(arguments.project);
    }
    if (app.count("--arch") != 0) {
        request.builds = with_architectures(request.builds, builds_for(join(arguments.architectures, ",")));
    }
    if (app.count("--scan-report") != 0) {
        request.driver_symbols = read_driver_symbols(arguments.scan_report);
    }
    return request;
}

int run(int argc, char** argv) {
    CLI::App app("Runs kernels to prove what this driver and GPU can do.", "gpucompat probe");
    Arguments arguments;
    declare(app, arguments);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : usage_error;
    }
    const bool json = arguments.format == "json";
    int status = 0;
    if (app.count("--list") != 0) {
        (json ? write_catalog_json : write_catalog_text)(std::cout);
    } else {
        const Report report = run_probes(request_of(app, arguments));
        (json ? write_json : write_text)(std::cout, report);
        status = exit_status(report);
    }
    if (!std::cout.flush()) {
        throw std::runtime_error("cannot write the report to standard output");
    }
    return status;
}

} // namespace
} // namespace gpucompat::probe

int main(int argc, char** argv) {
    // A parent that ignores SIGCHLD passes that on, and the workers' exit statuses would be lost.
    std::signal(SIGCHLD, SIG_DFL);
    try {
        return gpucompat::probe::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "gpucompat probe: error: " << error.what() << '\n';
        return gpucompat::probe::usage_error;
    }
}
