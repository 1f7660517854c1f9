#include "commands/build/reading/traced_text.h"

#include "commands/compdb/file_kind.h"

#include <algorithm>

namespace gpucompat::reading {

Text literal(std::string_view text) {
    Text result(text.size());
    std::ranges::transform(text, result.begin(), [](char c) { return Letter{c}; });
    return result;
}

Text unknown(Doubt doubt) {
    return {{.c = unknown_letter, .doubt = std::max(doubt, Doubt{1})}};
}

Text foreign(Origin at) {
    return unknown(at | foreign_mark);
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

Doubt doubt_in(TextView text) {
    Doubt doubt = 0;
    for (const Letter& letter : text) {
        doubt = graver(doubt, letter.doubt);
    }
    return doubt;
}

Doubt unknown_in(TextView text) {
    Doubt doubt = 0;
    for (const Letter& letter : text) {
        doubt = letter.c == unknown_letter ? graver(doubt, letter.doubt) : doubt;
    }
    return doubt;
}

Text doubted(Text text, Doubt doubt) {
    for (std::size_t i = 0; doubt != 0 && i < text.size(); ++i) {
        text[i].doubt = text[i].c == unknown_letter ? text[i].doubt : graver(text[i].doubt, doubt);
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

void add_all(std::vector<Text>& words, std::vector<Text> more) {
    std::ranges::move(more, std::back_inserter(words));
}

std::vector<Text> prefixed(std::string_view prefix, std::vector<Text> pieces) {
    for (Text& piece : pieces) {
        piece = literal(prefix) + piece;
    }
    return pieces;
}

Text substituted(TextView text, TextView from, TextView to) {
    constexpr std::size_t longest_result = std::size_t{1} << 23U;
    const std::string whole = plain(text);
    const std::string part = plain(from);
    if (doubt_in(from) != 0) {
        return unknown(graver(doubt_in(from), origin_of(text)));
    }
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
    return std::move(result) + text.subspan(start);
}

Text either(const Text& before, const Text& after, char separator, Doubt doubt) {
    const auto is_folder = [](const Text& text) {
        const std::string name = plain(stripped(text));
        return is_foreign(unknown_in(text)) && name.size() == 1
                   ? true
                   : name.starts_with('/') && name.find_first_of(" ;") == std::string::npos && !source_language(name) &&
                         name.find("/lib", name.rfind('/')) == std::string::npos;
    };
    if (plain(before) == plain(after) && doubt_in(before + after) == 0) {
        return before;
    }
    if (is_folder(before) && is_folder(after)) {
        return foreign(doubt);
    }
    const auto is_same = [](const Letter& a, const Letter& b) { return a.c == b.c && a.origin == b.origin; };
    const std::size_t head =
        static_cast<std::size_t>(std::ranges::mismatch(before, after, is_same).in1 - before.begin());
    std::size_t tail = 0;
    while (head + tail < std::min(before.size(), after.size()) &&
           is_same(before[before.size() - tail - 1], after[after.size() - tail - 1])) {
        ++tail;
    }
    Text middle = copied(TextView(before).subspan(head, before.size() - head - tail));
    const TextView other = TextView(after).subspan(head, after.size() - head - tail);
    if (!middle.empty() && !other.empty()) {
        middle.push_back({separator});
    }
    // A letter that both have may be certain in only one.
    const bool is_surer = doubt_in(TextView(after).first(head)) == 0;
    return copied(TextView(is_surer ? before : after).first(head)) + doubted(std::move(middle) + other, doubt) +
           TextView(before).last(tail);
}

Truth operator!(Truth truth) {
    return {!truth.holds, truth.doubt};
}

Truth both(Truth a, Truth b) {
    if ((!a.holds && a.doubt == 0) || (!b.holds && b.doubt == 0)) {
        return {false};
    }
    return {a.holds && b.holds, graver(a.doubt, b.doubt)};
}

Truth any(Truth a, Truth b) {
    return !both(!a, !b);
}

Truth is_filled(TextView text) {
    const bool surely = std::ranges::any_of(text, [](const Letter& l) { return l.doubt == 0 && l.c > ' '; });
    return {!stripped(text).empty(), surely ? 0 : doubt_in(text)};
}

Truth are_equal(TextView a, TextView b) {
    const Doubt doubt = graver(doubt_in(a), doubt_in(b));
    if (doubt != 0 && (a.empty() || b.empty())) {
        return !is_filled(a.empty() ? b : a);
    }
    return {plain(a) == plain(b), doubt};
}

} // namespace gpucompat::reading
