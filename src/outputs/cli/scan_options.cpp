#include "outputs/cli/scan_options.h"

namespace gpucompat::cli {
namespace {

/// An option that may be repeated, and that takes one word each time so that paths can follow it.
template <typename Add>
void add_repeated(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                  Add add) {
    command
        .add_option_function<std::vector<std::string>>(
            name, [add](const std::vector<std::string>& words) { std::ranges::for_each(words, add); }, help)
        ->type_name(type)
        ->allow_extra_args(false);
}

} // namespace

void add_toolkit_options(CLI::App& command, ScanRequest& arguments) {
    ScanOptions& options = arguments.options;
    add_word(command, "-p", "DIR", options.build_directory, "The folder of compile_commands.json");
    add_repeated(command, "--sdk", "DIR", "A toolkit to use, in place of those that are found",
                 [&options](const std::string& word) { options.sdks.emplace_back(word); });
    add_repeated(command, "--rules", "DIR", "A folder with more rules",
                 [&options](const std::string& word) { options.rule_directories.emplace_back(word); });
    command.add_option("-j,--jobs", options.jobs, "How many files to parse at once; one a processor by default")
        ->type_name("N")
        ->check(CLI::Range(0, 4096).description(""));
    add_switch(command, "--no-cache", options.caching, Caching::off, "Neither read nor write the cache");
}

void add_scan_options(CLI::App& command, ScanRequest& arguments) {
    ScanOptions& options = arguments.options;
    command
        .add_option_function<std::vector<std::string>>(
            "PATH",
            [&options](const std::vector<std::string>& words) { options.paths.assign(words.begin(), words.end()); },
            "Files and folders; the current folder by default")
        ->type_name("");
    add_repeated(
        command, "--target", "LIST", "Releases, such as cuda@12.4, cuda@11.8..13.2, cuda@12.. or rocm@all",
        [&options](const std::string& word) { options.targets += (options.targets.empty() ? "" : ",") + word; });
    add_repeated(command, "--exclude", "PATTERN", "Paths to leave out, as in .gitignore",
                 [&options](const std::string& word) { options.exclude.push_back(word); });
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
    command.add_option("--output", outputs, "Also write the report to a file")
        ->type_name("FORMAT=FILE")
        ->allow_extra_args(false);
}

int exit_status_of(Verdict verdict) {
    return verdict == Verdict::passed ? exit_ok : verdict == Verdict::failed ? exit_broken : exit_incomplete;
}

} // namespace gpucompat::cli
