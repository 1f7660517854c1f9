#include "tools/fix/text_edit.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat::fix {
namespace {

constexpr std::string_view rule_indent = "    ";

/// What the first indented line of a block starts with.
std::string_view indent_unit(const SourceFile& file) {
    const std::vector<Token>& tokens = file.tokens();
    for (std::size_t i = 1; i < tokens.size(); ++i) {
        if (tokens[i - 1].text != "{" || tokens[i].directive != no_index || file.spelling(i + 1) == ":") {
            continue;
        }
        const std::string_view line = file.line_text(file.line_of(tokens[i].offset));
        const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
        if (!indent.empty() && indent.size() + 1 == file.column_of(tokens[i].offset)) {
            return indent;
        }
    }
    return rule_indent;
}

} // namespace

bool clash(const TextEdit& one, const TextEdit& other) {
    return one != other && one.begin < other.end && other.begin < one.end;
}

std::string edited(std::string_view text, std::size_t begin, std::size_t end, std::vector<TextEdit> edits) {
    std::ranges::stable_sort(edits, {}, [](const TextEdit& edit) { return std::pair(edit.begin, edit.end); });
    std::string result;
    for (const TextEdit& edit : edits) {
        result.append(text.substr(begin, edit.begin - begin)).append(edit.text);
        begin = edit.end;
    }
    return result.append(text.substr(begin, end - begin));
}

std::string with_line_ends(std::string lines, const SourceFile& file, std::size_t offset) {
    const std::string_view text = file.text();
    const std::size_t newline = std::min(text.find('\n', offset), text.rfind('\n'));
    const bool crlf = newline != std::string_view::npos && newline > 0 && text[newline - 1] == '\r';
    return crlf ? replaced(replaced(std::move(lines), "\r\n", "\n"), "\n", "\r\n") : lines;
}

std::string with_indentation(std::string_view code, const SourceFile& file) {
    const std::string_view unit = indent_unit(file);
    std::string result;
    while (!code.empty()) {
        for (; code.starts_with(rule_indent); code.remove_prefix(rule_indent.size())) {
            result += unit;
        }
        const std::size_t length = std::min(code.find('\n'), code.size() - 1) + 1;
        result += code.substr(0, length);
        code.remove_prefix(length);
    }
    return result;
}

} // namespace gpucompat::fix
