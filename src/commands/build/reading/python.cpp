#include "commands/build/reading/python.h"

#include "base/syntax/text.h"

#include <algorithm>
#include <utility>

namespace gpucompat::reading {
namespace {

using Tokens = std::span<const PythonToken>;
using Lines = std::span<const std::vector<PythonToken>>;

/// The pieces between those of the `signs` that stand outside any brackets. An opening bracket counts as outside.
std::vector<Tokens> split_at(Tokens tokens, std::initializer_list<std::string_view> signs) {
    std::vector<Tokens> pieces;
    std::size_t start = 0;
    for (std::size_t i = 0, depth = 0; i < tokens.size(); ++i) {
        const std::string& word = tokens[i].spelling;
        if (depth == 0 && is_one_of(word, signs)) {
            pieces.push_back(tokens.subspan(start, i - start));
            start = i + 1;
        }
        depth = is_one_of(word, {"(", "[", "{"})                ? depth + 1
                : is_one_of(word, {")", "]", "}"}) && depth > 0 ? depth - 1
                                                                : depth;
    }
    pieces.push_back(tokens.subspan(start));
    return pieces;
}

std::string spelling_of(Tokens tokens) {
    std::string text;
    std::ranges::for_each(tokens,
                          [&](const PythonToken& token) { text += token.spelling.empty() ? "''" : token.spelling; });
    return text;
}

/// Runs the tokens as they stand: an expression is split at the operator that binds least.
class Interpreter {
public:
    using Scope = std::map<std::string, PythonValue>;

    Interpreter(Evaluation& evaluation, const PythonLibrary& library, Scope globals)
        : evaluation_(evaluation), library_(library), scopes_{std::move(globals)} {}

    void run_block(Lines lines) {
        std::optional<Branches> branches;
        for (std::size_t end = 1; !lines.empty() && !evaluation_.is_leaving();
             lines = lines.subspan(std::exchange(end, 1))) {
            while (end < lines.size() && lines[end][0].indent > lines[0][0].indent) {
                ++end;
            }
            const Tokens line = lines[0];
            const std::string& word = line[0].spelling;
            const Lines body = lines.subspan(1, end - 1);
            const Tokens head = line.subspan(1, std::max<std::size_t>(line.size(), 2) - 2);
            const std::vector<Tokens> loop = split_at(head, {"in"});
            if (word != "elif" && word != "else") {
                branches.emplace(evaluation_);
            }
            if (line.back().spelling != ":") {
                run_statement(line);
            } else if (is_one_of(word, {"if", "elif", "else"}) && branches) {
                branches->take(
                    line[0].at, [&] { return word == "else" ? Truth{true} : is_true(value_of(head)); },
                    [&] { run_block(body); });
            } else if (word == "for" && loop.size() == 2) {
                for_each(loop[0], value_of(loop[1]), [&] { run_block(body); });
            } else if (word == "def" && head.size() > 2) {
                functions_[head[0].spelling] = {split_at(head.subspan(2), {")"})[0], body};
            } else if (is_one_of(word, {"try", "with", "finally"})) {
                evaluation_.nested([&] { run_block(body); });
            } else if (word != "class" && word != "except") { // What the project depends on is there.
                evaluation_.lose_track(line[0].at, "what this statement does");
            }
        }
    }

private:
    void run_statement(Tokens line) {
        const std::string& word = line[0].spelling;
        const std::vector<Tokens> sides = split_at(line, {"=", "+="});
        if (word == "return") {
            assign("return", value_of(line.subspan(1)));
            evaluation_.leave(Exit::scope);
        } else if (word == "raise" || word == "assert") {
            Branches(evaluation_)
                .take(
                    line[0].at,
                    [&] {
                        return word == "raise" ? Truth{true} : !is_true(value_of(split_at(line.subspan(1), {","})[0]));
                    },
                    [&] { evaluation_.stop(line[0].at, "setup.py raises an error"); });
        } else if (sides.size() == 2 && !sides[0].empty() && line[sides[0].size()].spelling == "=") {
            assign(split_at(sides[0], {":"})[0], value_of(sides[1]));
        } else if (const PythonValue old = sides.size() == 2 ? value_of(sides[0]) : PythonValue(); old.items) {
            python_built_in(evaluation_, {"", "extend", old, {value_of(sides[1]), {}}});
        } else if (sides.size() == 2 && !sides[0].empty()) {
            assign(sides[0], python_operation("+", old, value_of(sides[1]), line[0].at));
        } else if (!is_one_of(word, {"import", "from", "pass", "@", ""})) {
            // A call whose result is not used is there for what it changes.
            const Doubt hidden = unknown_in(value_of(line).text);
            if (hidden != 0 && !is_foreign(hidden) && !functions_.contains(word)) {
                evaluation_.lose_track(line[0].at, "what this statement does");
            }
        }
    }

