#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "tools/explain/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

constexpr std::size_t most_messages = 3;
constexpr std::size_t most_symbols = 6;
constexpr std::size_t most_details = 12;

void add_line(std::string& text, std::string_view label, std::string_view line) {
    text += fmt::format("   {:<10} {}\n", label, printable(line));
}

void add_messages(std::string& text, const std::vector<LogMessage>& messages) {
    for (const LogMessage& message : std::views::take(messages, most_messages)) {
        add_line(text, fmt::format("line {}:", message.log_line), message.text);
    }
    if (messages.size() > most_messages) {
        add_line(text, "", "and more");
    }
}

std::string headline_of(const Cause& cause) {
    std::string symbols = fmt::format("{}", fmt::join(std::views::take(cause.symbols, most_symbols), ", "));
    if (cause.symbols.size() > most_symbols) {
        symbols += fmt::format(" and {} more", cause.symbols.size() - most_symbols);
    }
    return (cause.certainty == Certainty::likely ? "Likely: " : "") + (symbols.empty() ? "" : symbols + ": ") +
           cause.summary;
}

/// For each family, the releases that are in the set of every cause that has one.
std::map<Family, ReleaseSet> common_to(const std::vector<Cause>& causes, std::optional<ReleaseSet> Cause::* member) {
    std::map<Family, ReleaseSet> common;
    for (const Cause& cause : causes) {
        if (const std::optional<ReleaseSet>& releases = cause.*member; releases && !releases->empty()) {
            ReleaseSet& shared = common.try_emplace(releases->begin()->family, *releases).first->second;
            std::erase_if(shared, [&](Release release) { return !releases->contains(release); });
        }
    }
    return common;
}

std::string describe_toolkit(const Knowledge& knowledge, const LogExplanation& explanation) {
    std::string text;
    std::map<Family, ReleaseSet> implied = common_to(explanation.causes, &Cause::fails_on);
    for (const auto& [release, clue] : explanation.log.versions) {
        text += fmt::format("The log shows {} (\"{}\").\n", title_of(release), printable(clue.text));
        implied.erase(release.family);
    }
    for (const auto& [family, releases] : implied) {
        if (!releases.empty()) {
            text += fmt::format("The log does not state the release. Its errors point to {}.\n",
                                knowledge.describe(releases));
        }
    }
    return text.empty() && !explanation.causes.empty() ? "The log does not show the toolkit's release.\n" : text;
}

} // namespace

std::string format_explanation(const Knowledge& knowledge, const LogExplanation& explanation) {
    std::string text = describe_toolkit(knowledge, explanation);
    std::size_t number = 0;
    for (const Cause& cause : explanation.causes) {
        text += fmt::format("\n{}. {}\n", ++number, printable(headline_of(cause)));
        add_messages(text, cause.messages);
        for (const std::string& detail : std::views::take(cause.details, most_details)) {
            add_line(text, &detail == &cause.details.front() ? "why:" : "", detail);
        }
        if (cause.builds_on) {
            add_line(text, "works on:", knowledge.describe(*cause.builds_on));
        }
        for (const std::string& step : cause.steps) {
            add_line(text, &step == &cause.steps.front() ? "next:" : "", step);
        }
    }
    const std::ptrdiff_t dated =
        std::ranges::count_if(explanation.causes, [](const Cause& cause) { return cause.builds_on.has_value(); });
    for (const auto& [family, releases] :
         dated > 1 ? common_to(explanation.causes, &Cause::builds_on) : std::map<Family, ReleaseSet>()) {
        text += releases.empty()
                    ? fmt::format("\nNo one release of {} is free of all these errors, so the code has to change.\n",
                                  title_of(family))
                    : fmt::format("\nNone of the errors that depend on the release occurs on {}.\n",
                                  knowledge.describe(releases));
    }
    if (explanation.causes.empty()) {
        text += fmt::format("No cause that concerns a GPU toolkit was found in {}.\n",
                            counted(explanation.log.lines, "line"));
    }
    if (!explanation.unexplained.empty()) {
        text += explanation.causes.empty() ? "\nNot explained:\n"
                                           : "\nNot explained, though they may follow from the above:\n";
        add_messages(text, explanation.unexplained);
    }
    if (explanation.log.failed_step) {
        text += "\nThe build stopped at:\n";
        add_messages(text, {*explanation.log.failed_step});
    }
    if (dated > 0) {
        text += "\nIn the project's folder, `gpucompat advise` names the release to install, and `gpucompat fix` "
                "patches.\n";
    }
    if (explanation.log.left_out > 0) {
        text += fmt::format("\n{} further messages were not looked into: the log has too many distinct ones.\n",
                            explanation.log.left_out);
    }
    return text;
}

} // namespace gpucompat
