#include "base/syntax/source_file.h"

#include "base/io/encoding.h"
#include "base/syntax/lexer.h"

#include <algorithm>

namespace gpucompat {

SourceFile::SourceFile(std::string path, std::string text, Tables tables)
    : path_(std::move(path)), text_(std::move(text)), lexed_(lex(text_, mark_length(text_), tables)),
      line_starts_{mark_length(text_)} {
    for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
        line_starts_.push_back(at + 1);
    }
}

unsigned SourceFile::line_of(std::size_t offset) const {
    return std::max(1U, static_cast<unsigned>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin()));
}

unsigned SourceFile::column_of(std::size_t offset) const {
    return static_cast<unsigned>(offset - std::min(offset, line_starts_[line_of(offset) - 1]) + 1);
}

std::size_t SourceFile::offset_of(unsigned line, unsigned column) const {
    if (line == 0 || line > line_starts_.size()) {
        return text_.size();
    }
    return std::min(line_starts_[line - 1] + column - 1, text_.size());
}

std::string_view SourceFile::line_text(unsigned line) const {
    std::string_view rest = text().substr(offset_of(line, 1));
    rest = rest.substr(0, rest.find('\n'));
    rest.remove_suffix(rest.ends_with('\r') ? 1 : 0);
    return rest;
}

std::size_t SourceFile::token_at(std::size_t offset) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(tokens(), offset, {}, &Token::end) - tokens().begin());
}

std::string_view SourceFile::spelling(std::size_t index) const {
    return index < tokens().size() ? tokens()[index].text : std::string_view();
}

std::string SourceFile::joined(std::size_t first, std::size_t end) const {
    std::string text;
    for (std::size_t i = first; i < end; ++i) {
        if (i > first && tokens()[i - 1].end() < tokens()[i].offset) {
            text += ' ';
        }
        text += tokens()[i].text;
    }
    return text;
}

std::string SourceFile::written(TokenRange range) const {
    const std::size_t begin = tokens()[range.first].offset;
    return text_.substr(begin, tokens()[range.end - 1].end() - begin);
}

std::size_t SourceFile::find(TokenRange range, std::initializer_list<std::string_view> words) const {
    while (range.first < range.end && std::ranges::find(words, spelling(range.first)) == words.end()) {
        ++range.first;
    }
    return std::min(range.first, range.end);
}

std::size_t SourceFile::matching_bracket(std::size_t index) const {
    constexpr std::string_view brackets = "([{)]}";
    const std::string_view own = spelling(index);
    const std::size_t which = own.size() == 1 ? brackets.find(own) : std::string_view::npos;
    if (which == std::string_view::npos) {
        return no_index;
    }
    const std::string_view partner = brackets.substr((which + 3) % 6, 1);
    const std::size_t directive = tokens()[index].directive;
    std::size_t depth = 0;
    // Going back past the first token wraps round, which also ends the loop.
    for (std::size_t i = index; i < tokens().size(); which < 3 ? ++i : --i) {
        if (tokens()[i].directive != directive) {
            if (directive != no_index) {
                break;
            }
        } else if (tokens()[i].text == own) {
            ++depth;
        } else if (tokens()[i].text == partner && --depth == 0) {
            return i;
        }
    }
    return no_index;
}

} // namespace gpucompat
