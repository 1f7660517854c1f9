#include "commands/build/reading/make_variables.h"

#include "base/syntax/text.h"
#include "commands/build/reading/shell.h"

#include <algorithm>

namespace gpucompat::reading {

MakeVariables::Variable* MakeVariables::find(const std::string& name, Origin at) {
    evaluation_.note_variable(name);
    if (const auto found = all.find(name); found != all.end()) {
        return &found->second;
    }
    if (name == "CURDIR" || name == "PWD") {
        return &(all[name] = {literal(folder_.native()), true});
    }
    if (std::optional<Text> value = evaluation_.fact("make", name, at)) {
        return &(all[name] = {std::move(*value), false, Source::built_in});
    }
    std::optional<Text> value = evaluation_.environment(name, at);
    return value ? &(all[name] = {std::move(*value), false, Source::environment}) : nullptr;
}

void MakeVariables::assign(TextView name, std::string_view operation, TextView value, Source source) {
    const Origin at = origin_of(name);
    const std::string key = plain(name);
    if (doubt_in(name) != 0 || evaluation_.is_listed("make_variables_not_read", key) ||
        (key == "SHELL" && !contains(plain(value), "bash") && !contains(plain(value), "/sh"))) {
        evaluation_.lose_track(graver(at, doubt_in(name)), "what this assignment does");
        return;
    }
    const Variable* const old = find(key, at);
    if (old != nullptr && (old->source > source || (operation == "?=" && old->maybe_unset == 0))) {
        return;
    }
    // X := $(X) more
    const std::string itself = "$(" + key + ") ";
    if (old != nullptr && old->is_simple && !old->value.empty() && operation[0] == ':' &&
        plain(value).starts_with(itself)) {
        operation = "+=";
        value = value.subspan(itself.size());
    }
    const bool appends = operation == "+=" && old != nullptr;
    const bool is_simple = appends ? old->is_simple : operation[0] == ':' || operation == "!=";
    Text text = operation == "!=" ? shell(expand(value), at) : is_simple ? expand(value) : copied(value);
    const auto [slot, is_new] =
        all.try_emplace(key, Variable{.is_simple = is_simple, .maybe_unset = evaluation_.doubt()});
    Variable& variable = slot->second;
    if (appends) {
        variable.value +=
            doubted(literal(variable.value.empty() || text.empty() ? "" : " ") + text, evaluation_.doubt());
    } else {
        evaluation_.under(operation == "?=" && !is_new ? variable.maybe_unset : 0, [&] {
            const bool has_references = std::ranges::count(variable.value + text, '$', &Letter::c) > 0;
            if (evaluation_.doubt() != 0 && has_references && !variable.value.empty()) {
                // Each is expanded as its own kind is.
                const auto recursive = [](const Text& each, bool is_expanded) {
                    return is_expanded ? substituted(each, literal("$"), literal("$$")) : each;
                };
                variable.value =
                    doubted(recursive(variable.value, variable.is_simple) + literal(" ") + recursive(text, is_simple),
                            evaluation_.doubt());
                variable.is_simple = false;
            } else {
                variable.value = evaluation_.assigned(variable.value, std::move(text), ' ');
                variable.is_simple = is_simple;
            }
        });
    }
    variable.maybe_unset = evaluation_.doubt() == 0 ? 0 : variable.maybe_unset;
    variable.source = source;
}

void MakeVariables::with(const std::map<std::string, Text>& values, const Evaluation::Body& body) {
    std::map<std::string, Variable> hidden;
    for (const auto& [name, value] : values) {
        hidden.insert(all.extract(name));
        all[name] = {value, true};
    }
    body();
    for (const auto& [name, value] : values) {
        all.erase(name);
    }
    all.merge(hidden);
}

Text MakeVariables::value_of(const std::string& name, Origin at) {
    const Variable* const variable = find(name, at);
    return variable == nullptr ? Text() : variable->is_simple ? variable->value : expand(Text(variable->value));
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
        Text inside = {text[i]};
        if (const char open = text[i].c; open == '(' || open == '{') {
            const std::size_t start = i + 1;
            for (int depth = 1; depth > 0 && ++i < text.size();) {
                depth += text[i].c == open ? 1 : text[i].c == (open == '(' ? ')' : '}') ? -1 : 0;
            }
            inside = copied(text.subspan(start, i - start));
            if (i == text.size()) {
                evaluation_.lose_track(dollar.origin, "what this reference, which is never closed, does");
            }
        }
        // The reference is there whole or not at all.
        for (Letter& letter : inside) {
            letter.doubt = letter.doubt == dollar.doubt && letter.c != unknown_letter ? 0 : letter.doubt;
        }
        evaluation_.under(dollar.doubt, [&] {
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
        return doubt_in(name) != 0 ? unknown(doubt_in(name) & ~foreign_mark) : value_of(plain(name), at);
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
    rest = after_blanks(rest);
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
    if (std::optional<Text> result = outside_function(name, values[0], at)) {
        return std::move(*result);
    }
    // Each word of one argument may meet all of another.
    evaluation_.spend(values.size() < 2 ? 0 : values[values.size() - 2].size() * (values.back().size() / 64));
    evaluation_.note_constant(values[0]);
    return text_function(name, values, at);
}

std::optional<Text> MakeVariables::control_function(const std::string& name, const std::vector<TextView>& arguments,
                                                    Origin at) {
    std::vector<Text> results;
    if (name == "if" && arguments.size() > 1) {
        const Truth truth = evaluation_.test(at, [&] {
            const Text value = expand(stripped(arguments[0]));
            return doubt_in(value) == 0 ? Truth{!value.empty()} : is_filled(value);
        });
        for (std::size_t i = 1; i < arguments.size(); ++i) {
            if (truth.doubt != 0 || truth.holds == (i == 1)) {
                evaluation_.under(truth.doubt, [&] { results.push_back(expand(arguments[i])); });
            }
        }
        return truth.doubt == 0 ? joined(results, "")
                                : either(results.size() > 1 ? results[1] : Text(), results[0], ' ', truth.doubt);
    }
    if (name == "or" || name == "and") {
        Text first = expand(stripped(arguments[0]));
        const Truth filled = doubt_in(first) == 0 ? Truth{!first.empty()} : is_filled(first);
        if (arguments.size() == 1 || (filled.doubt == 0 && filled.holds == (name == "or"))) {
            return first;
        }
        Text rest;
        evaluation_.under(filled.doubt,
                          [&] { rest = *control_function(name, {arguments.begin() + 1, arguments.end()}, at); });
        return filled.doubt == 0 ? rest : either(name == "or" ? first : Text(), rest, ' ', filled.doubt);
    }
    if (name == "foreach" && arguments.size() == 3) {
        const std::string variable = plain(stripped(expand(arguments[0])));
        std::vector<Text> items = make_words(expand(arguments[1]));
        evaluation_.for_each(items, [&](std::size_t i) {
            with({{variable, items[i]}},
                 [&] { results.push_back(doubted(expand(arguments[2]), is_filled(items[i]).doubt)); });
        });
        return joined(results, " ");
    }
    if (name == "call") {
        constexpr std::size_t usual_count = 9; // Those of an outer call are hidden.
        std::map<std::string, Text> values;
        for (std::size_t i = 0; i < std::max(arguments.size(), usual_count); ++i) {
            values[std::to_string(i)] = i < arguments.size() ? expand(arguments[i]) : Text();
        }
        const std::string function = plain(stripped(values["0"]));
        with(values, [&] { results.push_back(all.contains(function) ? value_of(function, at) : unknown(at)); });
        return results[0];
    }
    return std::nullopt;
}

std::optional<Text> MakeVariables::outside_function(const std::string& name, const Text& argument, Origin at) {
    std::vector<Text> results;
    if (name == "eval") {
        read_text_(argument);
    } else if (name == "error") {
        evaluation_.stop(at, plain(argument));
    } else if (name == "shell") {
        return shell(argument, at);
    } else if (name == "wildcard" || name == "abspath" || name == "realpath") {
        for (const Text& word : make_words(argument)) {
            const Text whole =
                name == "wildcard" || unknown_in(word) != 0
                    ? word
                    : doubted(literal((folder_ / plain(word) / "").lexically_normal().parent_path().native()),
                              doubt_in(word));
            add_all(results,
                    name == "abspath" ? std::vector<Text>{whole} : files_matching(evaluation_, folder_, whole));
        }
    } else if (name != "info" && name != "warning") {
        return std::nullopt;
    }
    return joined(results, " ");
}

Text MakeVariables::shell(TextView command, Origin at) {
    return substituted(shell_output(evaluation_, folder_, command, at), literal("\n"), literal(" "));
}

} // namespace gpucompat::reading
