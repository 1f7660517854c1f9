#include "build/reading/make_functions.h"

#include "syntax/text.h"
#include "toolchain/version.h"

#include <algorithm>
#include <functional>

namespace gpucompat::reading {
namespace {

std::vector<Text> filtered_words(std::string_view function, TextView patterns, std::vector<Text> words) {
    const std::vector<Text> each = make_words(patterns);
    std::vector<Text> kept;
    for (Text& word : words) {
        Truth matches = {false, has_unknown(word) ? doubt_in(word) : 0};
        for (const Text& pattern : each) {
            const bool is_match = stem_of(word, plain(pattern)).has_value();
            matches = any(matches, {is_match, is_match || has_unknown(pattern) ? doubt_in(pattern) : 0});
        }
        if (matches.doubt != 0 || matches.holds == (function == "filter")) {
            kept.push_back(doubted(std::move(word), matches.doubt));
        }
    }
    return kept;
}

/// The part of a file's name that `dir`, `notdir`, `basename` and `suffix` give.
Text name_part(std::string_view function, const Text& word) {
    const std::string name = plain(word);
    const std::size_t start = name.rfind('/') + 1;
    const std::size_t dot = name.find('.', start) == std::string::npos ? name.size() : name.rfind('.');
    if (function == "dir") {
        return start > 0 ? copied(TextView(word).first(start)) : has_unknown(word) ? word : literal("./");
    }
    return copied(function == "basename" ? TextView(word).first(dot)
                                         : TextView(word).subspan(function == "notdir" ? start : dot));
}

Text word_at(const std::vector<Text>& words, std::size_t number, Origin doubt) {
    return number == 0 || number > words.size() ? Text() : doubted(words[number - 1], doubt);
}

} // namespace

std::vector<Text> make_words(TextView text) {
    return pieces_of(text, " \t\n");
}

std::optional<Text> stem_of(TextView word, std::string_view pattern) {
    const std::string name = plain(word);
    const std::size_t percent = pattern.find('%');
    if (percent == std::string_view::npos) {
        return name == pattern ? std::optional(Text()) : std::nullopt;
    }
    if (name.size() + 1 < pattern.size() || !name.starts_with(pattern.substr(0, percent)) ||
        !name.ends_with(pattern.substr(percent + 1))) {
        return std::nullopt;
    }
    return copied(word.subspan(percent, name.size() + 1 - pattern.size()));
}

Text with_stem(TextView pattern, TextView stem) {
    const std::size_t percent = plain(pattern).find('%');
    return percent == std::string::npos ? copied(pattern)
                                        : copied(pattern.first(percent)) + stem + pattern.subspan(percent + 1);
}

std::size_t argument_count(std::string_view function) {
    const auto is_among = [&](std::string_view names) { return contains(names, ' ' + std::string(function) + ' '); };
    return is_among(" call or and ")                                             ? std::string::npos
           : is_among(" subst patsubst foreach if ")                             ? 3
           : is_among(" findstring filter filter-out word addprefix addsuffix ") ? 2
                                                                                 : 1;
}

Text text_function(std::string_view name, const std::vector<Text>& arguments, Origin at) {
    if (arguments.size() != argument_count(name)) {
        return unknown(at);
    }
    const Text& first = arguments.front();
    const Text& last = arguments.back();
    std::vector<Text> words = make_words(last);
    const auto each = [&](const std::function<Text(const Text&)>& change) {
        for (Text& word : words) {
            word = doubted(change(word), has_unknown(word) ? 0 : doubt_in(word));
        }
        return joined(words, " ");
    };
    if (name == "subst") {
        return substituted(last, first, arguments[1]);
    }
    if (name == "patsubst") {
        const Text to = copied(stripped(arguments[1]));
        return each([&](const Text& word) {
            // A name that is not known may well match.
            const bool is_open = word.back().c == unknown_letter;
            const std::optional<Text> stem = is_open ? word : stem_of(word, plain(stripped(first)));
            return doubted(stem ? with_stem(to, *stem) : word, doubt_in(first));
        });
    }
    if (name == "addprefix" || name == "addsuffix") {
        return each([&](const Text& word) { return name == "addprefix" ? first + word : word + first; });
    }
    if (name == "dir" || name == "notdir" || name == "basename" || name == "suffix") {
        return each([&](const Text& word) { return name_part(name, word); });
    }
    if (name == "filter" || name == "filter-out") {
        return joined(filtered_words(name, first, std::move(words)), " ");
    }
    if (name == "findstring" && doubt_in(first + last) == 0) {
        return contains(plain(last), plain(first)) ? first : Text();
    }
    if (name == "firstword" || name == "lastword") {
        return word_at(words, name == "firstword" ? 1 : words.size(), doubt_in(last));
    }
    if (const Version number = leading_version(plain(stripped(first))); name == "word" && !number.empty()) {
        return word_at(words, static_cast<std::size_t>(number[0]), doubt_in(first + last));
    }
    if (name == "words" && doubt_in(last) == 0) {
        return literal(std::to_string(words.size()));
    }
    if (name == "sort") {
        std::ranges::stable_sort(words, {}, plain);
        words.erase(std::ranges::unique(words, {}, plain).begin(), words.end());
    }
    const bool keeps_words = name == "strip" || name == "sort" || name == "abspath" || name == "realpath";
    return keeps_words ? joined(words, " ") : unknown(at);
}

} // namespace gpucompat::reading
