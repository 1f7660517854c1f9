#include "build/reading/traced_text.h"

#include <algorithm>

namespace gpucompat::reading {

Text literal(std::string_view text) {
    Text result(text.size());
    std::ranges::transform(text, result.begin(), [](char c) { return Letter{c}; });
    return result;
}

Text unknown(Origin at) {
    return {{.c = unknown_letter, .origin = at, .doubt = std::max(at, Origin{1})}};
}

std::string plain(TextView text) {
    std::string result(text.size(), '\0');
    std::ranges::transform(text, result.begin(), &Letter::c);
    return result;
}

Text copied(TextView text) {
    return {text.begin(), text.end()};
}

Text& operator+=(Text& text, TextView more) {
    text.insert(text.end(), more.begin(), more.end());
    return text;
}

Text operator+(Text text, TextView more) {
    text += more;
    return text;
}

bool has_unknown(TextView text) {
    return std::ranges::find(text, unknown_letter, &Letter::c) != text.end();
}

Origin doubt_in(TextView text) {
    const auto found = std::ranges::find_if(text, &Letter::doubt);
    return found == text.end() ? 0 : found->doubt;
}

Text doubted(Text text, Origin doubt) {
    for (std::size_t i = 0; doubt != 0 && i < text.size(); ++i) {
        text[i].doubt = text[i].doubt != 0 ? text[i].doubt : doubt;
    }
    return text;
}

Origin origin_of(TextView text) {
    const auto found = std::ranges::find_if(text, &Letter::origin);
    return found == text.end() ? 0 : found->origin;
}

TextView stripped(TextView text) {
    const auto is_blank = [](const Letter& letter) { return letter.c == ' ' || letter.c == '\t' || letter.c == '\n'; };
    while (!text.empty() && is_blank(text.front())) {
        text = text.subspan(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text = text.first(text.size() - 1);
    }
    return text;
}

std::vector<Text> pieces_of(TextView text, std::string_view separators) {
    std::vector<Text> pieces;
    for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
        if (i == text.size() || separators.find(text[i].c) != std::string_view::npos) {
            if (i > start) {
                pieces.push_back(copied(text.subspan(start, i - start)));
            }
            start = i + 1;
        }
    }
    return pieces;
}

Text joined(std::span<const Text> pieces, std::string_view separator) {
    const Text between = literal(separator);
    Text result;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        result += i > 0 ? TextView(between) : TextView();
        result += pieces[i];
    }
    return result;
}

std::vector<Text> prefixed(std::string_view prefix, std::vector<Text> pieces) {
    for (Text& piece : pieces) {
        piece = literal(prefix) + piece;
    }
    return pieces;
}

Text substituted(TextView text, TextView from, TextView to) {
    constexpr std::size_t longest_result = std::size_t{1} << 20U;
    const std::string whole = plain(text);
    const std::string part = plain(from);
    Text result;
    std::size_t start = 0;
    for (std::size_t at = 0; !part.empty() && (at = whole.find(part, start)) != std::string::npos;) {
        if (result.size() > longest_result) {
            return unknown(origin_of(to));
        }
        result += text.subspan(start, at - start);
        result += doubted(copied(to), doubt_in(text.subspan(at, part.size())));
        start = at + part.size();
    }
    return doubted(std::move(result) + text.subspan(start), doubt_in(from));
}

Text either(const Text& before, const Text& after, char separator, Origin doubt) {
    constexpr std::size_t longest_in_doubt = std::size_t{1} << 16U;
    const auto is_same = [](const Letter& a, const Letter& b) { return a.c == b.c && a.origin == b.origin; };
    const std::size_t shorter = std::min(before.size(), after.size());
    std::size_t head = 0;
    while (head < shorter && is_same(before[head], after[head])) {
        ++head;
    }
    std::size_t tail = 0;
    while (head + tail < shorter && is_same(before[before.size() - tail - 1], after[after.size() - tail - 1])) {
        ++tail;
    }
    Text middle = copied(TextView(before).subspan(head, before.size() - head - tail));
    const TextView other = TextView(after).subspan(head, after.size() - head - tail);
    if (!middle.empty() && !other.empty()) {
        middle.push_back({.c = separator, .key = middle.back().key});
    }
    middle += other;
    middle = middle.size() > longest_in_doubt ? unknown(doubt) : doubted(std::move(middle), doubt);
    return copied(TextView(before).first(head)) + middle + TextView(before).last(tail);
}

Truth operator!(Truth truth) {
    return {!truth.holds, truth.doubt};
}

Truth both(Truth a, Truth b) {
    if ((!a.holds && a.doubt == 0) || (!b.holds && b.doubt == 0)) {
        return {false};
    }
    return {a.holds && b.holds, a.doubt != 0 ? a.doubt : b.doubt};
}

Truth any(Truth a, Truth b) {
    return !both(!a, !b);
}

} // namespace gpucompat::reading
