#include "build/reading/script.h"

#include "syntax/text.h"
#include "toolchain/version.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

using NodeKind = ScriptNode::Kind;

/// "os.path.join" for a chain of names, and empty for anything else.
std::string dotted_name(const ScriptNode& node) {
    if (node.kind != NodeKind::attribute) {
        return node.kind == NodeKind::name ? node.word : "";
    }
    const std::string owner = dotted_name(node.parts[0]);
    return owner.empty() ? "" : owner + '.' + node.word;
}

} // namespace

void Script::run_file(const std::filesystem::path& file) {
    scopes_[0]["__file__"] = literal(file.native());
    scopes_[0].try_emplace("os.environ");
    evaluation_.in_file(file, [&](const Text& text) { run(files_.emplace_back(parse_script(text, dialect_))); });
}

Text Script::keyed(const Text& value, const std::string& key) {
    Text result = value.empty() ? script_list({}) : value;
    const std::uint16_t number = keys_.try_emplace(key, static_cast<std::uint16_t>(keys_.size() + 1)).first->second;
    for (Letter& letter : result) {
        letter.key = number;
    }
    return literal({&item_end, 1}) + result + literal({&item_end, 1});
}

Text Script::entry(TextView dictionary, const std::string& key) {
    const std::uint16_t number = keyed({}, key)[1].key;
    Text value;
    for (std::size_t i = 0; i < dictionary.size(); ++i) {
        const Letter& letter = dictionary[i];
        if (letter.key == number || (letter.key == 0 && letter.c == unknown_letter)) {
            value += !value.empty() && dictionary[i - 1].key != letter.key ? literal({&item_end, 1}) : Text();
            value.push_back({letter.c, 0, letter.origin, letter.doubt});
        }
    }
    return value;
}

void Script::assign(const ScriptNode& target, Text value) {
    if (target.kind == NodeKind::list) {
        const std::vector<Text> items = script_items(value);
        for (std::size_t i = 0; i < target.parts.size(); ++i) {
            assign(target.parts[i],
                   items.size() == target.parts.size() && doubt_in(value) == 0 ? items[i] : unknown(target.at));
        }
    } else if (target.kind == NodeKind::subscript) {
        const Text added = keyed(value, plain(value_of(target.parts[1])));
        Text whole = value_of(target.parts[0]);
        std::erase_if(whole, [&](const Letter& letter) { return letter.key == added[1].key; });
        // Only this entry is in doubt, wherever it stands among the others.
        const Text merged =
            evaluation_.assigned(keyed(subscript(target), plain(value_of(target.parts[1]))), added, item_end);
        const std::string name = dotted_name(target.parts[0]);
        (scopes_.back().contains(name) ? scopes_.back() : scopes_[0])[name] = whole + merged;
    } else if (const std::string name = dotted_name(target); !name.empty()) {
        // A function changes a list of the module's more often than it hides one.
        Settings& scope = scopes_.back().contains(name) || !scopes_[0].contains(name) ? scopes_.back() : scopes_[0];
        scope[name] = evaluation_.assigned(scope[name], std::move(value), item_end);
    }
}

void Script::bind(const ScriptNode& target, const Text& value) {
    if (target.kind == NodeKind::list) {
        for (const ScriptNode& part : target.parts) {
            bind(part, unknown(target.at));
        }
    } else {
        scopes_.back()[target.word] = value;
    }
}

void Script::run(const ScriptNode& statement) {
    const std::vector<ScriptNode>& parts = statement.parts;
    switch (statement.kind) {
    case NodeKind::block:
        for (std::size_t i = 0; i < parts.size() && !evaluation_.is_leaving(); ++i) {
            run(parts[i]);
        }
        break;
    case NodeKind::assignment:
        assign(parts[0], statement.word == "+="
                             ? script_operation("+", value_of(parts[0]), value_of(parts[1]), statement.at)
                             : value_of(parts[1]));
        break;
    case NodeKind::branches: {
        Branches branches(evaluation_);
        for (std::size_t i = 0; i < parts.size(); i += 2) {
            branches.take(parts[i].at, [&] { return is_true(value_of(parts[i])); }, [&] { run(parts[i + 1]); });
        }
        break;
    }
    case NodeKind::loop:
        evaluation_.for_each(script_items(value_of(parts[1])), [&](const Text& item) {
            bind(parts[0], item);
            run(parts[2]);
        });
        break;
    case NodeKind::function:
        functions_[statement.word] = &statement;
        break;
    case NodeKind::exit:
        if (!parts.empty()) {
            const Text value = value_of(parts[0]);
            scopes_.back()["return"] = evaluation_.assigned(scopes_.back()["return"], value, item_end);
        }
        evaluation_.leave(statement.word == "return"  ? Exit::scope
                          : statement.word == "break" ? Exit::loop
                                                      : Exit::iteration);
        break;
    default:
        value_of(statement);
    }
}

