#include "build/reading/script.h"
#include "syntax/text.h"
#include "toolchain/version.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

Text as_boolean(bool holds) {
    return literal(holds ? "True" : "");
}

bool is_script_list(TextView value) {
    return !value.empty() && value[0].c == item_end;
}

/// `{}`, `{0}` and `{name}` of Python, and `@0@` of Meson.
Text formatted(const ScriptCall& call) {
    Text result = call.receiver;
    for (const auto& [name, value] : call.keywords) {
        result = substituted(result, literal('{' + name + '}'), value);
    }
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const std::string number = std::to_string(i);
        result = substituted(result, literal('{' + number + '}'), call.arguments[i]);
        result = substituted(result, literal('@' + number + '@'), call.arguments[i]);
        if (const std::size_t at = plain(result).find("{}"); at != std::string::npos) {
            result = copied(TextView(result).first(at)) + call.arguments[i] + TextView(result).subspan(at + 2);
        }
    }
    return result;
}

Text with_percent_filled(Text format, const std::vector<Text>& values) {
    for (const Text& value : values) {
        if (const std::size_t at = plain(format).find('%'); at != std::string::npos && at + 1 < format.size()) {
            format = copied(TextView(format).first(at)) + value + TextView(format).subspan(at + 2);
        }
    }
    return format;
}

std::optional<Text> string_method(const ScriptCall& call) {
    const Text& self = call.receiver;
    const Text first = call.argument(0);
    const std::string& method = call.method;
    if (method == "format" || method == "replace") {
        return method == "format" ? formatted(call) : substituted(self, first, call.argument(1));
    }
    if (method == "join") {
        return joined(script_items(first), plain(self));
    }
    if (method == "split" && first.size() < 2) {
        return script_list(pieces_of(self, first.empty() ? " \t\n" : plain(first)));
    }
    if (contains(" strip copy resolve absolute to_string to_int ", ' ' + method + ' ') && first.empty()) {
        return is_script_list(self) ? self : copied(stripped(self));
    }
    if (doubt_in(self + first) != 0) {
        return std::nullopt;
    }
    if (method == "startswith" || method == "contains") {
        return method == "contains" ? script_operation("in", first, self, call.at)
                                    : as_boolean(plain(self).starts_with(plain(first)));
    }
    if (method == "version_compare") {
        const std::size_t number = std::min(plain(first).find_first_not_of("<>=! "), first.size());
        return script_operation(std::string(trimmed(plain(first).substr(0, number))), self,
                                copied(TextView(first).subspan(number)), call.at);
    }
    return method == "lower" ? std::optional(literal(lowercase(plain(self)))) : std::nullopt;
}

} // namespace

Text script_list(const std::vector<Text>& items) {
    const std::string end = {item_end};
    return literal(end) + joined(items, end) + literal(end);
}

std::vector<Text> script_items(TextView value) {
    return pieces_of(value, {&item_end, 1});
}

Truth is_true(TextView value) {
    return {!script_items(value).empty() && plain(value) != "0", doubt_in(value)};
}

Text script_operation(const std::string& sign, const Text& left, const Text& right, Origin at) {
    if (sign == "+") {
        const bool has_list = is_script_list(left) || is_script_list(right);
        return has_list ? script_list({left, right}) : left + right;
    }
    if (sign == "%" || sign == "/") {
        return sign == "%" ? with_percent_filled(left, script_items(right)) : left + literal("/") + right;
    }
    if (doubt_in(left + right) != 0) {
        return unknown(at);
    }
    const std::string a = plain(left);
    const std::string b = plain(right);
    if (sign == "in" || sign == "not in") {
        return as_boolean((is_script_list(right) ? contains(b, item_end + a + item_end) : contains(b, a)) ==
                          (sign == "in"));
    }
    const bool are_numbers = !leading_version(a).empty() && !leading_version(b).empty();
    if (sign == "==" || sign == "is" || sign == "!=" || sign == "is not") {
        return as_boolean((a == b) == (sign == "==" || sign == "is"));
    }
    if (!are_numbers || sign.empty() || (sign[0] != '<' && sign[0] != '>')) {
        return unknown(at);
    }
    const std::strong_ordering order = compare_versions(a, b);
    return as_boolean(std::is_eq(order) ? sign.ends_with('=') : std::is_lt(order) == (sign[0] == '<'));
}

std::optional<Text> script_function(const ScriptCall& call) {
    if (call.callee.ends_with("path.join") || call.callee == "osp.join" || call.callee == "join_paths") {
        return joined(call.arguments, "/");
    }
    if (call.method == "dirname") {
        return call.argument(0) + literal("/..");
    }
    if (call.callee == "bool") {
        return script_operation(
            "!=", is_true(call.argument(0)).holds || doubt_in(call.argument(0)) != 0 ? call.argument(0) : Text(), {},
            call.at);
    }
    if (call.arguments.size() == 1 && contains(" str int list tuple sorted set Path abspath realpath relpath Version "
                                               "LooseVersion parse ",
                                               ' ' + call.method + ' ')) {
        return call.arguments[0];
    }
    if (call.callee == "shlex.split") {
        return script_list(pieces_of(call.argument(0), " "));
    }
    return call.callee == call.method ? std::nullopt : string_method(call);
}

} // namespace gpucompat::reading
