#include "tools/fix/call_pattern.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpucompat::fix {
namespace {

bool is_null_literal(std::string_view text) {
    return is_one_of(text, {"NULL", "0"});
}

std::string value_of(const MatchedCall& call, const CallPattern::Slot& slot) {
    const auto bound = call.bound.find(slot.variable);
    if (bound == call.bound.end()) {
        const auto omitted = std::ranges::find(call.pattern.slots, slot.variable, &CallPattern::Slot::variable);
        const std::string& text =
            slot.variable.empty() || omitted == call.pattern.slots.end() ? slot.text : omitted->fallback;
        const bool modern = std::ranges::count(call.file.tokens(), "nullptr", &Token::text) > 0;
        return text == "NULL" && modern ? "nullptr" : text;
    }
    const std::string text = call.file.written(bound->second);
    const bool bare = slot.is_variable() || contains(slot.text, "($") || is_operand(call.file, bound->second);
    return replaced(slot.text, '$' + slot.variable, bare ? text : '(' + text + ')');
}

bool has_comment(const SourceFile& file, std::size_t begin, std::size_t end) {
    const auto comment = std::ranges::lower_bound(file.comments(), begin, {}, &Token::offset);
    return comment != file.comments().end() && comment->offset < end;
}

/// An argument takes the comma before it along, or the one after it if nothing stays in front.
void drop_argument(const MatchedCall& call, std::size_t index, std::size_t staying_before,
                   std::vector<TextEdit>& edits) {
    const SourceFile& file = call.file;
    const TokenRange argument = call.arguments[index];
    if (staying_before == 0) {
        const bool last = index + 1 == call.arguments.size();
        const std::size_t end = file.tokens()[argument.end - (last ? 1 : 0)].end();
        edits.push_back({begin_of(file, argument), end + (!last && file.text()[end] == ' ' ? 1 : 0), ""});
        return;
    }
    const Token& comma = file.tokens()[argument.first - 1];
    if (has_comment(file, comma.offset, begin_of(file, argument))) {
        edits.push_back({comma.offset, comma.end(), ""});
        edits.push_back({begin_of(file, argument), end_of(file, argument), ""});
    } else {
        edits.push_back({comma.offset, end_of(file, argument), ""});
    }
}

/// Turns the arguments from `from` up to `from_end` into the slots from `to` up to `to_end`.
void reshape_run(const MatchedCall& call, std::size_t from, std::size_t from_end, const CallPattern& target,
                 std::size_t to, std::size_t to_end, std::vector<TextEdit>& edits) {
    const SourceFile& file = call.file;
    for (; from < from_end && to < to_end; ++from, ++to) {
        if (call.pattern.slots[from].text != target.slots[to].text) {
            const TokenRange argument = call.arguments[from];
            edits.push_back({begin_of(file, argument), end_of(file, argument), value_of(call, target.slots[to])});
        }
    }
    for (; from < from_end; ++from) {
        drop_argument(call, from, to, edits);
    }
    std::vector<std::string> added;
    for (; to < to_end; ++to) {
        added.push_back(value_of(call, target.slots[to]));
    }
    if (!added.empty()) {
        const std::size_t at = from > 0 ? end_of(file, call.arguments[from - 1]) : file.tokens()[call.name + 1].end();
        const std::string_view comma_after = from == 0 && !call.arguments.empty() ? ", " : "";
        edits.push_back({at, at, fmt::format("{}{}{}", from > 0 ? ", " : "", fmt::join(added, ", "), comma_after)});
    }
}

/// Moves the lines that were aligned under the first argument, as the name grows or shrinks.
void realign(const MatchedCall& call, const std::string& name, std::vector<TextEdit>& edits) {
    const SourceFile& file = call.file;
    const Token& open = file.tokens()[call.name + 1];
    const std::size_t old_size = file.spelling(call.name).size();
    const std::size_t shrink = old_size - std::min(old_size, name.size());
    const std::size_t growth = name.size() - std::min(old_size, name.size());
    for (const TokenRange argument : call.arguments) {
        const std::size_t begin = begin_of(file, argument);
        const TextEdit shift = {begin - shrink, begin, std::string(growth, ' ')};
        if (file.line_of(begin) > file.line_of(file.tokens()[argument.first - 1].offset) &&
            file.column_of(begin) == file.column_of(open.end()) &&
            file.text().substr(0, begin).ends_with(std::string(shrink + 1, ' ')) &&
            std::ranges::none_of(edits, [&](const TextEdit& edit) { return clash(edit, shift); })) {
            edits.push_back(shift);
        }
    }
}

} // namespace

