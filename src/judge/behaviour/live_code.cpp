#include "judge/behaviour/live_code.h"

#include "base/syntax/refs.h"

#include <algorithm>

namespace gpucompat {

LiveCode::LiveCode(const Context& context, const SourceFile& file)
    : SourceFile(
          file.path(),
          live_text(file, [&](std::size_t i) { return context.is_active(file.path(), file.tokens()[i].offset); })),
      whole(file) {}

std::vector<std::size_t> LiveCode::mentions(std::string_view name, TokenRange range) const {
    std::vector<std::size_t> found;
    for (range.end = std::min(range.end, tokens().size()); (range.first = find(range, {name})) < range.end;) {
        found.push_back(range.first++);
    }
    return found;
}

TokenRange LiveCode::rest_of_function(std::size_t at) const {
    std::size_t end = tokens().size();
    for (std::size_t i = at; i < tokens().size(); ++i) {
        if (is(i, {"(", "[", "{"})) {
            i = std::min(matching_bracket(i), tokens().size());
        } else if (spelling(i) == "}" && is(matching_bracket(i) - 1, {")", "const", "noexcept", "override"})) {
            end = i;
        }
    }
    return {at, end};
}

TokenRange LiveCode::operand(std::size_t at) const {
    TokenRange range = {at, at + 1};
    while (is(range.first - 1, {".", "->"}) && range.first >= 2) {
        range.first -= 2;
        while (is(range.first, {"]", ")"}) && matching_bracket(range.first) != no_index) {
            range.first = matching_bracket(range.first);
            range.first -= is(range.first - 1, TokenKind::identifier) || spelling(range.first - 1) == "]" ? 1U : 0U;
        }
    }
    while (true) {
        const std::size_t before = range.first - 1;
        const bool is_enclosed = spelling(before) == "(" && matching_bracket(before) == range.end;
        if (spelling(before) == ")" && matching_bracket(before) != no_index &&
            is(matching_bracket(before) + 1, TokenKind::identifier) &&
            !is(matching_bracket(before) - 1, {"if", "while", "for"})) {
            range.first = matching_bracket(before);
        } else if (is_enclosed && spelling(before - 1) == ">") {
            std::size_t cast = before;
            while (cast > 0 && before - cast < 16 && !spelling(cast).ends_with("_cast")) {
                --cast;
            }
            if (!spelling(cast).ends_with("_cast")) {
                return range;
            }
            range = {cast, range.end + 1};
        } else if (is_enclosed && (!is(before - 1, TokenKind::identifier) || spelling(before - 1) == "return")) {
            range = {before, range.end + 1};
        } else {
            return range;
        }
    }
}

bool LiveCode::is_under_version_test(std::size_t at) const {
    const IfTree outline(whole);
    for (std::size_t branch = outline.around_token(whole.token_at(tokens()[at].offset)); branch != no_index;
         branch = outline.around(branch)) {
        for (const std::size_t i : outline.branches_up_to(branch)) {
            const std::string text = DirectiveRef{&whole, i}.text();
            if ((contains(text, "_VER") || contains(text, "_MAJOR")) && !outline.defines_own_macro(i)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace gpucompat
