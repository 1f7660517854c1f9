#include "base/syntax/text.h"
#include "commands/build/reading/python.h"

#include <algorithm>

namespace gpucompat::reading {

using Held = PythonValue::Kind;

PythonValue PythonValue::operator[](const std::string& name) const {
    for (const PythonValue& item :
         kind == Kind::dictionary ? std::span<const PythonValue>(*items) : std::span(this, 1)) {
        if (kind != Kind::dictionary || item.key == name || item.key.starts_with(unknown_letter)) {
            return kind == Kind::dictionary && item.key == name ? item : unknown_from(item, origin_of(item.text));
        }
    }
    return {};
}

std::vector<PythonValue> PythonValue::all() const {
    return items ? *items : std::vector<PythonValue>(kind == Kind::none ? 0 : 1, *this);
}

std::vector<Text> PythonValue::words() const {
    std::vector<Text> texts;
    for (const PythonValue& item : all()) {
        texts.push_back(doubted(item.items ? unknown(0) : item.text, graver(doubt, item.doubt)));
    }
    return texts;
}

PythonValue python_string(Text text) {
    return {Held::string, std::move(text)};
}

PythonValue python_truth(Truth truth) {
    return truth.doubt != 0 ? python_string(unknown(truth.doubt))
                            : PythonValue{Held::number, literal(truth.holds ? "1" : "0")};
}

PythonValue python_list(std::vector<PythonValue> items, PythonValue::Kind kind) {
    return {kind, {}, std::make_shared<std::vector<PythonValue>>(std::move(items))};
}

PythonValue unknown_from(const PythonValue& value, Origin at) {
    const Doubt doubt = doubt_in(joined(value.words(), ""));
    return python_string(unknown(doubt > 1 && !value.items ? doubt : at));
}

Truth is_true(const PythonValue& value) {
    const bool has_sure_object = value.items && std::ranges::any_of(*value.items, [](const PythonValue& item) {
                                     return item.items && item.doubt == 0;
                                 });
    return has_sure_object || value.kind == Held::number ? Truth{plain(value.text) != "0"}
                                                         : is_filled(joined(value.words(), ""));
}

void set_entry(const PythonValue& dictionary, const std::string& key, PythonValue value, Doubt doubt) {
    const bool is_replaced =
        std::erase_if(*dictionary.items, [&](const PythonValue& item) { return item.key == key; }) > 0;
    PythonValue& entry = dictionary.items->emplace_back(
        is_replaced && doubt != 0 ? python_string(unknown(doubt & ~foreign_mark)) : std::move(value));
    entry.key = key;
    entry.doubt = doubt;
}

PythonValue python_operation(const std::string& sign, const PythonValue& left, const PythonValue& right, Origin at) {
    if (sign == "+" && (left.items || right.items)) {
        PythonValue sum = python_list(left.all());
        std::ranges::move(right.all(), std::back_inserter(*sum.items));
        return sum;
    }
    if ((sign == "+" || sign == "/") && left.kind == Held::string && right.kind == Held::string) {
        return python_string(left.text + literal(sign == "/" ? "/" : "") + right.text);
    }
    const Text first = joined(left.words(), ".");
    const Text second = joined(right.words(), ".");
    if (sign == "in" && right.kind == Held::dictionary && doubt_in(first) == 0) {
        return python_truth({right[plain(first)].kind != Held::none, right[plain(first)].doubt});
    }
    if (const Doubt doubt = doubt_in(first + second)) {
        return python_string(unknown(doubt));
    }
    const bool are_numbers = left.kind == right.kind && left.all().size() == right.all().size() && !first.empty() &&
                             left.all()[0].kind == Held::number;
    if (sign == "+" && are_numbers) {
        return {Held::number, literal(std::to_string(std::strtoul(plain(first).c_str(), nullptr, 10) +
                                                     std::strtoul(plain(second).c_str(), nullptr, 10)))};
    }
    const std::strong_ordering order =
        are_numbers ? compare_versions(plain(first), plain(second)) : plain(first) <=> plain(second);
    if (is_one_of(sign, {"==", "!=", "is"})) {
        return python_truth({(left.kind == right.kind && std::is_eq(order)) == (sign != "!=")});
    }
    const bool holds = std::is_eq(order) ? sign.ends_with('=') : std::is_lt(order) == sign.starts_with('<');
    return python_truth({holds, are_numbers && is_one_of(sign, {"<", "<=", ">", ">="}) ? 0 : at});
}

std::optional<PythonValue> python_built_in(Evaluation& evaluation, const PythonCall& call) {
    const PythonValue self = call.receiver.value_or(call.arguments[0]);
    const Text& first = call.arguments[0].text;
    const std::string& name = call.method;
    std::vector<PythonValue> items;
    if (self.kind == Held::dictionary && name == "get" && doubt_in(first) == 0) {
        const PythonValue found = self[plain(first)];
        return found.kind == Held::none ? call.arguments[1]
               : found.doubt != 0       ? python_string(unknown(found.doubt))
                                        : found;
    }
    if (self.kind == Held::list && is_one_of(name, {"append", "extend"})) {
        for (const PythonValue& item :
             name == "extend" ? call.arguments[0].all() : std::vector<PythonValue>{call.arguments[0]}) {
            self.items->emplace_back(item).doubt = graver(item.doubt, evaluation.doubt());
            evaluation.spend(item.text.size());
        }
        return PythonValue();
    }
    if (const std::vector<Text> words = self.words();
        self.kind == Held::list && name == "index" && doubt_in(joined(words, "")) == 0) {
        return PythonValue{Held::number,
                           literal(std::to_string(std::ranges::find(words, plain(first), plain) - words.begin()))};
    }
    if (self.kind == Held::string && name == "split" && call.receiver && first.size() < 2 && doubt_in(first) == 0) {
        std::ranges::transform(pieces_of(self.text, first.empty() ? " \t\n" : plain(first)), std::back_inserter(items),
                               python_string);
        return python_list(items);
    }
    if (call.callee.ends_with("path.join") || call.callee == "osp.join") {
        for (const PythonValue& part : call.arguments) {
            items.resize(plain(part.text).starts_with('/') ? 0 : items.size());
            items.insert(items.end(), part.kind != Held::none ? 1 : 0, part);
        }
        return python_string(joined(python_list(items).words(), "/"));
    }
    if (doubt_in(self.text) == 0 && is_one_of(name, {"dirname", "startswith"})) {
        return name == "dirname" ? python_string(literal(std::filesystem::path(plain(first)).parent_path().native()))
                                 : python_truth({plain(self.text).starts_with(plain(first)), doubt_in(first)});
    }
    if (is_one_of(name, {"bool", "int", "parse", "Version", "LooseVersion"}) && !call.receiver) {
        return name == "bool"                        ? python_truth(is_true(self))
               : doubt_in(first) == 0 && !self.items ? PythonValue{Held::number, first}
                                                     : unknown_from(self, call.at);
    }
    const bool keeps_value = call.receiver ? is_one_of(name, {"resolve", "absolute", "decode"})
                                           : is_one_of(name, {"str", "Path", "abspath", "realpath", "list", "sorted"});
    return !keeps_value ? std::nullopt : std::optional(self.items ? python_list(self.all()) : python_string(self.text));
}

} // namespace gpucompat::reading
