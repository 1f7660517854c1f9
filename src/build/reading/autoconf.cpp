#include "build/reading/compiler_words.h"
#include "build/reading/readers.h"
#include "rules/conventions.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// Follows the shell's assignments through configure.ac. Of its tests, only those for an unset variable are decided.
class Configure {
public:
    Configure(Evaluation& evaluation, fs::path folder) : evaluation_(evaluation), folder_(std::move(folder)) {}

    void run(const fs::path& file) {
        evaluation_.in_file(file, [&](const Text& text) { read(text); });
        for (const Text& output : outputs_) {
            const fs::path name = folder_ / plain(output).substr(0, plain(output).find(':'));
            const fs::path automake = name.native() + ".am";
            if (name.filename() == "Makefile") {
                read_makefile(evaluation_, is_present(automake) ? automake : fs::path(name.native() + ".in"),
                              {.substitutions = variables_});
            }
        }
    }

private:
    /// The end of the word, or of the macro's argument, that starts at `i`.
    static std::size_t end_of_piece(TextView text, std::size_t i, std::string_view ends) {
        char quote = '\0';
        for (int depth = 0; i < text.size(); ++i) {
            const char c = text[i].c;
            if (depth == 0 && quote == '\0' && ends.find(c) != std::string_view::npos) {
                break;
            }
            // m4 knows nothing of the shell's quotes.
            if (ends[0] == ' ' && (c == '"' || c == '\'' || c == '`') && (quote == '\0' || quote == c)) {
                quote = quote == c ? '\0' : c;
            }
            depth = std::max(0, depth + (c == '[' || c == '(' || c == '{'   ? 1
                                         : c == ']' || c == ')' || c == '}' ? -1
                                                                            : 0));
        }
        return i;
    }

    static TextView unbracketed(TextView text) {
        text = stripped(text);
        return text.size() > 1 && text[0].c == '[' && text.back().c == ']' ? text.subspan(1, text.size() - 2) : text;
    }

    Text expand(TextView word) {
        const std::string spelled = plain(word);
        Text result;
        for (std::size_t i = 0; i < word.size(); ++i) {
            const bool has_braces = spelled[i] == '$' && spelled[i + 1] == '{';
            if (spelled[i] == '`' || (spelled[i] == '$' && spelled[i + 1] == '(')) {
                return result + unknown(word[i].origin);
            }
            if (spelled[i] != '$') {
                result +=
                    spelled[i] == '"' || spelled[i] == '\'' || spelled[i] == '\\' ? TextView() : word.subspan(i, 1);
                continue;
            }
            const std::size_t start = i + (has_braces ? 2 : 1);
            const std::size_t end = end_of_name(spelled, start);
            const std::string name = spelled.substr(start, end - start);
            const std::size_t close = has_braces ? end_of_piece(word, end, "}") : end - 1;
            Text value = variables_.contains(name) ? variables_.at(name)
                         : lowercase(name) == name ? unknown(word[i].origin)
                                                   : Text();
            if (const std::size_t sign = spelled.find_first_not_of(':', end);
                has_braces && sign < close && value.empty()) {
                evaluation_.nested([&] {
                    value = evaluation_.as_default(expand(word.subspan(sign + 1, close - sign - 1)), word[i].origin);
                });
                if (spelled[sign] == '=') {
                    assign(name, value);
                }
            }
            evaluation_.spend(value.size());
            result += value;
            i = close;
        }
        return substituted(result, literal("\n"), literal(" "));
    }

    void assign(const std::string& name, Text value) {
        variables_[name] = evaluation_.assigned(variables_[name], std::move(value), ' ');
    }

    /// `test -z "$X"` and `test "x$X" = x`
    Truth decide(TextView test, Origin at) {
        const std::vector<Text> words = pieces_of(stripped(test), " \t");
        const std::string sign = words.size() > 2 ? plain(words[words.size() - 2]) : "";
        if (words.size() == 3 && (sign == "-z" || sign == "-n")) {
            const Text value = expand(words[2]);
            return {value.empty() == (sign == "-z"), doubt_in(value.empty() ? evaluation_.unset(at) : value)};
        }
        if (words.size() == 4 && (sign == "=" || sign == "!=")) {
            const Text left = expand(words[1]);
            const Text right = expand(words[3]);
            return {(plain(left) == plain(right)) == (sign == "="), doubt_in(left + right + evaluation_.unset(at))};
        }
        return {true, at};
    }