    void for_each(Tokens target, const PythonValue& list, const Evaluation::Body& body) {
        const std::vector<PythonValue> items =
            list.kind == PythonValue::Kind::list ? list.all() : unknown_from(list, 0).all();
        for (std::size_t i = 0; i < items.size() && !evaluation_.is_leaving(); ++i) {
            scopes_.back().erase(spelling_of(target));
            assign(target, items[i]);
            evaluation_.under(graver(items[i].doubt, is_filled(items[i].text).doubt), body);
        }
    }

    /// A name that is first set in a branch cannot be used if that is not taken.
    void assign(const std::string& name, PythonValue value) {
        value.doubt = 0;
        const auto [slot, is_new] = scopes_.back().try_emplace(name, value);
        slot->second =
            is_new || evaluation_.doubt() == 0 ? value : python_string(unknown(evaluation_.doubt() & ~foreign_mark));
    }

    void assign(Tokens target, const PythonValue& value) {
        const std::vector<Tokens> names = split_at(target, {","});
        const Tokens last = split_at(target, {".", "["}).back();
        for (std::size_t i = 0; i < names.size() && names.size() > 1; ++i) {
            assign(spelling_of(names[i]),
                   value.all().size() == names.size() ? value.all()[i] : unknown_from(value, target[0].at));
        }
        if (names.size() > 1 || last.size() == target.size()) {
            assign(spelling_of(target), value);
        } else if (const PythonValue owner = value_of(target.first(target.size() - last.size() - 1));
                   owner.kind == PythonValue::Kind::dictionary) {
            set_entry(owner, last.size() > 1 ? plain(value_of(last.first(last.size() - 1)).text) : spelling_of(last),
                      value, evaluation_.doubt());
        } else if (!is_foreign(doubt_in(owner.text))) {
            evaluation_.lose_track(target[0].at, "what this assignment does");
        }
    }

    const PythonValue* find(const std::string& name) const {
        const Scope& scope = scopes_.back().contains(name) ? scopes_.back() : scopes_.front();
        return scope.contains(name) ? &scope.at(name) : nullptr;
    }

    /// Whether it is a chain of names that starts with one which the script has not set, and so with a module's.
    bool is_imported(Tokens tokens) const {
        const std::string name = spelling_of(tokens);
        return !tokens.empty() && name.find_first_of("([{'") == std::string::npos && find(name) == nullptr &&
               find(tokens[0].spelling) == nullptr;
    }

    std::optional<PythonValue> fact(const std::string& name, Origin at) {
        const std::optional<Text> text = evaluation_.fact("python", name, at);
        const std::string word = text ? plain(*text) : "";
        return !text ? std::nullopt
                     : std::optional(word == "None"                      ? PythonValue()
                                     : word == "True" || word == "False" ? python_truth({word == "True"})
                                                                         : python_string(*text));
    }

    /// The items between commas, with `*list` and `**dictionary` unpacked. Those with a key or a name have it.
    std::vector<PythonValue> items_of(Tokens tokens) {
        std::vector<PythonValue> items;
        if (const std::vector<Tokens> parts = split_at(tokens, {"for", "in"});
            split_at(tokens, {"for"}).size() == 2 && parts.size() == 3 && split_at(parts[2], {"if"}).size() == 1) {
            for_each(parts[1], value_of(parts[2]),
                     [&] { items.emplace_back(value_of(parts[0])).doubt = evaluation_.doubt(); });
            return items;
        }
        for (const Tokens item : split_at(tokens, {","})) {
            const std::vector<Tokens> sides = split_at(item, {"=", ":"});
            if (!item.empty() && item[0].spelling.starts_with('*')) {
                const PythonValue more = value_of(item.subspan(1));
                std::ranges::move(more.all(), std::back_inserter(items));
                items.resize(items.size() + (more.items ? 0 : 1),
                             {PythonValue::Kind::string, unknown(item[0].at), {}, {unknown_letter}});
            } else if (!item.empty()) {
                items.emplace_back(value_of(sides.back())).key = sides.size() == 1 ? ""
                                                                 : item[sides[0].size()].spelling == "="
                                                                     ? spelling_of(sides[0])
                                                                     : plain(value_of(sides[0]).text);
            }
        }
        return items;
    }

