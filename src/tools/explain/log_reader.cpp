#include "tools/explain/log_reader.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gpucompat {
namespace {

constexpr std::size_t longest_line = 65536;
/// A longer line is read in parts that share this much, so that no message is cut in two.
constexpr std::size_t line_overlap = 2048;
constexpr std::size_t longest_text = 400;
constexpr std::size_t longest_context = 3000;
constexpr std::size_t most_context_lines = 12;
constexpr std::size_t most_commands = 32;
constexpr std::size_t most_defines = 100;
constexpr std::size_t most_versions = 16;
/// One message in a million places must not crowd out the next.
constexpr std::size_t most_places_of_one_message = 20;

/// "f" for "CUresult f(int)" and for "f".
std::string function_in(std::string_view signature) {
    const std::vector<std::string_view> names = identifiers_in(signature.substr(0, signature.find('(')));
    return names.empty() ? "" : std::string(names.back());
}

LogMessage message_of(const PatternMatch& match, const PatternMeaning& meaning) {
    LogMessage message{.kind = meaning.kind,
                       .fault = meaning.fault,
                       .name = match.hole("name") + match.hole("header") + match.hole("value"),
                       .record = match.hole("record"),
                       .signature = match.hole("signature"),
                       .from = match.hole("from"),
                       .to = match.hole("to"),
                       .expected = number_in(match.hole("expected")),
                       .passed = number_in(match.hole("passed")),
                       .position = number_in(match.hole("position"))};
    if (message.name.starts_with("::")) {
        message.name.erase(0, 2);
    }
    if (message.name.empty()) {
        message.name = function_in(message.signature + match.hole("call"));
    }
    return message;
}

/// A call's error often leaves the types or the counts to a note.
void add_detail(LogMessage& message, const LogMessage& note) {
    if (message.kind == MessageKind::mismatch && message.to.empty() && !message.passed) {
        message.from = note.from;
        message.to = note.to;
        message.expected = note.expected;
        message.passed = note.passed;
    }
}

/// No command names a header, so the latest is the best guess for one.
std::string command_for(const std::string& file, const std::deque<std::string>& commands) {
    const std::string_view name = std::string_view(file).substr(file.find_last_of("/\\") + 1);
    const auto found = std::ranges::find_if(commands, [&](const std::string& line) { return contains(line, name); });
    return found != commands.end() ? *found : commands.empty() ? "" : commands.front();
}

std::vector<std::string> defines_in(std::string_view command) {
    std::vector<std::string> defines;
    for (const std::string_view word : split(command, ' ')) {
        const bool is_plain =
            std::ranges::all_of(word.substr(1), [](char c) { return is_name_character(c) || c == '='; });
        if (word.starts_with("-D") && word.size() > 2 && word.size() < 80 && is_plain &&
            defines.size() < most_defines) {
            defines.emplace_back(word);
        }
    }
    return defines;
}

} // namespace

void LogReader::read(std::string_view bytes) {
    for (const char c : bytes) {
        if (c == '\n') {
            end_line();
        } else if (c != '\0') { // PowerShell saves a log as UTF-16, in which every other byte of a message is 0.
            line_ += c;
            if (line_.size() == longest_line) {
                read_line(line_);
                line_.erase(0, longest_line - line_overlap);
            }
        }
    }
}

void LogReader::end_line() {
    read_line(line_);
    line_.clear();
    ++contents_.lines;
}

LogContents LogReader::finish() && {
    if (!line_.empty()) {
        end_line();
    }
    close_messages();
    return std::move(contents_);
}

void LogReader::read_line(std::string_view raw) {
    const std::string cleaned = clean_log_line(raw);
    const std::string_view line = cleaned;
    if (line.empty()) {
        return;
    }
    if (++context_lines_ > most_context_lines) {
        close_messages();
    }
    const auto has_any = [line](const std::vector<std::string>& words) {
        return std::ranges::any_of(words, [line](const std::string& word) { return contains(line, word); });
    };
    for (const auto& [first, words] : {std::pair(&contents_.first_failure, &rules_.failures),
                                       std::pair(&contents_.failed_step, &rules_.failed_steps)}) {
        if (!*first && has_any(*words)) {
            *first = {.text = std::string(line.substr(0, longest_text)), .log_line = contents_.lines + 1};
        }
    }
    contents_.is_from_windows = contents_.is_from_windows || has_any(rules_.windows_signs);
    const std::vector<MessageStart> starts = find_message_starts(line);
    const std::string_view head = line.substr(0, starts.empty() ? line.size() : starts.front().begin);
    if (contains(head, " -c ")) {
        close_messages();
        commands_.emplace_front(head);
        commands_.resize(std::min(commands_.size(), most_commands));
    }
    read_passage({.text = head, .is_source = starts.empty() && is_quoted_source(line)});
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const std::size_t end = i + 1 < starts.size() ? std::max(starts[i + 1].begin, starts[i].end) : line.size();
        read_passage({.text = line.substr(starts[i].begin, end - starts[i].begin), .start = &starts[i]});
    }
}