CallPattern::CallPattern(const std::string& text) : name(text.substr(0, text.find('('))) {
    const SourceFile call("", text);
    for (const TokenRange argument :
         arguments_of(call, call.token_at(name.size()) - 1).value_or(std::vector<TokenRange>())) {
        const bool optional = argument.end - argument.first == 3 && call.spelling(argument.first + 1) == "=";
        Slot& slot = slots.emplace_back();
        slot.text = optional ? std::string(call.spelling(argument.first)) : call.written(argument);
        slot.fallback = optional ? call.spelling(argument.end - 1) : "";
        for (std::size_t i = argument.first; i < argument.end; ++i) {
            slot.variable = call.spelling(i).starts_with('$') ? call.spelling(i).substr(1) : slot.variable;
        }
    }
}

std::vector<std::string> CallPattern::variables() const {
    std::vector<std::string> names;
    for (const Slot& slot : slots) {
        if (!slot.variable.empty() && std::ranges::count(names, slot.variable) == 0) {
            names.push_back(slot.variable);
        }
    }
    return names;
}

std::string CallPattern::with_names() const {
    return name + replaced(fmt::format("({})", fmt::join(slots | std::views::transform(&Slot::text), ", ")), "$", "");
}

std::optional<MatchedCall> match_call(const SourceFile& file, std::size_t name, const CallPattern& pattern) {
    const std::optional<std::vector<TokenRange>> arguments = arguments_of(file, name);
    if (!arguments || arguments->size() > pattern.slots.size()) {
        return std::nullopt;
    }
    MatchedCall call = {file, name, *arguments, pattern, {}};
    for (std::size_t i = 0; i < pattern.slots.size(); ++i) {
        const CallPattern::Slot& slot = pattern.slots[i];
        bool fits = false;
        if (i >= arguments->size()) {
            fits = !slot.fallback.empty() || is_null_literal(slot.text);
        } else if (const TokenRange argument = call.arguments[i]; slot.is_variable()) {
            const auto [earlier, is_new] = call.bound.emplace(slot.variable, argument);
            fits = is_new || (squeezed(file, earlier->second) == squeezed(file, argument) && is_pure(file, argument));
        } else {
            fits = is_null_literal(slot.text) ? is_null(file, argument)
                                              : squeezed(file, argument) == replaced(slot.text, " ", "");
        }
        if (!fits) {
            return std::nullopt;
        }
    }
    return call;
}

bool evaluates_once(const MatchedCall& call, const CallPattern& target) {
    const bool in_macro_body = call.file.tokens()[call.name].directive != no_index;
    return std::ranges::all_of(call.bound, [&](const auto& binding) {
        return std::ranges::count(target.slots, binding.first, &CallPattern::Slot::variable) == 1 ||
               (!in_macro_body && is_pure(call.file, binding.second));
    });
}

std::vector<TextEdit> reshape(const MatchedCall& call, const CallPattern& target) {
    std::vector<TextEdit> edits;
    const std::size_t given = call.arguments.size();
    std::size_t from = 0;
    std::size_t to = 0;
    for (std::size_t next = 0; next < target.slots.size(); ++next) {
        std::size_t kept = from;
        while (kept < given && call.pattern.slots[kept].text != target.slots[next].text) {
            ++kept;
        }
        if (kept < given && target.slots[next].is_variable()) {
            reshape_run(call, from, kept, target, to, next, edits);
            from = kept + 1;
            to = next + 1;
        }
    }
    reshape_run(call, from, given, target, to, target.slots.size(), edits);
    if (const std::string_view name = unqualified(call.pattern.name); target.name != call.pattern.name) {
        // A qualifier that the pattern spells goes with the name.
        const bool qualified = name != call.pattern.name && call.file.spelling(call.name - 1) == "::";
        const TokenRange old = {call.name - (qualified ? 2 : 0), call.name + 1};
        realign(call, target.name, edits);
        edits.push_back({begin_of(call.file, old), end_of(call.file, old), target.name});
    }
    return edits;
}

} // namespace gpucompat::fix