    PythonValue value_of(Tokens tokens) {
        PythonValue value;
        evaluation_.spend(tokens.size());
        evaluation_.nested([&] { value = tokens.empty() ? PythonValue() : operation(tokens); });
        evaluation_.spend(value.text.size());
        return value;
    }

    PythonValue operation(Tokens tokens) {
        const Origin at = tokens[0].at;
        const std::vector<Tokens> choice = split_at(tokens, {"if", "else"});
        if (split_at(tokens, {","}).size() > 1) {
            return python_list(items_of(tokens));
        }
        if (choice.size() > 1 || split_at(tokens, {"for", "lambda", "=", ":=", ";"}).size() > 1) {
            const Truth truth = choice.size() == 3 ? evaluation_.test(at, [&] { return is_true(value_of(choice[1])); })
                                                   : Truth{false, at};
            return truth.doubt == 0 ? value_of(choice[truth.holds ? 0 : 2])
                                    : python_string(unknown(truth.doubt & ~foreign_mark));
        }
        for (const std::initializer_list<std::string_view> signs : {std::initializer_list<std::string_view>{"or"},
                                                                    {"and"},
                                                                    {"not"},
                                                                    {"==", "!=", "<", ">", "<=", ">=", "in", "is"},
                                                                    {"+", "-"},
                                                                    {"*", "/", "%", "|"}}) {
            const Tokens right = split_at(tokens, signs).back();
            if (right.size() < tokens.size()) {
                return binary(tokens.first(tokens.size() - right.size() - 1), tokens[tokens.size() - right.size() - 1],
                              right);
            }
        }
        return primary(tokens);
    }

    PythonValue binary(Tokens first, const PythonToken& sign, Tokens second) {
        if (sign.spelling == "not") { // It may be part of `not in` or `is not`.
            std::vector<PythonToken> rest(first.begin(), first.end());
            rest.insert(rest.end(), second.begin(), second.end());
            return python_truth(!is_true(value_of(rest)));
        }
        const PythonValue left = value_of(first);
        const Truth truth = is_true(left);
        if (sign.spelling != "and" && sign.spelling != "or") {
            const PythonValue right = value_of(second);
            evaluation_.spend(16 * (left.all().size() + right.all().size()));
            return first.empty() ? python_string(unknown(sign.at))
                                 : python_operation(sign.spelling, left, right, sign.at);
        }
        return truth.doubt != 0                         ? python_string(unknown(truth.doubt & ~foreign_mark))
               : truth.holds == (sign.spelling == "or") ? left
                                                        : value_of(second);
    }

    PythonValue primary(Tokens tokens) {
        const Origin at = tokens[0].at;
        const Tokens last = split_at(tokens, {".", "(", "[", "{"}).back();
        if (const PythonValue* const value = find(spelling_of(tokens))) {
            return *value;
        }
        if (is_imported(tokens)) {
            const bool is_number = spelling_of(tokens).find_first_not_of("0123456789") == std::string::npos;
            return is_number ? PythonValue{PythonValue::Kind::number, tokens[0].text}
                             : fact(spelling_of(tokens), at).value_or(python_string(unknown(at)));
        }
        if (last.size() == tokens.size() || last.empty()) {
            return python_string(text_of(tokens));
        }
        const Tokens owner = tokens.first(tokens.size() - last.size() - 1);
        const std::string& sign = tokens[owner.size()].spelling;
        const Tokens inside = last.first(last.size() - 1);
        if (owner.empty()) {
            return sign == "(" && !inside.empty()
                       ? value_of(inside)
                       : python_list(items_of(inside),
                                     sign == "{" ? PythonValue::Kind::dictionary : PythonValue::Kind::list);
        }
        if (sign == "(") {
            return call(owner, inside);
        }
        const PythonValue whole = value_of(owner);
        const PythonValue index = sign == "." ? python_string(last[0].text) : value_of(inside);
        if (whole.kind == PythonValue::Kind::dictionary && doubt_in(index.text) == 0) {
            return whole[plain(index.text)];
        }
        const std::size_t number = std::strtoul(plain(index.text).c_str(), nullptr, 10);
        if (index.kind == PythonValue::Kind::number && whole.items && number < whole.items->size() &&
            doubt_in(joined(whole.words(), "")) == 0) {
            return (*whole.items)[number];
        }
        return spelling_of(last) == "parent"
                   ? python_built_in(evaluation_, {"", "dirname", {}, {whole, {}}}).value_or(whole)
                   : unknown_from(whole, at);
    }

