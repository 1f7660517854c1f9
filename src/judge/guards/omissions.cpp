#include "judge/guards/omissions.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool is_inert_directive(const CodeRange& range) {
    const SourceFile& file = *range.file;
    const std::size_t index = file.tokens()[range.first].directive;
    if (index == no_index) {
        return false;
    }
    const Directive& line = file.directives()[index];
    const std::string_view subject = file.spelling(line.first_token);
    return line.name.starts_with("if") || line.name.starts_with("el") || line.name == "endif" ||
           (line.name == "pragma" && (subject == "unroll" || subject.ends_with("diag_suppress")));
}

/// The nearest token of code that `replay` reads, from `token` on in steps of `step`.
std::size_t nearest_code(const Replay& replay, const SourceFile& file, std::size_t token, std::ptrdiff_t step) {
    while (token < file.tokens().size() &&
           (file.tokens()[token].directive != no_index || !replay.is_active({&file, token}))) {
        token += static_cast<std::size_t>(step);
    }
    return token;
}

/// A class may have an attribute where a function has its parameters.
bool opens_statements(const SourceFile& file, std::size_t brace) {
    if (file.spelling(brace - 1) != ")") {
        return false;
    }
    const std::string_view head = file.spelling(file.matching_bracket(brace - 1) - 2);
    return head != "struct" && head != "class" && head != "union" && head != "enum" && head != "namespace";
}

bool closes_statements(const Replay& replay, const SourceFile& file, std::size_t token) {
    if (file.spelling(token) != "}") {
        return false;
    }
    for (int depth = 1; depth > 0 && token < file.tokens().size();) {
        token = nearest_code(replay, file, token - 1, -1);
        depth += file.spelling(token) == "}" ? 1 : file.spelling(token) == "{" ? -1 : 0;
    }
    return token < file.tokens().size() && opens_statements(file, token);
}

/// Adds their names. False if the code from `first` up to `end` is anything but definitions of named functions.
bool read_functions(const Replay& parsed, const SourceFile& file, std::size_t first, std::size_t end,
                    std::set<std::string_view>& names) {
    int depth = 0;
    std::string_view last;
    for (std::size_t i = nearest_code(parsed, file, first, 1); i < end; i = nearest_code(parsed, file, i + 1, 1)) {
        const std::string_view word = file.spelling(i);
        if (depth == 0 && (word == ";" || word == "=" || word == "operator" || word == "}" ||
                           (word == "{" && !opens_statements(file, i)))) {
            return false;
        }
        if (depth == 0 && word == "(") {
            names.insert(last);
        }
        depth += word == "(" || word == "{" ? 1 : word == ")" || word == "}" ? -1 : 0;
        last = word;
    }
    return depth == 0 && last == "}";
}

bool names_any(const Replay& replay, const std::set<std::string_view>& names) {
    for (const SourceFile* const file : replay.files()) {
        for (std::size_t i = 0; i < file->tokens().size() && !names.empty(); ++i) {
            if ((names.contains(file->spelling(i)) || file->spelling(i) == "##") && replay.is_active({file, i})) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

bool only_omits_loose_code(const Replay& replay, const Replay& parsed) {
    if (!std::ranges::all_of(replay.code_beyond(parsed), is_inert_directive)) {
        return false;
    }
    std::set<std::string_view> functions;
    for (const CodeRange& range : parsed.code_beyond(replay)) {
        const SourceFile& file = *range.file;
        if (file.tokens()[range.first].directive != no_index) {
            if (!is_inert_directive(range)) {
                return false;
            }
            continue;
        }
        const std::size_t before = nearest_code(replay, file, range.first, -1);
        const std::size_t after = nearest_code(replay, file, range.end, 1);
        const std::string_view word = before == no_index ? ";" : file.spelling(before);
        if ((word != "{" && word != ";" && word != "}") ||
            (!closes_statements(replay, file, after) && !read_functions(parsed, file, before + 1, after, functions))) {
            return false;
        }
    }
    return !names_any(replay, functions);
}

} // namespace gpucompat
