#include "build/reading/make_variables.h"

#include "build/reading/make_functions.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

Text with_doubled_dollars(TextView text) {
    return substituted(text, literal("$"), literal("$$"));
}

} // namespace

std::size_t find_outside_brackets(TextView text, std::string_view wanted) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i].c;
        if (depth == 0 && wanted.find(c) != std::string_view::npos) {
            return i;
        }
        depth = std::max(0, depth + (c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0));
    }
    return text.size();
}

Truth is_filled(TextView text) {
    const bool surely = std::ranges::any_of(text, [](const Letter& l) { return l.doubt == 0 && l.c > ' '; });
    return {!stripped(text).empty(), surely ? 0 : doubt_in(text)};
}

void MakeVariables::assign(TextView name, std::string_view operation, TextView value, Source source) {
    const Origin at = origin_of(name);
    const std::string key = plain(name);
    if (operation == "?=" && !all.contains(key) && !evaluation_.fact("make", key, at).value_or(Text()).empty()) {
        return;
    }
    const auto found = all.find(key);
    const bool is_new = found == all.end();
    Variable variable = is_new ? Variable{.maybe_unset = evaluation_.doubt()} : found->second;
    if (variable.source > source || (operation == "?=" && !is_new && variable.maybe_unset == 0)) {
        return;
    }
    variable.is_simple = operation == "+=" ? variable.is_simple : operation[0] == ':' || operation == "!=";
    Text text = operation == "!=" ? shell(value, at) : variable.is_simple ? expand(value) : copied(value);
    text = variable.is_simple ? with_doubled_dollars(text) : std::move(text);
    // GPU=0 at the top of a Makefile is there to be overridden.
    const std::string word = plain(stripped(text));
    if (source == Source::makefile && (operation == "?=" || (is_new && (word == "0" || word == "1")))) {
        text = evaluation_.as_default(std::move(text), at);
    }
    if (operation == "+=" && !variable.value.empty()) {
        text = variable.value + literal(" ") + text;
    }
    evaluation_.under(operation == "?=" && !is_new ? variable.maybe_unset : doubt_in(name),
                      [&] { variable.value = evaluation_.assigned(variable.value, std::move(text), ' '); });
    variable.maybe_unset = evaluation_.doubt() == 0 ? 0 : variable.maybe_unset;
    variable.source = source;
    all[key] = std::move(variable);
}

void MakeVariables::with(const std::map<std::string, Text>& values, const Evaluation::Body& body) {
    std::map<std::string, Variable> hidden;
    for (const auto& [name, value] : values) {
        hidden.insert(all.extract(name));
        all[name] = {with_doubled_dollars(value), true};
    }
    body();
    for (const auto& [name, value] : values) {
        all.erase(name);
    }
    all.merge(hidden);
}

Text MakeVariables::value_of(const std::string& name, Origin at) {
    evaluation_.note_use(name);
    const auto found = all.find(name);
    if (found == all.end()) {
        if (name == "CURDIR" || name == "PWD") {
            return literal(folder_.native());
        }
        const bool is_foreign = contains(name, std::string{unknown_letter}) || name.starts_with("MAKEFILE_");
        return is_foreign ? unknown(at) : evaluation_.fact("make", name, at).value_or(evaluation_.unset(at));
    }
    if (!expanding_.insert(name).second) {
        return unknown(at);
    }
    Text value = expand(Text(found->second.value));
    expanding_.erase(name);
    return value;
}

Text MakeVariables::expand(TextView text) {
    Text result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i].c != '$' || i + 1 == text.size() || text[i + 1].c == '$') {
            result.push_back(text[i]);
            i += text[i].c == '$' ? 1U : 0U;
            continue;
        }
        const Letter dollar = text[i++];
        TextView inside = text.subspan(i, 1);
        if (const char open = text[i].c; open == '(' || open == '{') {
            const std::size_t start = i + 1;
            for (int depth = 1; depth > 0 && ++i < text.size();) {
                depth += text[i].c == open ? 1 : text[i].c == (open == '(' ? ')' : '}') ? -1 : 0;
            }
            inside = text.subspan(start, i - start);
        }
        evaluation_.nested([&] {
            const Text value = doubted(reference(inside, dollar.origin), dollar.doubt);
            evaluation_.spend(value.size() + inside.size());
            result += value;
        });
    }
    return result;
}

Text MakeVariables::reference(TextView inside, Origin at) {
    const std::size_t blank = find_outside_brackets(inside, " \t:");
    if (blank == inside.size()) {
        const Text name = expand(inside);
        return doubt_in(name) != 0 ? unknown(at) : value_of(plain(name), at);
    }
    TextView rest = inside.subspan(blank + 1);
    if (inside[blank].c == ':') {
        const std::size_t equals = find_outside_brackets(rest, "=");
        const Text from = expand(rest.first(equals));
        const Text stem = literal(contains(plain(from), "%") ? "" : "%");
        const Text to = expand(rest.subspan(std::min(equals + 1, rest.size())));
        return text_function("patsubst", {stem + from, stem + to, reference(inside.first(blank), at)}, at);
    }
    const std::string name = plain(inside.first(blank));
    while (!rest.empty() && rest[0].c == ' ') {
        rest = rest.subspan(1);
    }
    std::vector<TextView> arguments;
    for (std::size_t comma = 0;
         arguments.size() + 1 < argument_count(name) && (comma = find_outside_brackets(rest, ",")) < rest.size();) {
        arguments.push_back(rest.first(comma));
        rest = rest.subspan(comma + 1);
    }
    arguments.push_back(rest);
    if (std::optional<Text> result = control_function(name, arguments, at)) {
        return std::move(*result);
    }
    std::vector<Text> values(arguments.size());
    std::ranges::transform(arguments, values.begin(), [this](TextView argument) { return expand(argument); });
    // Each word of one argument may meet all of another.
    evaluation_.spend(values.size() < 2 ? 0 : values[values.size() - 2].size() * (values.back().size() / 16));
    return text_function(name, values, at);
}

