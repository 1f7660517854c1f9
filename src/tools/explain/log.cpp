#include "tools/explain/log.h"

#include "base/syntax/text.h"
#include "knowledge/rules/components.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <span>

namespace gpucompat {
namespace {

constexpr std::size_t chunk_bytes = 65536;

std::optional<Cause> explain_message(const Inquiry& inquiry, const LogMessage& message) {
    switch (message.kind) {
    case MessageKind::missing_name:
    case MessageKind::missing_member:
    case MessageKind::redefinition:
    case MessageKind::deprecated:
        return explain_name(inquiry, message);
    case MessageKind::too_few_arguments:
    case MessageKind::too_many_arguments:
    case MessageKind::mismatch:
        return explain_call(inquiry, message);
    case MessageKind::host_only:
    case MessageKind::device_only:
        return explain_side(inquiry, message);
    case MessageKind::architecture:
    case MessageKind::standard:
        return explain_flag(inquiry, message);
    case MessageKind::missing_header:
        return explain_header(inquiry, message);
    case MessageKind::missing_symbol:
        return explain_symbol(inquiry, message);
    case MessageKind::fault:
        return explain_fault(inquiry, message);
    default:
        return std::nullopt;
    }
}

/// The last resort: whose header the error is in.
std::optional<Cause> explain_place(const Inquiry& inquiry, LogMessage message) {
    const std::vector<KnownFault>& faults = inquiry.knowledge.log_rules.faults;
    const std::string file = message.place ? replaced(message.place->file, "\\", "/") : "";
    const auto fault =
        std::ranges::find_if(faults, [&](const KnownFault& each) { return matches_any(file, each.places); });
    message.fault = static_cast<std::size_t>(fault - faults.begin());
    return fault != faults.end() ? explain_fault(inquiry, message) : std::nullopt;
}

void add_new(std::vector<std::string>& to, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
        add_once(to, line);
    }
}

void add_cause(std::vector<Cause>& causes, Cause cause, const LogMessage& message) {
    std::erase(cause.symbols, "");
    auto same = std::ranges::find(causes, cause.id, &Cause::id);
    if (same == causes.end()) {
        same = causes.insert(same, std::move(cause));
    } else if (same->symbols == cause.symbols && cause.certainty < same->certainty) {
        cause.messages = std::move(same->messages);
        *same = std::move(cause);
    } else if (same->symbols != cause.symbols) {
        add_new(same->symbols, cause.symbols);
        add_new(same->details, cause.id.starts_with("traced") ? std::vector<std::string>() : cause.details);
    }
    same->messages.push_back(message);
}

/// Whether a cause already stands for the message's line: a compiler often gives one mistake several errors.
bool is_echo(const std::vector<Cause>& causes, const LogMessage& message) {
    return message.place && std::ranges::any_of(causes, [&](const Cause& cause) {
               return std::ranges::any_of(cause.messages, [&](const LogMessage& other) {
                   return other.place && other.place->file == message.place->file &&
                          other.place->line == message.place->line;
               });
           });
}

} // namespace

LogExplanation explain_log(const Knowledge& knowledge, std::istream& input, const std::filesystem::path& root,
                           const Scanner& scanner) {
    LogReader reader(knowledge.log_rules, [&](std::string_view name) { return knowledge.may_know(name); });
    for (std::string chunk(chunk_bytes, '\0'); input.read(chunk.data(), std::ssize(chunk)) || input.gcount() > 0;) {
        reader.read(std::string_view(chunk).substr(0, static_cast<std::size_t>(input.gcount())));
    }
    if (input.bad()) {
        throw Error(
            fmt::format("cannot read the log: {}; name a text file, or - for standard input", std::strerror(errno)));
    }
    LogExplanation explanation{.log = std::move(reader).finish()};
    const Inquiry inquiry{knowledge, explanation.log, root, scanner};
    std::vector<const LogMessage*> rest;
    for (const LogMessage& message : explanation.log.messages) {
        if (std::optional<Cause> cause = explain_message(inquiry, message)) {
            add_cause(explanation.causes, std::move(*cause), message);
        } else {
            rest.push_back(&message);
        }
    }
    std::erase_if(rest, [&](const LogMessage* message) { return is_echo(explanation.causes, *message); });
    for (const LogMessage* const message : rest) {
        std::optional<Cause> cause = explain_by_scan(inquiry, *message);
        cause = cause || !explanation.causes.empty() ? cause : explain_place(inquiry, *message);
        if (cause) {
            add_cause(explanation.causes, std::move(*cause), *message);
        } else {
            explanation.unexplained.push_back(*message);
        }
    }
    if (explanation.causes.empty() && explanation.unexplained.empty() && explanation.log.first_failure) {
        explanation.unexplained.push_back(*explanation.log.first_failure);
    }
    // These look at the machine, and run on Linux alone.
    for (Cause& cause : explanation.log.is_from_windows ? std::span(explanation.causes) : std::span<Cause>()) {
        std::erase_if(cause.steps, [](const std::string& step) {
            return step.starts_with("`gpucompat doctor`") || step.starts_with("`gpucompat advise`");
        });
    }
    std::ranges::stable_sort(explanation.causes, {},
                             [](const Cause& cause) { return cause.messages.front().log_line; });
    return explanation;
}

LogExplanation explain_log_file(const Knowledge& knowledge, const std::filesystem::path& path, const Scanner& scanner) {
    std::ifstream file;
    if (path != "-") {
        file.open(path, std::ios::binary);
        if (!file) {
            throw Error(fmt::format("cannot open the log {}: {}; name a text file, or - for standard input",
                                    path.string(), std::strerror(errno)));
        }
    }
    return explain_log(knowledge, path == "-" ? std::cin : file, std::filesystem::current_path(), scanner);
}

} // namespace gpucompat
