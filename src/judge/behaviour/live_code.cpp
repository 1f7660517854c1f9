#include "judge/behaviour/live_code.h"

#include "base/syntax/arguments.h"
#include "base/syntax/refs.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {

LiveCode::LiveCode(const Context& context, const SourceFile& file) : file_(file) {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < file.tokens().size(); ++i) {
        if (file.tokens()[i].directive != no_index || !context.is_active(file.path(), file.tokens()[i].offset)) {
            continue;
        }
        const std::size_t at = tokens_.size();
        tokens_.push_back(i);
        partners_.push_back(no_index);
        if (is(at, {"(", "[", "{"})) {
            open.push_back(at);
        } else if (is(at, {")", "]", "}"}) && !open.empty()) {
            partners_[at] = open.back();
            partners_[open.back()] = at;
            open.pop_back();
        }
    }
}

bool LiveCode::is(std::size_t at, std::initializer_list<std::string_view> words) const {
    return is_one_of(word(at), words);
}

std::size_t LiveCode::position_of(std::size_t offset) const {
    const std::size_t index = file_.token_at(offset);
    const auto found = std::ranges::lower_bound(tokens_, index);
    return found != tokens_.end() && *found == index ? static_cast<std::size_t>(found - tokens_.begin()) : no_index;
}

std::vector<std::size_t> LiveCode::mentions(std::string_view name, TokenRange range) const {
    std::vector<std::size_t> found;
    for (std::size_t at = range.first; at < range.end; ++at) {
        if (word(at) == name) {
            found.push_back(at);
        }
    }
    return found;
}

std::vector<TokenRange> LiveCode::arguments(std::size_t at) const {
    const std::size_t close = word(at + 1) == "(" ? partner(at + 1) : no_index;
    if (close == no_index) {
        return {};
    }
    const auto position_from = [this](std::size_t index) {
        return static_cast<std::size_t>(std::ranges::lower_bound(tokens_, index) - tokens_.begin());
    };
    const auto is_live = [this](std::size_t index) { return std::ranges::binary_search(tokens_, index); };
    std::vector<TokenRange> ranges =
        split_at_commas(file_, {tokens_[at + 1] + 1, tokens_[close]}, is_live).value_or(std::vector<TokenRange>());
    for (TokenRange& range : ranges) {
        range = {position_from(range.first), position_from(range.end)};
    }
    return ranges;
}

TokenRange LiveCode::rest_of_function(std::size_t at) const {
    std::size_t end = size();
    for (std::size_t i = at; i < size(); ++i) {
        if (partner(i) != no_index && partner(i) > i) {
            i = partner(i);
        } else if (word(i) == "}" && is(partner(i) - 1, {")", "const", "noexcept", "override"})) {
            end = i;
        }
    }
    return {at, end};
}

TokenRange LiveCode::operand(std::size_t at) const {
    TokenRange range = {at, at + 1};
    while (is(range.first - 1, {".", "->"}) && range.first >= 2) {
        range.first -= 2;
        while (is(range.first, {"]", ")"}) && partner(range.first) != no_index) {
            range.first = partner(range.first);
            range.first -= is(range.first - 1, TokenKind::identifier) || word(range.first - 1) == "]" ? 1U : 0U;
        }
    }
    while (true) {
        const std::size_t before = range.first - 1;
        const bool is_enclosed = word(before) == "(" && partner(before) == range.end;
        if (word(before) == ")" && partner(before) != no_index && is(partner(before) + 1, TokenKind::identifier) &&
            !is(partner(before) - 1, {"if", "while", "for"})) {
            range.first = partner(before);
        } else if (is_enclosed && word(before - 1) == ">") {
            std::size_t cast = before;
            while (cast > 0 && before - cast < 16 && !word(cast).ends_with("_cast")) {
                --cast;
            }
            if (!word(cast).ends_with("_cast")) {
                return range;
            }
            range = {cast, range.end + 1};
        } else if (is_enclosed && (!is(before - 1, TokenKind::identifier) || word(before - 1) == "return")) {
            range = {before, range.end + 1};
        } else {
            return range;
        }
    }
}

bool LiveCode::is_under_version_test(std::size_t at) const {
    const IfTree outline(file_);
    for (std::size_t branch = outline.around_token(tokens_[at]); branch != no_index; branch = outline.around(branch)) {
        for (const std::size_t i : outline.branches_up_to(branch)) {
            const std::string text = DirectiveRef{&file_, i}.text();
            if ((contains(text, "_VER") || contains(text, "_MAJOR")) && !outline.defines_own_macro(i)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace gpucompat