std::optional<Text> MakeVariables::control_function(const std::string& name, const std::vector<TextView>& arguments,
                                                    Origin at) {
    std::vector<Text> results;
    if (name == "if" && arguments.size() > 1) {
        Branches branches(evaluation_);
        const Truth truth = evaluation_.test(at, [&] { return is_filled(expand(arguments[0])); });
        for (std::size_t i = 1; i < arguments.size(); ++i) {
            branches.take(
                at, [&] { return i == 1 ? truth : Truth{true}; },
                [&] { results.push_back(doubted(expand(arguments[i]), truth.doubt)); });
        }
    } else if (name == "or" || name == "and") {
        Origin doubt = 0;
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const Text value = expand(stripped(arguments[i]));
            const Truth filled = is_filled(value);
            if (name == "or" || i + 1 == arguments.size()) {
                results.push_back(doubted(value, doubt));
            }
            if (filled.doubt == 0 && filled.holds == (name == "or")) {
                break;
            }
            doubt = doubt != 0 ? doubt : filled.doubt;
        }
        std::erase_if(results, [](const Text& value) { return value.empty(); });
    } else if (name == "foreach" && arguments.size() == 3) {
        const std::string variable = plain(stripped(expand(arguments[0])));
        evaluation_.for_each(make_words(expand(arguments[1])), [&](const Text& item) {
            with({{variable, item}}, [&] { results.push_back(doubted(expand(arguments[2]), doubt_in(item))); });
        });
    } else if (name == "call") {
        std::map<std::string, Text> values;
        for (std::size_t i = 1; i < arguments.size(); ++i) {
            values[std::to_string(i)] = expand(arguments[i]);
        }
        const std::string function = plain(stripped(expand(arguments[0])));
        with(values, [&] { results.push_back(all.contains(function) ? value_of(function, at) : unknown(at)); });
    } else if (name == "eval") {
        read_text_(expand(arguments[0]));
    } else if (name == "shell" || name == "wildcard") {
        return name == "shell" ? shell(arguments[0], at) : wildcard(arguments[0]);
    } else if (name == "origin") {
        const std::string variable = plain(stripped(expand(arguments[0])));
        const bool is_undefined = !all.contains(variable) && !evaluation_.fact("make", variable, at);
        return is_undefined ? evaluation_.as_default(literal("undefined"), at) : unknown(at);
    } else if (name != "info" && name != "warning" && name != "error") {
        return std::nullopt;
    }
    return joined(results, " ");
}

Text MakeVariables::shell(TextView command, Origin at) {
    std::vector<Text> words = make_words(expand(command));
    const std::string spelled = replaced(plain(joined(words, " ")), "> /dev/null", ">/dev/null");
    if (spelled == "pwd") {
        return literal(folder_.native());
    }
    const bool compares = words.size() == 7 && plain(words[0]) == "test" && plain(words[2]) == "-ge" &&
                          plain(words[4]) == "&&" && plain(words[5]) == "echo";
    if (compares && !has_unknown(words[1] + words[3]) && doubt_in(words[1] + words[3]) == 0) {
        return std::is_gteq(compare_versions(plain(words[1]), plain(words[3]))) ? words[6] : Text();
    }
    const bool sorts =
        words.size() == 10 && spelled.starts_with(R"(printf '%s\n' )") && contains(spelled, " | sort -CV && echo ");
    if (sorts && !has_unknown(words[2] + words[3]) && doubt_in(words[2] + words[3]) == 0) {
        return std::is_lteq(compare_versions(plain(words[2]), replaced(plain(words[3]), "'", ""))) ? words[9] : Text();
    }
    // A pipeline that reads a version is known by itself, whatever path the program has.
    const std::size_t version = spelled.find(" --version ");
    const std::string asked = version == std::string::npos ? spelled : spelled.substr(version + 1);
    return evaluation_.fact("shell", replaced(asked, " 2>/dev/null", ""), at).value_or(unknown(at));
}

Text MakeVariables::wildcard(TextView patterns) {
    std::vector<Text> names;
    for (const Text& pattern : make_words(expand(patterns))) {
        constexpr std::size_t steps_a_search = 1000;
        evaluation_.spend(steps_a_search);
        // The toolkit is taken to be wherever the build looks for it, unless that place names a version.
        const std::string spelled = plain(pattern);
        const bool is_compiler =
            !evaluation_.fact("shell", "which " + spelled.substr(spelled.rfind('/') + 1), 0).value_or(Text()).empty() &&
            spelled.find_first_of("0123456789*") == std::string::npos;
        std::ranges::move(is_compiler ? std::vector<Text>{pattern}
                                      : files_matching(evaluation_.files, folder_, pattern),
                          std::back_inserter(names));
    }
    return joined(names, " ");
}

} // namespace gpucompat::reading
