#include "base/syntax/text.h"
#include "commands/build/reading/cmake_targets.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

class Expressions {
public:
    Expressions(Evaluation& evaluation, TextView text, const std::string& language, const Text& configuration)
        : evaluation_(evaluation), text_(text), language_(language), configuration_(configuration) {}

    /// Up to one of `ends` outside any inner expression.
    Text until(std::string_view ends) {
        Text result;
        for (; at_ < text_.size() && !contains(ends, {&text_[at_].c, 1}); ++at_) {
            if (text_[at_].c != '$' || at_ + 1 == text_.size() || text_[at_ + 1].c != '<') {
                result.push_back(text_[at_]);
                continue;
            }
            const Letter dollar = text_[at_];
            at_ += 2;
            evaluation_.nested([&] {
                const Text name = until(":>");
                const Text rest = at_ < text_.size() && text_[at_].c == ':' ? (++at_, until(">")) : Text();
                result += doubted(value_of(name, rest, dollar), dollar.doubt);
            });
        }
        return result;
    }

private:
    static Truth truth_of(const Text& text, Doubt shared) {
        return {plain(text) == "1",
                text.size() == 1 && text[0].doubt == shared && text[0].c != unknown_letter ? 0 : doubt_in(text)};
    }

    Text value_of(const Text& spelled, const Text& rest, const Letter& dollar) {
        const std::string name = plain(spelled);
        const std::vector<Text> items = pieces_of(rest, ",");
        const auto is_among = [&](const std::string& word) { return std::ranges::count(items, word, plain) > 0; };
        const std::string compiler = language_ == "CUDA" ? "NVIDIA" : language_ == "HIP" ? "Clang" : "GNU";
        Truth truth;
        if (name == "0" || name == "1" || name == std::string(1, unknown_letter)) {
            return name == "0" ? Text() : doubted(rest, truth_of(spelled, dollar.doubt).doubt);
        }
        if (is_one_of(name, {"BUILD_INTERFACE", "INSTALL_INTERFACE", "LINK_ONLY", "TARGET_OBJECTS"})) {
            return name == "INSTALL_INTERFACE" ? Text() : name == "TARGET_OBJECTS" ? literal("<objects>") + rest : rest;
        }
        if (items.empty() || unknown_in(rest) != 0) {
            return name == "BOOL" && items.empty() ? literal("0")
                                                   : unknown(name == "BOOL" ? unknown_in(rest) : dollar.origin);
        } else if (name == "BOOL") {
            truth = is_on(rest);
        } else if (name == "CONFIG") {
            truth = {contains(',' + lowercase(plain(rest)) + ',', ',' + lowercase(plain(configuration_)) + ','),
                     doubt_in(configuration_)};
        } else if (name == "COMPILE_LANGUAGE" || name == "COMPILE_LANG_AND_ID") {
            truth = {is_among(language_) && (name == "COMPILE_LANGUAGE" || is_among(compiler))};
        } else if (is_one_of(name, {"C_COMPILER_ID", "CXX_COMPILER_ID", "PLATFORM_ID"})) {
            truth = {is_among(name == "PLATFORM_ID" ? "Linux" : "GNU")};
        } else {
            return unknown(dollar.origin);
        }
        return truth.doubt != 0 ? unknown(truth.doubt) : literal(truth.holds ? "1" : "0");
    }

    Evaluation& evaluation_;
    TextView text_;
    const std::string& language_;
    const Text& configuration_;
    std::size_t at_ = 0;
};

} // namespace

std::vector<Text> generated_items(Evaluation& evaluation, TextView list, const std::string& language,
                                  const Text& configuration) {
    evaluation.spend(list.size());
    return cmake_list(Expressions(evaluation, list, language, configuration).until(""));
}

} // namespace gpucompat::reading