Text Script::variable(const ScriptNode& node) {
    const std::string name = dotted_name(node);
    for (const Settings* const scope : {&scopes_.back(), &scopes_.front()}) {
        if (const auto found = scope->find(name); found != scope->end() && !name.empty()) {
            return found->second;
        }
    }
    if (contains(" True true False false None ", ' ' + name + ' ')) {
        return literal(lowercase(name) == "true" ? "True" : "");
    }
    if (node.word == "parent") {
        return value_of(node.parts.empty() ? ScriptNode() : node.parts[0]) + literal("/..");
    }
    return evaluation_.fact("script", name, node.at)
        .value_or(evaluation_.fact("script", node.word, node.at).value_or(unknown(node.at)));
}

Text Script::list_of(const ScriptNode& node) {
    std::vector<Text> items;
    if (node.kind == NodeKind::comprehension) {
        evaluation_.for_each(script_items(value_of(node.parts[2])), [&](const Text& item) {
            bind(node.parts[1], item);
            Truth is_kept = {true, doubt_in(item)};
            for (const ScriptNode& condition : std::span(node.parts).subspan(3)) {
                is_kept = both(is_kept, is_true(value_of(condition)));
            }
            if (is_kept.holds || is_kept.doubt != 0) {
                items.push_back(doubted(value_of(node.parts[0]), is_kept.doubt));
            }
        });
        return script_list(items);
    }
    for (std::size_t i = 0; i < node.parts.size(); ++i) {
        const ScriptNode& part = node.parts[i];
        if (node.kind == NodeKind::dictionary && i + 1 < node.parts.size()) {
            const std::string key = plain(value_of(part));
            items.push_back(keyed(value_of(node.parts[++i]), key));
        } else if (part.kind == NodeKind::list && part.word == "(" && part.parts.size() == 2 && node.word == "[" &&
                   !plain(value_of(part.parts[0])).starts_with('-')) {
            // A pair in a list, as define_macros has them.
            items.push_back(joined(script_items(value_of(part)), "="));
        } else {
            items.push_back(value_of(part));
        }
    }
    return script_list(items);
}

Text Script::operation(const ScriptNode& node) {
    const Text left = value_of(node.parts[0]);
    const Truth truth = is_true(left);
    if (node.word == "not") {
        return truth.doubt != 0 ? unknown(node.at) : literal(truth.holds ? "" : "True");
    }
    if (node.word != "and" && node.word != "or") {
        if (node.word.ends_with("in") && dotted_name(node.parts[1]) == "os.environ") {
            const Text value = environment(plain(left));
            return script_operation(node.word == "in" ? "!=" : "==",
                                    value.empty() ? evaluation_.as_default({}, node.at) : value, {}, node.at);
        }
        return script_operation(node.word, left, value_of(node.parts[1]), node.at);
    }
    if (truth.doubt == 0) {
        return truth.holds == (node.word == "or") ? left : value_of(node.parts[1]);
    }
    Text right = value_of(node.parts[1]);
    const Truth other = is_true(right);
    if (other.doubt == 0 && (node.word == "and" ? !other.holds : plain(right) == "True")) {
        return right;
    }
    return either(left, right, item_end, truth.doubt);
}

Text Script::subscript(const ScriptNode& node) {
    const Text whole = value_of(node.parts[0]);
    const Text index = value_of(node.parts[1]);
    const Version number = node.parts[1].kind == NodeKind::constant ? leading_version(plain(index)) : Version();
    if (number.empty() || doubt_in(index) != 0) {
        return doubt_in(index) != 0 ? unknown(node.at) : entry(whole, plain(index));
    }
    const std::vector<Text> items = script_items(whole);
    const std::size_t at = static_cast<std::size_t>(number[0]);
    return doubt_in(whole) == 0 && at < items.size() && whole[0].c == item_end ? items[at] : unknown(node.at);
}

