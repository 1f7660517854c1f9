#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "tools/fix/build_files/dialect.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

struct PythonString {
    Lines bytes;         ///< With its quotes and its prefix.
    std::size_t top = 0; ///< The start of the module's statement that holds it.
    char bracket = 0;    ///< The innermost that is open.
};

std::size_t end_of_string(std::string_view text, std::size_t open) {
    const std::string_view quote = text.substr(open, text.substr(open, 3) == std::string(3, text[open]) ? 3 : 1);
    std::size_t i = open + quote.size();
    while (i < text.size() && text.substr(i, quote.size()) != quote) {
        i += text[i] == '\\' ? 2 : 1;
    }
    return std::min(i + quote.size(), text.size());
}

std::vector<PythonString> python_strings(const SourceFile& file) {
    std::vector<PythonString> strings;
    const std::string_view text = file.text();
    std::string open;
    std::size_t top = file.offset_of(1, 1);
    for (std::size_t i = top; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '#') {
            i = std::min(text.find('\n', i), text.size()) - 1;
        } else if (c == '"' || c == '\'') {
            const std::size_t prefix = i > 0 && contains("rfb", text.substr(i - 1, 1)) ? 1 : 0;
            strings.push_back({{i - prefix, end_of_string(text, i)}, top, open.empty() ? '\0' : open.back()});
            i = strings.back().bytes.end - 1;
        } else if (c == '(' || c == '[' || c == '{') {
            open += c;
        } else if ((c == ')' || c == ']' || c == '}') && !open.empty()) {
            open.pop_back();
        } else if (c == '\n' && open.empty() && i + 1 < text.size() && !contains(" \t\r\n#", text.substr(i + 1, 1))) {
            const std::string_view word = text.substr(i + 1, text.find_first_of(" :", i) - i - 1);
            const std::string_view above = file.line_text(file.line_of(i));
            const bool goes_on = is_one_of(word, {"else", "elif", "except", "finally"}) || above.starts_with('@') ||
                                 above.ends_with('\\');
            top = goes_on ? top : i + 1;
        }
    }
    return strings;
}

/// Variants are strings, which a conditional expression chooses among.
class PythonDialect : public Dialect {
public:
    explicit PythonDialect(const SourceFile& file) : file_(file), strings_(python_strings(file)) {}

    std::optional<Lines> piece_at(std::size_t offset) const override {
        const PythonString* const string = string_at(offset);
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
        const bool unpacks =
            std::ranges::any_of(variants, is_dropped) || string_at(piece.begin)->bytes.end != piece.end;
        const std::string_view before = trimmed(bytes({0, piece.begin}));
        const std::string_view after = trimmed(file_.text().substr(piece.end));
        const bool is_item = (after.starts_with(',') || after.starts_with(']') || after.starts_with(')')) &&
                             (before.ends_with(',') || before.ends_with('[') || before.ends_with('('));
        if ((unpacks && string_at(piece.begin)->bracket != '[') || before.ends_with('"') || before.ends_with('\'')) {
            return std::nullopt;
        }
        std::string text;
        for (const Variant& variant : variants) {
            text += !unpacks ? variant.text : is_dropped(variant) ? "[]" : '[' + variant.text + ']';
            text += &variant == &variants.back()
                        ? ""
                        : fmt::format(" if nvcc_release() >= ({}, {}) else ", variant.since.major, variant.since.minor);
        }
        return unpacks ? "*(" + text + ')' : is_item ? text : '(' + text + ')';
    }

    std::optional<TextEdit> release_query(std::size_t offset) const override {
        const std::size_t top = string_at(offset)->top;
        if (contains(bytes({0, top}), "def nvcc_release(")) {
            return std::nullopt;
        }
        const std::size_t at = above_comments(file_, top);
        return TextEdit{
            at, at, fmt::format("{}{}\n", at > file_.offset_of(1, 1) ? "\n" : "", resource("compat/nvcc_release.py"))};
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
            if (const std::optional<TextEdit> query =
                    edits.empty() ? release_query(string.bytes.begin) : std::nullopt) {
                edits.push_back(*query);
            }
            edits.push_back(
                {open, open,
                 fmt::format("([\"{}\"] if nvcc_release() >= ({}, {}) else []) + ", option, since.major, since.minor)});
        }
        return edits;
    }

private:
    std::string_view bytes(Lines range) const { return file_.text().substr(range.begin, range.end - range.begin); }

    const PythonString* string_at(std::size_t offset) const {
        const auto string =
            std::ranges::upper_bound(strings_, offset, {}, [](const PythonString& each) { return each.bytes.end; });
        return string == strings_.end() || string->bytes.begin > offset ? nullptr : &*string;
    }

    const SourceFile& file_;
    std::vector<PythonString> strings_;
};

} // namespace

std::unique_ptr<Dialect> python_dialect(const SourceFile& file) {
    return std::make_unique<PythonDialect>(file);
}

} // namespace gpucompat::fix
