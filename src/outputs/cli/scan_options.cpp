#include "outputs/cli/scan_options.h"

namespace gpucompat::cli {

void add_toolkit_options(CLI::App& command, ScanRequest& arguments) {
    ScanOptions& options = arguments.options;
    add_word(command, "-p", "DIR", options.build_directory, "The folder of compile_commands.json");
    add_repeated(command, "--sdk", "DIR", options.sdks, "A toolkit to use, in place of those that are found");
    add_repeated(command, "--rules", "DIR", options.rule_directories, "A folder with more rules");
    command.add_option("-j,--jobs", options.jobs, "How many files to parse at once; one a processor by default")
        ->type_name("N")
        ->check(CLI::Range(0, 4096).description(""));
    add_switch(command, "--no-cache", options.caching, Caching::off, "Neither read nor write the cache");
}

void add_scan_options(CLI::App& command, ScanRequest& arguments) {
    ScanOptions& options = arguments.options;
    add_words(command, "PATH", "", options.paths, "Files and folders; the current folder by default");
    const auto add_targets = [&options](const std::vector<std::string>& words) {
        for (const std::string& word : words) {
            options.targets += (options.targets.empty() ? "" : ",") + word;
        }
    };
    const char* const targets_help = "Releases, such as cuda@12.4, cuda@11.8..13.2, cuda@12.. or rocm@all";
    command.add_option_function<std::vector<std::string>>("--target", add_targets, targets_help)
        ->type_name("LIST")
        ->allow_extra_args(false);
    add_repeated(command, "--exclude", "PATTERN", options.exclude, "Paths to leave out, as in .gitignore");
    CLI::Option* const since = command.add_option("--changed-since", arguments.changed_since,
                                                  "Check only what the changes since this git revision can affect");
    command
        .add_flag("--affected", arguments.paths_are_changes,
                  "Take each PATH as a changed file, and check what those can affect")
        ->excludes(since->type_name("REF"));
    add_switch(command, "--fetch", options.fetching, Fetching::on,
               "Download the headers that prediction cannot stand in for, such as Thrust's");
    CLI::Option* const build =
        add_word(command, "--build", "COMMAND", options.build_command,
                 "Run the project's own build in a sandbox, against a stand-in for each release; auto finds it")
            ->check([](const std::string& word) { return word.empty() ? "the command is empty" : ""; });
    command
        .add_option_function<unsigned>(
            "--build-timeout",
            [&options](unsigned seconds) { options.build_time_limit = std::chrono::seconds(seconds); },
            "How long each run of that build may take; 900 by default")
        ->type_name("SECONDS")
        ->check(CLI::Range(1, 1000000).description(""))
        ->needs(build);
    CLI::Option* const network = add_switch(command, "--build-network", options.build_confinement,
                                            Confinement::sandbox_with_network, "Let that build use the network");
    add_switch(command, "--build-unconfined", options.build_confinement, Confinement::none,
               "Run that build in no sandbox, with all your rights")
        ->needs(build)
        ->excludes(network->needs(build));
    add_toolkit_options(command, arguments);
    build->excludes("-p");
    command.footer("Words after -- are compiler flags for every file.");
}

ScanOptions scan_options_from(ScanRequest arguments, const Invocation& invocation) {
    arguments.options.flags = invocation.compiler_flags;
    return resolve(std::move(arguments));
}

void add_output_options(CLI::App& command, std::string& format, std::vector<std::string>& outputs,
                        std::span<const std::string_view> formats) {
    add_word(command, "--format", "FORMAT", format, "The format of standard output")
        ->check(CLI::IsMember(std::vector<std::string>(formats.begin(), formats.end())));
    add_repeated(command, "--output", "FORMAT=FILE", outputs, "Also write the report to a file");
}

int exit_status_of(Verdict verdict) {
    return verdict == Verdict::passed ? exit_ok : verdict == Verdict::failed ? exit_broken : exit_incomplete;
}

} // namespace gpucompat::cli
