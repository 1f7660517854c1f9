#include "commands/build/reading/make_variables.h"

#include "base/syntax/text.h"

#include <algorithm>
#include <functional>

namespace gpucompat::reading {
namespace {

std::vector<Text> filtered_words(std::string_view function, TextView patterns, std::vector<Text> words) {
    const std::vector<Text> each = make_words(patterns);
    std::vector<Text> kept;
    for (Text& word : words) {
        Truth matches = {false, unknown_in(word)};
        for (const Text& pattern : each) {
            const bool is_match = stem_of(word, plain(pattern)).has_value();
            matches = any(matches, {is_match, is_match ? doubt_in(pattern) : unknown_in(pattern)});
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
    if (const Doubt hidden = unknown_in(TextView(word).subspan(start))) {
        return unknown(hidden);
    }
    if (function == "dir") {
        return start > 0 ? copied(TextView(word).first(start)) : literal("./");
    }
    return copied(function == "basename" ? TextView(word).first(dot)
                                         : TextView(word).subspan(function == "notdir" ? start : dot));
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
    return is_one_of(function, {"call", "or", "and"})                    ? std::string::npos
           : is_one_of(function, {"subst", "patsubst", "foreach", "if"}) ? 3
           : is_one_of(function, {"findstring", "filter", "filter-out", "word", "addprefix", "addsuffix"}) ? 2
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
            word = doubted(change(word), is_filled(word).doubt);
        }
        return joined(words, " ");
    };
    if (name == "subst" && !first.empty()) {
        return substituted(last, first, arguments[1]);
    }
    if (name == "patsubst" && doubt_in(first) == 0) {
        return each([&](const Text& word) {
            const std::optional<Text> stem = stem_of(word, plain(first));
            return !stem ? word : contains(plain(first), "%") ? with_stem(arguments[1], *stem) : arguments[1];
        });
    }
    if (name == "addprefix" || name == "addsuffix") {
        return each([&](const Text& word) { return name == "addprefix" ? first + word : word + first; });
    }
    if (is_one_of(name, {"dir", "notdir", "basename", "suffix"})) {
        return each([&](const Text& word) { return name_part(name, word); });
    }
    if (name == "filter" || name == "filter-out") {
        return joined(filtered_words(name, first, std::move(words)), " ");
    }
    if (name == "sort") {
        std::ranges::stable_sort(words, {}, [](const Text& word) { return std::pair(plain(word), doubt_in(word)); });
        words.erase(std::ranges::unique(words, {}, plain).begin(), words.end());
    }
    if (name == "strip" || name == "sort") {
        return joined(words, " ");
    }
    if (const Doubt doubt = doubt_in(joined(arguments, ""))) {
        const bool has_sure_first = name == "firstword" && !words.empty() && doubt_in(words[0]) == 0;
        return has_sure_first ? words[0] : unknown(doubt);
    }
    if (name == "findstring" || name == "words") {
        return name == "words"                       ? literal(std::to_string(words.size()))
               : contains(plain(last), plain(first)) ? first
                                                     : Text();
    }
    const std::size_t number = name == "firstword"  ? 1
                               : name == "lastword" ? words.size()
                                                    : std::strtoul(plain(first).c_str(), nullptr, 10);
    return !is_one_of(name, {"firstword", "lastword", "word"}) ? unknown(at)
           : number == 0 || number > words.size()              ? Text()
                                                               : words[number - 1];
}

} // namespace gpucompat::reading