    void read_macro(const std::string& name, const std::vector<TextView>& arguments, Origin at) {
        const std::string first = plain(arguments[0]);
        if (name == "AC_CONFIG_FILES" || name == "AC_OUTPUT") {
            std::ranges::move(pieces_of(arguments[0], " \t\n\\"), std::back_inserter(outputs_));
        } else if (name == "AC_SUBST" && arguments.size() > 1) {
            assign(first, expand(arguments[1]));
        } else if (name == "AC_ARG_WITH" || name == "AC_ARG_ENABLE") {
            const std::string variable = (name == "AC_ARG_WITH" ? "with_" : "enable_") + replaced(first, "-", "_");
            const bool is_for_gpu = classify_switch(variable, evaluation_.setup.platform) == SwitchName::enabling;
            assign(variable, is_for_gpu ? literal("yes") : evaluation_.as_default({}, at));
            assign(name == "AC_ARG_WITH" ? "withval" : "enableval", variables_[variable]);
            if (const std::size_t taken = is_for_gpu ? 2 : 3; taken < arguments.size()) {
                evaluation_.under(is_for_gpu ? 0 : doubt_in(variables_[variable]), [&] { read(arguments[taken]); });
            }
        } else if (name == "AS_IF") {
            Branches branches(evaluation_);
            for (std::size_t i = 0; i < arguments.size(); i += 2) {
                const bool is_else = i + 1 == arguments.size();
                branches.take(
                    at, [&] { return is_else ? Truth{true} : decide(arguments[i], at); },
                    [&] { read(arguments[is_else ? i : i + 1]); });
            }
        } else if (name.starts_with("AC_PATH_PROG") || name.starts_with("AC_CHECK_PROG")) {
            assign(first, arguments.size() > 1 ? expand(arguments[1]) : unknown(at));
        } else if (!name.starts_with("AC_MSG") && !name.ends_with("HELP_STRING") && name != "AC_DEFINE") {
            for (const TextView argument : arguments) {
                evaluation_.under(at, [&] { read(argument); });
            }
        }
    }

    void read(TextView text) {
        for (std::size_t i = 0; i < text.size();) {
            read_until(text, i, true);
        }
    }

    void read_if(TextView text, std::size_t& i, bool is_taken) {
        Branches branches(evaluation_);
        for (std::string word = "if"; word == "if" || word == "elif" || word == "else";) {
            const std::size_t start = i;
            i = word == "else" ? i : end_of_piece(text, i, ";\n");
            const TextView test = text.subspan(start, i - start);
            const Origin at = text[start - 1].origin;
            const auto condition = [&] { return word == "else" ? Truth{true} : decide(test, at); };
            if (!is_taken || !branches.take(at, condition, [&] { word = read_until(text, i, true); })) {
                word = read_until(text, i, false);
            }
        }
    }

    /// Returns the keyword that ends the block.
    std::string read_until(TextView text, std::size_t& i, bool is_taken) {
        while (i < text.size()) {
            const std::size_t start = i;
            i = std::max(end_of_piece(text, i, " \t\n;"), i + 1);
            const TextView piece = text.subspan(start, i - start);
            std::string word = plain(piece);
            const std::size_t name_end = end_of_name(word, 0);
            evaluation_.spend(word.size());
            if (word.starts_with('#') || word == "dnl") {
                i = start +
                    static_cast<std::size_t>(std::ranges::find(text.subspan(start), '\n', &Letter::c) - piece.begin());
            } else if (contains(" elif else fi esac done ", ' ' + word + ' ') && name_end > 0) {
                return word;
            } else if (word == "if") {
                evaluation_.nested([&] { read_if(text, i, is_taken); });
            } else if (word == "case" || word == "for" || word == "while") {
                read_loop(text, i, word, is_taken);
            } else if (is_taken && name_end > 0 && word[name_end] == '=') {
                assign(word.substr(0, name_end), expand(piece.subspan(name_end + 1)));
            } else if (is_taken && name_end > 0 && word.compare(name_end, 2, "+=") == 0) {
                assign(word.substr(0, name_end),
                       variables_[word.substr(0, name_end)] + expand(piece.subspan(name_end + 2)));
            } else if (is_taken && name_end > 0 && word[name_end] == '(') {
                std::vector<TextView> arguments;
                for (std::size_t at = name_end; at < piece.size() && piece[at].c != ')';) {
                    const std::size_t end = end_of_piece(piece, at + 1, ",)");
                    arguments.push_back(unbracketed(piece.subspan(at + 1, end - at - 1)));
                    at = end;
                }
                read_macro(word.substr(0, name_end), arguments, piece[0].origin);
            } else if (is_taken && contains(word, "${")) {
                expand(piece);
            }
        }
        return "";
    }

    void read_loop(TextView text, std::size_t& i, const std::string& keyword, bool is_taken) {
        const std::size_t body = end_of_piece(text, i, ";\n");
        const std::vector<Text> head = pieces_of(expand(text.subspan(i, body - i)), " \t");
        const bool has_items = keyword == "for" && head.size() > 2;
        const std::vector<Text> items =
            has_items ? std::vector(head.begin() + 2, head.end()) : std::vector<Text>{unknown(text[i - 1].origin)};
        evaluation_.for_each(items, [&](const Text& item) {
            variables_[has_items ? plain(head[0]) : ""] = item;
            i = body;
            read_until(text, i, is_taken);
        });
    }

    Evaluation& evaluation_;
    fs::path folder_;
    Settings variables_ = {{"CC", literal("cc")}, {"CXX", literal("g++")}, {"srcdir", literal(".")}};
    std::vector<Text> outputs_;
};

} // namespace

void read_autoconf(Evaluation& evaluation, const fs::path& file) {
    Configure(evaluation, file.parent_path()).run(file);
}

} // namespace gpucompat::reading