Text Script::value_of(const ScriptNode& node) {
    Text value;
    evaluation_.nested([&] {
        switch (node.kind) {
        case NodeKind::name:
        case NodeKind::attribute:
            value = variable(node);
            break;
        case NodeKind::constant:
            value = node.text;
            break;
        case NodeKind::concatenation:
            for (const ScriptNode& part : node.parts) {
                value += value_of(part);
            }
            break;
        case NodeKind::list:
        case NodeKind::dictionary:
        case NodeKind::comprehension:
            value = list_of(node);
            break;
        case NodeKind::choice: {
            const Truth truth = evaluation_.test(node.at, [&] { return is_true(value_of(node.parts[0])); });
            value = truth.doubt == 0 ? value_of(node.parts[truth.holds ? 1 : 2])
                                     : either(value_of(node.parts[1]), value_of(node.parts[2]), item_end, truth.doubt);
            break;
        }
        default:
            value = node.kind == NodeKind::operation   ? operation(node)
                    : node.kind == NodeKind::subscript ? subscript(node)
                    : node.kind == NodeKind::call      ? call(node)
                                                       : unknown(node.at);
        }
    });
    evaluation_.spend(value.size());
    return value;
}

std::optional<Text> Script::change_list(const ScriptNode& list, const ScriptCall& call) {
    if (call.method == "append" || call.method == "extend" || call.method == "insert" || call.method == "update") {
        assign(list, call.receiver + script_list({call.argument(call.method == "insert" ? 1 : 0)}));
    } else if (call.method == "remove" || call.method == "pop" || call.method == "clear") {
        evaluation_.under(call.at, [&] { assign(list, {}); });
        return unknown(call.at);
    } else if (call.method == "get" || call.method == "setdefault" || call.method == "getenv") {
        const std::string key = plain(call.argument(0));
        const bool is_environment = call.callee.starts_with("os.");
        Text value = is_environment ? environment(key) : entry(call.receiver, key);
        if (value.empty() && is_environment) {
            evaluation_.outcome.tested.push_back(key);
            const auto given = evaluation_.setup.switches.find(key);
            value = given != evaluation_.setup.switches.end() ? literal(given->second)
                                                              : evaluation_.as_default(call.argument(1), call.at);
        }
        value = value.empty() ? call.argument(1) : value;
        if (call.method == "setdefault") {
            assign({NodeKind::subscript,
                    "",
                    {list, {NodeKind::concatenation, "", {{NodeKind::constant, "", {}, 0, literal(key)}}}}},
                   value);
        }
        return value;
    } else {
        return std::nullopt;
    }
    return Text();
}

Text Script::call_function(const ScriptNode& function, const ScriptCall& call) {
    Settings scope;
    for (std::size_t i = 0; i + 1 < function.parts.size(); ++i) {
        const ScriptNode& parameter = function.parts[i];
        scope[parameter.word] = call.keywords.contains(parameter.word) ? call.keyword(parameter.word)
                                : i < call.arguments.size()            ? call.arguments[i]
                                : parameter.parts.empty()              ? unknown(call.at)
                                                                       : value_of(parameter.parts[0]);
    }
    scopes_.push_back(std::move(scope));
    const bool has_run = evaluation_.in_scope(function.word, [&] { run(function.parts.back()); });
    const Text result = has_run ? scopes_.back()["return"] : unknown(call.at);
    scopes_.pop_back();
    return result;
}

Text Script::call(const ScriptNode& node) {
    const ScriptNode& callee = node.parts[0];
    ScriptCall call = {.callee = dotted_name(callee), .method = callee.word, .at = node.at};
    if (callee.kind == NodeKind::attribute) {
        call.receiver = value_of(callee.parts[0]);
    }
    for (const ScriptNode& argument : std::span(node.parts).subspan(1)) {
        if (argument.kind != NodeKind::keyword) {
            call.arguments.push_back(value_of(argument));
        } else if (!argument.parts.empty()) {
            call.keywords[argument.word] = value_of(argument.parts[0]);
        }
    }
    if (const auto function = functions_.find(call.callee); function != functions_.end()) {
        return call_function(*function->second, call);
    }
    const std::string spelled = '(' + plain(call.argument(0)) + ')';
    std::optional<Text> result = evaluation_.fact("script", call.callee + spelled, node.at);
    result = result ? result : evaluation_.fact("script", plain(call.receiver) + '.' + call.method + spelled, node.at);
    result = result ? result : library_(call);
    result = result || callee.kind != NodeKind::attribute ? result : change_list(callee.parts[0], call);
    result = result ? result : script_function(call);
    return result.value_or(unknown(node.at));
}

} // namespace gpucompat::reading
