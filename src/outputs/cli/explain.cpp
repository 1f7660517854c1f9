#include "outputs/cli/commands.h"
#include "tools/advise/advice.h"
#include "tools/explain/log.h"
#include "tools/explain/topic.h"

#include <iostream>

namespace gpucompat::cli {

void add_explain(CLI::App& app, Invocation& invocation) {
    struct Arguments {
        std::string topic;
        std::string log;
        std::vector<std::filesystem::path> rules;
    };
    CLI::App& command = *app.add_subcommand("explain", "Explain a symbol, a rule, or a failed build's log");
    const std::shared_ptr<Arguments> arguments = std::make_shared<Arguments>();
    CLI::Option* const topic =
        add_word(command, "SYMBOL|RULE", "", arguments->topic, "Such as cuCtxCreate, cuda@12.4, torch@2.6 or H100");
    CLI::Option* const log =
        add_word(command, "--log", "FILE", arguments->log, "A log, or - for standard input")->excludes(topic);
    add_repeated(command, "--rules", "DIR", arguments->rules, "A folder of your own rules");
    command.callback([arguments, topic, log, &invocation] {
        if (topic->empty() && log->empty()) {
            throw Error("explain needs a symbol or a rule, as in `gpucompat explain cuCtxCreate`, or --log FILE");
        }
        const Knowledge knowledge(arguments->rules);
        if (log->empty()) {
            const std::optional<std::string> pairings =
                advise::describe_pairings(arguments->topic, knowledge.rules.catalog);
            std::cout << (pairings ? *pairings : explain_topic(knowledge, arguments->topic));
            return;
        }
        const LogExplanation explanation = explain_log_file(knowledge, arguments->log, scan);
        std::cout << format_explanation(knowledge, explanation);
        invocation.exit_status = explanation.causes.empty() ? exit_ok : exit_broken;
    });
}

} // namespace gpucompat::cli
