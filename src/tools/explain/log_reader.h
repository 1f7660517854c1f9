#pragma once

#include "gpucompat/report.h"
#include "tools/explain/log_rules.h"
#include "tools/explain/log_text.h"

#include <deque>
#include <functional>

namespace gpucompat {

/// One distinct message of a log. Members that its wording does not give are empty.
struct LogMessage {
    MessageKind kind = MessageKind::other;
    std::size_t fault = 0;
    std::string name;      ///< A symbol, a member, a header, an architecture or a standard.
    std::string record;    ///< What `name` was looked up in.
    std::string signature; ///< The function's declaration, as the compiler sees it.
    std::string from;      ///< The type that the code gives.
    std::string to;        ///< The type that the compiler wants.
    std::optional<std::size_t> expected;
    std::optional<std::size_t> passed;
    std::optional<std::size_t> position; ///< The argument that does not fit, from 1.
    std::optional<Place> place;
    std::string text;                 ///< The message, cut to a bounded length.
    std::string context;              ///< The quoted source and the notes that follow it.
    std::vector<std::string> defines; ///< The -D flags of the command that the log shows for it.
    std::string command;              ///< That command.
    std::size_t log_line = 0;
};

struct VersionClue {
    MessageKind kind = MessageKind::path_version;
    std::string text;
};

struct LogContents {
    std::vector<LogMessage> messages; ///< In the order of the log.
    std::map<Release, VersionClue> versions;
    std::set<Family> platforms;
    std::optional<LogMessage> first_failure; ///< Any tool's, known or not.
    std::optional<LogMessage> failed_step;
    bool is_from_windows = false;
    std::size_t lines = 0;
    std::size_t left_out = 0; ///< Messages beyond the limits below.
};

/// How many distinct messages are kept: of those that name something of an SDK's, and of the rest.
inline constexpr std::size_t max_sdk_messages = 2000;
inline constexpr std::size_t max_other_messages = 200;

/// Reads a log in pieces of any size, in bounded memory. Any bytes are accepted.
class LogReader {
public:
    LogReader(const LogRules& rules, std::function<bool(std::string_view)> is_sdk_name)
        : rules_(rules), is_sdk_name_(std::move(is_sdk_name)) {}

    void read(std::string_view bytes);
    LogContents finish() &&;

private:
    /// The text from one compiler's message to the next, or what precedes the first in its line.
    struct Passage {
        std::string_view text;
        const MessageStart* start = nullptr;
        bool is_source = false;
    };

    void end_line();
    void read_line(std::string_view raw);
    void read_passage(const Passage& passage);
    void note_clue(const PatternMatch& match, std::string_view text);
    void close_messages();
    bool concerns_sdk(const LogMessage& message) const;

    const LogRules& rules_;
    std::function<bool(std::string_view)> is_sdk_name_;
    LogContents contents_;
    std::string line_;
    std::vector<LogMessage> open_; ///< Those whose context is still being read.
    std::size_t context_lines_ = 0;
    std::deque<std::string> commands_;
    std::set<std::string> seen_;
    std::map<std::string, std::size_t> places_seen_;
    std::size_t sdk_messages_ = 0;
    std::size_t other_messages_ = 0;
};

} // namespace gpucompat
