#include "commands/build/reading/python.h"
#include "base/syntax/text.h"
#include "tools/fix/build_files/dialect.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

struct PythonString {
    Lines bytes;            ///< With its quotes and its prefix.
    std::size_t top = 0;    ///< The start of the module's statement that holds it.
    char bracket = 0;       ///< The innermost that is open.
    bool is_joined = false; ///< It is one string with its neighbour.
};

std::vector<PythonString> python_strings(const SourceFile& file) {
    std::vector<PythonString> strings;
    std::size_t top = file.offset_of(1, 1);
    bool is_decorated = false;
    for (const std::vector<reading::PythonToken>& line : reading::python_lines(traced(file))) {
        if (line[0].indent == 0 && !is_decorated &&
            !is_one_of(line[0].spelling, {"else", "elif", "except", "finally"})) {
            top = line[0].at;
        }
        is_decorated = line[0].spelling == "@";
        std::string open;
        for (std::size_t i = 0; i < line.size(); ++i) {
            const std::string& word = line[i].spelling;
            const auto is_string = [&](std::size_t other) {
                return other < line.size() && line[other].spelling.empty();
            };
            if (word.empty()) {
                strings.push_back({{line[i].at, line[i].end + 1},
                                   top,
                                   open.empty() ? '\0' : open.back(),
                                   is_string(i - 1) || is_string(i + 1)});
            } else if (contains("([{", word)) {
                open += word;
            } else if (contains(")]}", word) && !open.empty()) {
                open.pop_back();
            }
        }
    }
    return strings;
}

/// Variants are strings, which a conditional expression chooses among.
class PythonDialect : public Dialect {
public:
    explicit PythonDialect(const SourceFile& file) : file_(file), strings_(python_strings(file)) {
        // The name may be the project's own.
        while (contains(file.text(), function_) && !contains(file.text(), head_of_query())) {
            function_ = "found_" + function_;
        }
    }

    std::optional<Lines> piece_at(std::size_t offset) const override {
        const PythonString* const string = part_at(strings_, offset);
        if (string == nullptr) {
            return std::nullopt;
        }
        // An option's value may be the next string of the list.
        const PythonString* const next = string != &strings_.back() ? string + 1 : nullptr;
        const bool has_value = next != nullptr && string->bracket == '[' &&
                               bytes(string->bytes).substr(1).starts_with('-') &&
                               bytes(string->bytes).find_first_of("= ") == std::string_view::npos &&
                               trimmed(bytes({string->bytes.end, next->bytes.begin})) == "," &&
                               !bytes(next->bytes).substr(1).starts_with('-');
        return Lines{string->bytes.begin, (has_value ? next : string)->bytes.end};
    }

    std::optional<std::string> choice(Lines piece, const Variants& variants) const override {
        const auto is_dropped = [](const Variant& variant) {
            return variant.text.find_first_not_of("\"', ") == std::string::npos;
        };
        const PythonString& first = *part_at(strings_, piece.begin);
        const bool unpacks = std::ranges::any_of(variants, is_dropped) || first.bytes.end != piece.end;
        const std::string_view before = trimmed(bytes({0, piece.begin}));
        const std::string_view after = trimmed(file_.text().substr(piece.end));
        const bool is_item = (after.starts_with(',') || after.starts_with(']') || after.starts_with(')')) &&
                             (before.ends_with(',') || before.ends_with('[') || before.ends_with('('));
        if ((unpacks && first.bracket != '[') || first.is_joined || part_at(strings_, piece.end - 1)->is_joined) {
            return std::nullopt;
        }
        std::string text;
        for (const Variant& variant : variants) {
            text += !unpacks ? variant.text : is_dropped(variant) ? "[]" : '[' + variant.text + ']';
            text += &variant == &variants.back() ? ""
                                                 : fmt::format(" if {}() >= ({}, {}) else ", function_,
                                                               variant.since.major, variant.since.minor);
        }
        return unpacks ? "*(" + text + ')' : is_item ? text : '(' + text + ')';
    }

    std::optional<TextEdit> release_query(std::size_t offset) const override {
        const std::size_t top = part_at(strings_, offset)->top;
        if (contains(bytes({0, top}), head_of_query())) {
            return std::nullopt;
        }
        const std::size_t at = above_comments(file_, top);
        return TextEdit{at, at, fmt::format("{}{}\n", at > file_.offset_of(1, 1) ? "\n" : "", query())};
    }

    std::vector<TextEdit> added_option(const std::string& option, Release since) const override {
        std::vector<TextEdit> edits;
        for (const PythonString& string : strings_) {
            const std::size_t open = file_.text().find_first_not_of(": ", string.bytes.end);
            if (string.bracket != '{' ||
                bytes(string.bytes).substr(1, string.bytes.end - string.bytes.begin - 2) != "nvcc" ||
                file_.text().substr(string.bytes.end, 1) != ":" || open == std::string_view::npos) {
                continue;
            }
            if (const std::optional<TextEdit> lines =
                    edits.empty() ? release_query(string.bytes.begin) : std::nullopt) {
                edits.push_back(*lines);
            }
            edits.push_back({open, open,
                             fmt::format("([\"{}\"] if {}() >= ({}, {}) else []) + ", option, function_, since.major,
                                         since.minor)});
        }
        return edits;
    }

private:
    std::string query() const { return replaced(ReleaseQuery().lines("py"), "nvcc_release", function_); }

    /// Up to the end of its first sentence, by which it is known again.
    std::string head_of_query() const { return with_line_ends(query().substr(0, query().find(" for ")), file_, 0); }

    std::string_view bytes(Lines range) const { return file_.text().substr(range.begin, range.end - range.begin); }

    const SourceFile& file_;
    std::vector<PythonString> strings_;
    std::string function_ = "nvcc_release";
};

} // namespace

std::unique_ptr<Dialect> python_dialect(const SourceFile& file) {
    return std::make_unique<PythonDialect>(file);
}

} // namespace gpucompat::fix
