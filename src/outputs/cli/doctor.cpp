#include "tools/doctor/doctor.h"
#include "outputs/cli/commands.h"
#include "tools/advise/advice.h"

#include <iostream>

namespace gpucompat::cli {

void add_doctor_command(CLI::App& app, Invocation& invocation) {
    struct Arguments {
        ScanOptions options;
        std::string build_directory;
        std::string format = "text";
    };
    const std::shared_ptr<Arguments> given = std::make_shared<Arguments>();
    CLI::App* const doctor =
        app.add_subcommand("doctor", "Check the installation, and a project's build files against it");
    add_words(*doctor, "PATH", "TEXT", given->options.paths, "The project's folder");
    add_word(*doctor, "-p", "DIR", given->build_directory, "The folder of compile_commands.json");
    add_repeated(*doctor, "--sdk", "DIR", given->options.sdks, "The toolkit to check");
    doctor->add_option("--format", given->format, "The output's format")->check(CLI::IsMember({"text", "json"}));
    doctor->callback([given, &invocation] {
        ScanOptions options = given->options;
        options.flags = invocation.compiler_flags;
        if (!given->build_directory.empty()) {
            options.build_directory = given->build_directory;
        }
        bool is_announced = false;
        options.on_progress = [&is_announced](std::size_t /*done*/, std::size_t /*total*/) {
            if (!std::exchange(is_announced, true)) {
                std::cerr << "Scanning the sources against the minimum release that the project declares.\n";
            }
        };
        std::vector<Check> checks = examine(options);
        std::ranges::move(advise::check_torch_on_gpus(), std::back_inserter(checks));
        std::cout << (given->format == "json" ? checks_as_json(checks) : checks_as_text(checks));
        invocation.exit_status = std::ranges::count(checks, Health::error, &Check::health) > 0 ? exit_broken : exit_ok;
    });
}

} // namespace gpucompat::cli
