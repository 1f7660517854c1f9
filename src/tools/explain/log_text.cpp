#include "tools/explain/log_text.h"
#include "base/syntax/text.h"

#include <algorithm>
#include <utility>

namespace gpucompat {
namespace {

constexpr std::size_t longest_path = 400;
constexpr std::size_t longest_code = 12;
constexpr std::size_t npos = std::string_view::npos;

/// The length of the first of `prefixes` that starts `text`, or 0.
std::size_t prefix_length(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    const auto found = std::ranges::find_if(prefixes, [text](std::string_view each) { return text.starts_with(each); });
    return found == prefixes.end() ? 0 : found->size();
}

/// The length of the colour code that starts `text`, or 0. Pasting often loses the escape character or spells it out.
std::size_t colour_code_length(std::string_view text) {
    const std::size_t at =
        prefix_length(text, {"\x1b", "\xEF\xBF\xBD", "\xE2\x90\x9B", "^[", "\\x1b", "\\033", "\\u001b"});
    if (at >= text.size() || text[at] != '[') {
        return 0;
    }
    const std::size_t last = text.substr(0, at + 24).find_first_not_of("0123456789;", at + 1);
    if (last == npos || (text[last] != 'm' && text[last] != 'K')) {
        return 0;
    }
    // With no escape before it, "[main]" is text.
    const bool is_word = at == 0 && last == 1 && text.substr(last + 1, 16).find(']') != npos;
    return is_word ? 0 : last + 1;
}

/// The length of the quotation mark that starts `text`, or 0.
std::size_t quote_length(std::string_view text) {
    return prefix_length(text, {"\"", "`", "\\\"", "\\'", "‘", "’", "“", "”", "´", "« ", "«", "»", "&quot;",
                                "\\xe2\\x80\\x98", "\\xe2\\x80\\x99", "â€˜", "â€™"});
}

void keep_real_types(std::string& line) {
    for (std::size_t at = line.find("aka '"); at != npos; at = line.find("aka '", at + 1)) {
        if (at < 4 || (line.compare(at - 3, 3, "' {") != 0 && line.compare(at - 3, 3, "' (") != 0)) {
            continue;
        }
        const std::size_t alias = line.rfind('\'', at - 4);
        const std::size_t close = line.find('\'', at + 5);
        if (alias != npos && close != npos) {
            line.erase(close + 1, 1);
            line.erase(alias, at + 4 - alias);
            at = alias;
        }
    }
}

/// Takes the number off the end of `text`.
std::optional<unsigned> take_number(std::string_view& text) {
    const std::size_t first = text.find_last_not_of("0123456789") + 1;
    const std::optional<unsigned> number = number_in<unsigned>(text.substr(first));
    text.remove_suffix(number ? text.size() - first : 0);
    return number;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
    const bool found = text.ends_with(suffix);
    text.remove_suffix(found ? suffix.size() : 0);
    return found;
}

/// Reads the place that `before` ends with, and where in it that starts.
std::optional<MessageStart> place_at_end(std::string_view before) {
    for (const std::string_view filler : {"fatal ", "catastrophic ", " ", ":", " ", ")"}) {
        take_suffix(before, filler);
    }
    std::optional<unsigned> line = take_number(before);
    if (!line) {
        return std::nullopt;
    }
    unsigned column = 1;
    if (std::string_view rest = before; take_suffix(rest, ":") || take_suffix(rest, ",")) {
        const std::optional<unsigned> real_line = take_number(rest);
        if (real_line && (rest.ends_with(':') || rest.ends_with('('))) {
            column = *std::exchange(line, real_line);
            before = rest;
        }
    }
    if (!take_suffix(before, ":") && !take_suffix(before, "(") && !take_suffix(before, "', line ")) {
        return std::nullopt;
    }
    const std::size_t window = before.size() - std::min(before.size(), longest_path);
    const std::size_t begin = window + (before.substr(window).find_last_of(" '>]") + 1);
    const std::string_view file = before.substr(begin);
    // A time of day, as in "12:30:05: error:", is no place.
    if (file.find_first_not_of("0123456789:.-T") == npos) {
        return std::nullopt;
    }
    return MessageStart{.begin = begin, .place = {std::string(file), *line, column}};
}

/// The length of what closes a severity's word at the start of `text`: ":", " :", " C2039:" or " #20-D:". Else 0.
std::size_t severity_end_length(std::string_view text) {
    const std::size_t colon = text.substr(0, longest_code).find(':');
    const bool is_code = colon != npos && text.starts_with(' ') && std::ranges::any_of(text.substr(0, colon), is_digit);
    return colon <= 1 || is_code ? colon + 1 : 0;
}

} // namespace

std::string clean_log_line(std::string_view line) {
    std::string clean(line.size(), ' ');
    std::size_t size = 0;
    for (std::size_t at = 0; at < line.size();) {
        char c = line[at];
        std::size_t length = 1;
        const unsigned char byte = static_cast<unsigned char>(c);
        if (byte >= 0x7F || byte < ' ' || c == '[' || c == '^' || c == '\\' || c == '"' || c == '`' || c == '&') {
            const std::string_view rest = line.substr(at);
            if (const std::size_t code = colour_code_length(rest); code > 0) {
                at += code;
                continue;
            }
            if (const std::size_t quote = quote_length(rest); quote > 0) {
                c = '\'';
                length = quote;
            } else if (rest.starts_with("\xC2\xA0")) {
                c = ' ';
                length = 2;
            } else if (byte < ' ' || byte == 0x7F) {
                c = ' ';
            }
        }
        at += length;
        if (c != ' ' || (size > 0 && clean[size - 1] != ' ')) {
            clean[size++] = c;
        }
    }
    clean.resize(size > 0 && clean[size - 1] == ' ' ? size - 1 : size);
    keep_real_types(clean);
    return clean;
}

std::vector<MessageStart> find_message_starts(std::string_view line) {
    static constexpr std::pair<std::string_view, Severity> words[] = {
        {"error", Severity::error}, {"warning", Severity::warning}, {"note", Severity::note}};
    std::vector<MessageStart> starts;
    for (const auto& [word, severity] : words) {
        for (std::size_t at = line.find(word); at != npos; at = line.find(word, at + 1)) {
            const std::size_t tail = severity_end_length(line.substr(at + word.size()));
            if (std::optional<MessageStart> start = tail == 0 ? std::nullopt : place_at_end(line.substr(0, at))) {
                start->end = at + word.size() + tail;
                start->severity = severity;
                starts.push_back(std::move(*start));
            }
        }
    }
    std::ranges::sort(starts, {}, &MessageStart::end);
    return starts;
}

bool is_quoted_source(std::string_view line) {
    const std::size_t bar = line.rfind(" | ", 80);
    std::string_view before = line.substr(0, bar == npos ? 0 : bar);
    return take_number(before) && (before.empty() || before.ends_with(' '));
}

std::string as_sentence(std::string clause) {
    const std::string_view word = std::string_view(clause).substr(0, clause.find_first_of(" ,"));
    const bool is_name = word == "nvcc" || word == "glibc" || word == "clang" || word == "hipcc";
    if (!word.empty() && !is_name && std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; })) {
        clause[0] = static_cast<char>(clause[0] - 'a' + 'A');
    }
    return clause.empty() || clause.ends_with('.') ? clause : clause + '.';
}

} // namespace gpucompat