    /// Of strings that stand side by side.
    Text text_of(Tokens tokens) {
        Text text;
        for (const PythonToken& token : tokens) {
            TextView rest = token.text;
            for (std::size_t open = 0, close = 0;
                 token.kind == PythonToken::Kind::format_string &&
                 (close = plain(rest).find('}', open = plain(rest).find('{'))) < rest.size();) {
                const std::vector<std::vector<PythonToken>> inner =
                    python_lines(rest.subspan(open + 1, close - open - 1));
                const PythonValue value = inner.size() == 1 ? value_of(inner[0]) : python_list({});
                text += copied(rest.first(open)) + (value.items ? unknown(token.at) : value.text);
                rest = rest.subspan(close + 1);
            }
            text += token.kind == PythonToken::Kind::word ? unknown(token.at) : copied(rest);
        }
        return text;
    }

    PythonValue call_function(Tokens parameters, Lines body, const PythonCall& call) {
        Scope scope;
        for (const Tokens parameter : split_at(parameters, {","})) {
            const std::string name = parameter.empty() ? "" : parameter[0].spelling;
            const PythonValue given = !call.keywords[name].key.empty()       ? call.keywords[name]
                                      : scope.size() < call.arguments.size() ? call.arguments[scope.size()]
                                                                             : PythonValue();
            const bool has_default = split_at(parameter, {"="}).size() > 1;
            scope[name] = given.kind == PythonValue::Kind::none && has_default
                              ? value_of(split_at(parameter, {"="}).back())
                              : given;
        }
        scopes_.push_back(std::move(scope));
        evaluation_.in_scope([&] {
            run_block(body);
            if (!evaluation_.is_leaving()) {
                assign("return", {});
            }
        });
        PythonValue result = scopes_.back()["return"];
        scopes_.pop_back();
        return result;
    }

    PythonValue call(Tokens callee, Tokens inside) {
        PythonCall call = {
            spelling_of(callee), callee.back().spelling, {}, {}, python_list({}, PythonValue::Kind::dictionary),
            callee[0].at};
        if (callee.size() > 2 && !is_imported(callee.first(callee.size() - 2))) {
            call.receiver = value_of(callee.first(callee.size() - 2));
        }
        call.method =
            find(call.callee) != nullptr ? plain(find(call.callee)->text) : call.method; // Another name for it.
        std::vector<PythonValue> given = items_of(inside);
        std::ranges::partition_copy(given, std::back_inserter(call.arguments), std::back_inserter(*call.keywords.items),
                                    &std::string::empty, &PythonValue::key);
        call.arguments.resize(std::max<std::size_t>(call.arguments.size(), 2));
        std::optional<PythonValue> result = library_(call);
        if (const auto function = functions_.find(call.callee); !result && function != functions_.end()) {
            return call_function(function->second.first, function->second.second, call);
        }
        result = result ? result : call.callee == "dict" ? call.keywords : python_built_in(evaluation_, call);
        result = result || call.receiver ? result : fact(call.callee + "()", call.at);
        // What is not followed may change any list that it is given.
        given.push_back(call.receiver.value_or(PythonValue()));
        for (const PythonValue& argument : result ? std::span<PythonValue>() : given) {
            if (argument.items) {
                *argument.items = {{PythonValue::Kind::string, unknown(call.at), {}, {unknown_letter}}};
            }
        }
        return result.value_or(unknown_from(given.back(), call.at));
    }

    Evaluation& evaluation_;
    const PythonLibrary& library_;
    std::vector<Scope> scopes_; ///< The module's, and those of the functions that are running.
    std::map<std::string, std::pair<Tokens, Lines>> functions_; ///< Each one's parameters and body.
};

} // namespace

void run_python(Evaluation& evaluation, const std::filesystem::path& file, const PythonValue& environment,
                const PythonLibrary& library) {
    evaluation.in_file(file, [&](const Text& text) {
        Interpreter(evaluation, library,
                    {{"__file__", python_string(literal(file.native()))}, {"os.environ", environment}})
            .run_block(python_lines(text));
    });
}

} // namespace gpucompat::reading
