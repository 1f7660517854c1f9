#include "outputs/cli/commands.h"
#include "outputs/listing/rule_listing.h"
#include "tools/extract/extract.h"

#include <iostream>

namespace gpucompat::cli {

void add_rules(CLI::App& app, Invocation& /*invocation*/) {
    struct Arguments {
        std::vector<std::filesystem::path> paths;
        std::string format = "text";
        std::string from;
        std::string to;
        std::string output = "rules/history";

        ListingFormat listing_format() const { return format == "json" ? ListingFormat::json : ListingFormat::text; }
    };
    CLI::App& command = *app.add_subcommand("rules", "Look into the database of API changes");
    command.require_subcommand(1);
    const std::shared_ptr<Arguments> arguments = std::make_shared<Arguments>();

    CLI::App& list = *command.add_subcommand("list", "List the rules, and which breaking changes have a fix");
    add_words(list, "--rules", "DIR", arguments->paths, "A folder of your own rules");
    list.callback([arguments] { list_rules(Rules(arguments->paths), arguments->listing_format(), std::cout); });

    CLI::App& check = *command.add_subcommand("check", "Validate rule files; with none, the built-in ones");
    add_words(check, "FILE", "", arguments->paths, "Rule files, or folders of them");
    check.callback([arguments] { check_rules(arguments->paths, std::cout); });

    CLI::App& diff = *command.add_subcommand("diff", "Show what differs between two releases");
    diff.add_option("FROM", arguments->from, "A release, such as cuda@12.4")->type_name("")->required();
    diff.add_option("TO", arguments->to, "Another of the same family")->type_name("")->required();
    diff.callback([arguments] {
        diff_releases(Rules(), arguments->from, arguments->to, arguments->listing_format(), std::cout);
    });

    for (CLI::App* const listing : {&list, &diff}) {
        listing->add_option("--format", arguments->format, "The format of the output")
            ->check(CLI::IsMember({"text", "json"}));
    }

    CLI::App& extract = *command.add_subcommand("extract", "Generate the history from real headers");
    add_words(extract, "--sdk", "DIR", arguments->paths,
              "A toolkit, or a folder of them; by default the installed header sets");
    extract.add_option("--output", arguments->output, "The folder to write")->type_name("DIR")->capture_default_str();
    extract.callback([arguments] {
        const auto announce = [](Release release) { std::cerr << "Reading " << title_of(release) << '\n'; };
        write_history(extract_history(toolkits_to_extract(arguments->paths), announce), arguments->output);
    });
}

} // namespace gpucompat::cli