void LogReader::read_passage(const Passage& passage) {
    const bool is_note = passage.start != nullptr && passage.start->severity == Severity::note;
    const bool is_error = passage.start != nullptr && passage.start->severity == Severity::error;
    const bool is_warning = passage.start != nullptr && !is_note && !is_error;
    std::vector<LogMessage> found;
    std::vector<const PatternMatch*> taken;
    const std::vector<PatternMatch> matches = rules_.patterns.find(passage.text);
    for (const PatternMatch& match : matches) {
        const PatternMeaning& meaning = rules_.meanings[match.pattern];
        if (meaning.kind > MessageKind::fault) {
            note_clue(match, passage.text);
            continue;
        }
        if (is_note && meaning.kind == MessageKind::mismatch && !open_.empty()) {
            add_detail(open_.back(), message_of(match, meaning));
        }
        const bool is_code =
            passage.is_source || (meaning.is_bare_name && (passage.start != nullptr || passage.text.ends_with(';')));
        const bool is_harmless =
            meaning.kind == MessageKind::deprecated && (is_warning || !contains(passage.text, "error"));
        const bool overlaps = std::ranges::any_of(
            taken, [&](const PatternMatch* other) { return other->begin < match.end && match.begin < other->end; });
        const bool is_whole =
            std::ranges::all_of(meaning.also, [&](const std::string& part) { return contains(passage.text, part); });
        if (is_note || is_code || is_harmless || overlaps || !is_whole) {
            continue;
        }
        taken.push_back(&match);
        found.push_back(message_of(match, meaning));
        const std::size_t begin = match.end > longest_text ? match.begin : 0;
        found.back().text = passage.text.substr(begin, longest_text);
    }
    if (found.empty() && is_error) {
        found.push_back({.text = std::string(passage.text.substr(0, longest_text))});
    }
    if (!found.empty() || is_warning) {
        close_messages();
        context_lines_ = 0;
        open_ = std::move(found);
        for (LogMessage& message : open_) {
            message.log_line = contents_.lines + 1;
            message.place = passage.start == nullptr ? std::nullopt : std::optional(passage.start->place);
        }
    }
    for (LogMessage& message : open_) {
        if (message.context.size() < longest_context && !passage.text.empty()) {
            message.context.append(passage.text.substr(0, longest_context - message.context.size())).append("\n");
        }
        // An error in a toolkit's #define is the fault of the line that uses the macro.
        if (is_note && contains(passage.text, "in expansion of macro") &&
            contains(message.context, "#define " + function_in(passage.text))) {
            message.place = passage.start->place;
        }
    }
}

void LogReader::note_clue(const PatternMatch& match, std::string_view text) {
    const PatternMeaning& meaning = rules_.meanings[match.pattern];
    std::optional<Release> release = parse_version(meaning.family, match.hole("version"));
    if (release && meaning.kind == MessageKind::stated_version) {
        release = release_with_runtime(*release).value_or(*release);
    }
    if (meaning.kind == MessageKind::platform || release) {
        contents_.platforms.insert(platform_of(meaning.family));
    }
    if (!release || (contents_.versions.size() >= most_versions && !contents_.versions.contains(*release))) {
        return;
    }
    VersionClue& clue = contents_.versions[*release];
    if (clue.text.empty() || meaning.kind < clue.kind) {
        clue = {meaning.kind, std::string(text.substr(match.begin, match.end - match.begin))};
    }
}

bool LogReader::concerns_sdk(const LogMessage& message) const {
    switch (message.kind) {
    case MessageKind::fault:
    case MessageKind::architecture:
    case MessageKind::standard:
    case MessageKind::host_only:
    case MessageKind::device_only:
        return true;
    case MessageKind::other:
        return false;
    case MessageKind::too_few_arguments:
    case MessageKind::too_many_arguments:
    case MessageKind::mismatch:
        return std::ranges::any_of(identifiers_in(message.context), is_sdk_name_);
    default:
        return is_sdk_name_(message.name) || is_sdk_name_(message.record + "::" + message.name) ||
               std::ranges::any_of(identifiers_in(message.record), is_sdk_name_);
    }
}

void LogReader::close_messages() {
    for (LogMessage& message : std::exchange(open_, {})) {
        const bool is_anonymous = message.name.empty() && message.kind != MessageKind::fault;
        const std::string place = message.place ? fmt::format("{}:{}", message.place->file, message.place->line) : "";
        const std::string what =
            fmt::format("{} {} {} {} {}", static_cast<int>(message.kind), message.fault, message.name, message.record,
                        is_anonymous ? message.text : message.signature);
        const auto places = places_seen_.find(what);
        if (seen_.contains(what + place) ||
            (places != places_seen_.end() && places->second == most_places_of_one_message)) {
            continue;
        }
        const bool is_sdk = concerns_sdk(message);
        std::size_t& kept = is_sdk ? sdk_messages_ : other_messages_;
        // Each fault is kept once however full the rest is: there are few, and they need no context.
        const bool is_new_fault =
            message.kind == MessageKind::fault && message.name.empty() && places == places_seen_.end();
        if (kept >= (is_sdk ? max_sdk_messages : max_other_messages) && !is_new_fault) {
            ++contents_.left_out;
            continue;
        }
        ++kept;
        ++places_seen_[what];
        seen_.insert(what + place);
        if (message.place) {
            message.command = command_for(message.place->file, commands_);
            message.defines = defines_in(message.command);
        }
        contents_.messages.push_back(std::move(message));
    }
}

} // namespace gpucompat
