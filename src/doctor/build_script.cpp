#include "doctor/build_script.h"

#include "syntax/text.h"
#include "toolchain/version.h"

#include <algorithm>
#include <cctype>
#include <span>

namespace gpucompat {
namespace {

std::vector<Statement> split_statements(std::string_view text, ScriptSyntax syntax) {
    const bool is_cmake = syntax == ScriptSyntax::cmake;
    std::vector<Statement> statements(1);
    unsigned line = 1;
    int depth = 0;
    bool in_quotes = false;
    bool in_word = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '#' && !in_quotes) {
            const bool is_block = is_cmake && text.substr(i, 3) == "#[[";
            const std::string_view comment = text.substr(i, text.find(is_block ? "]]" : "\n", i) - i);
            line += static_cast<unsigned>(std::ranges::count(comment, '\n'));
            i += comment.size() - 1;
            continue;
        }
        const bool was_in_word = in_word;
        in_word = !contains(" \t\r\n\"'()[]{},;=\\$", {&c, 1});
        if (in_word) {
            std::vector<ScriptWord>& words = statements.back().words;
            (was_in_word ? words.back() : words.emplace_back("", line)).text += c;
        } else if (c == '\\' && i + 1 < text.size() && contains("\"#\\\r\n", text.substr(i + 1, 1))) {
            i += text.substr(i + 1, 2) == "\r\n" ? 2U : 1U;
            line += text[i] == '\n' ? 1U : 0U;
        } else if (is_cmake && c == '"') {
            in_quotes = !in_quotes;
        } else if (is_cmake && !in_quotes && (c == '(' || c == ')')) {
            depth = std::max(depth + (c == '(' ? 1 : -1), 0);
        } else if (c == '\n') {
            ++line;
            if (depth == 0 && !statements.back().words.empty()) {
                statements.emplace_back();
            }
        }
    }
    std::erase_if(statements, [](const Statement& statement) { return statement.words.empty(); });
    return statements;
}

enum class Truth { no, yes, open, guards };

bool mentions_version(std::span<const ScriptWord> words) {
    return std::ranges::any_of(words, [](const ScriptWord& word) {
        const std::string name = lowercase(word.text);
        return !name.starts_with("cmake_version") && !name.starts_with("version_") &&
               (contains(name, "version") || contains(name, "_ver") || contains(name, "major") ||
                name.starts_with("target") || contains(name, "support") || name.starts_with("have_") ||
                name.starts_with("has_"));
    });
}

Truth compare(std::string_view operation, const Version& have, Version bound) {
    bound.resize(have.size());
    const bool holds = (have < bound && contains(operation, "LESS")) ||
                       (have > bound && contains(operation, "GREATER")) ||
                       (have == bound && contains(operation, "EQUAL"));
    return holds ? Truth::yes : Truth::no;
}

Truth decide_clause(std::span<const ScriptWord> words, Release release) {
    if (!words.empty() && words[0].text == "NOT") {
        // A default is what a build gets that asks for nothing.
        if (words.size() > 1 && contains(words.back().text, "ARCH") &&
            words.size() <= (words[1].text == "DEFINED" ? 3U : 2U)) {
            return Truth::yes;
        }
        const Truth inner = words.size() > 4 ? Truth::guards : decide_clause(words.subspan(1), release);
        return inner == Truth::yes ? Truth::no : inner == Truth::no ? Truth::yes : inner;
    }
    if (words.size() == 3 && is_toolkit_version(words[0].text, release.family) && !words[0].text.ends_with("MINOR") &&
        words[1].text != "MATCHES" && !leading_version(words[2].text).empty()) {
        return compare(words[1].text, words[0].text.ends_with("MAJOR") ? Version{release.major} : numbers_of(release),
                       leading_version(words[2].text));
    }
    return mentions_version(words) ? Truth::guards : Truth::open;
}

Truth decide(const Statement& statement, ScriptSyntax syntax, Release release) {
    const std::span<const ScriptWord> words = std::span(statement.words).subspan(1);
    if (syntax == ScriptSyntax::make || std::ranges::count(words, "OR", &ScriptWord::text) > 0) {
        const bool is_target_test =
            syntax == ScriptSyntax::make && !words.empty() && words[0].text.starts_with("TARGET_");
        return mentions_version(words) && !is_target_test ? Truth::guards : Truth::open;
    }
    Truth whole = Truth::yes;
    for (auto first = words.begin(); first != words.end();) {
        const auto end = std::ranges::find(first, words.end(), "AND", &ScriptWord::text);
        const Truth clause = decide_clause({first, end}, release);
        whole = clause == Truth::no || whole == Truth::no ? Truth::no : std::max(whole, clause);
        first = end == words.end() ? end : end + 1;
    }
    return whole;
}

/// An `if` with its branches so far.
struct Conditional {
    Reached outside = Reached::always;
    Reached rest = Reached::always; ///< Whether the branches still to come get their turn.

    Reached enter(Truth truth) {
        const Reached own = truth == Truth::yes    ? Reached::always
                            : truth == Truth::open ? Reached::perhaps
                                                   : Reached::never;
        const Reached result = std::min({outside, rest, own});
        rest = std::min(rest, truth == Truth::no     ? Reached::always
                              : truth == Truth::open ? Reached::perhaps
                                                     : Reached::never);
        return result;
    }
};

} // namespace

std::string lowercase(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return result;
}

bool is_toolkit_version(std::string_view variable, Family family) {
    const std::string name = lowercase(variable);
    return contains(name, "_version") && !contains(name, "host") &&
           (family == Family::cuda
                ? name.starts_with("cuda") || name.starts_with("cmake_cuda") || name.starts_with("nvcc")
                : name.starts_with("hip_version") || name.starts_with("rocm_version"));
}

std::vector<Statement> read_build_script(std::string_view text, ScriptSyntax syntax, Release release) {
    std::vector<Statement> statements = split_statements(text, syntax);
    std::vector<Conditional> open;
    Reached reached = Reached::always;
    for (Statement& statement : statements) {
        const std::string& command = statement.command = lowercase(statement.words[0].text);
        const bool is_body = command == "function" || command == "macro" || command == "foreach" || command == "define";
        const bool is_test = syntax == ScriptSyntax::cmake
                                 ? command == "if"
                                 : command == "ifeq" || command == "ifneq" || command == "ifdef" || command == "ifndef";
        if (is_test || is_body) {
            statement.reached = reached;
            reached = open.emplace_back(reached).enter(is_body ? Truth::open : decide(statement, syntax, release));
            continue;
        }
        if (!open.empty() && (command == "elseif" || command == "else")) {
            const bool has_test = command == "elseif" || (syntax == ScriptSyntax::make && statement.words.size() > 1);
            reached = open.back().enter(has_test ? decide(statement, syntax, release) : Truth::yes);
        } else if (!open.empty() && (command == "endif" || command == "endfunction" || command == "endmacro" ||
                                     command == "endforeach" || command == "endef")) {
            reached = open.back().outside;
            open.pop_back();
        }
        statement.reached = reached;
    }
    return statements;
}

} // namespace gpucompat
