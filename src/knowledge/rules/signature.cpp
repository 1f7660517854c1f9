#include "knowledge/rules/signature.h"

#include "base/syntax/source_file.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool is_type_word(std::string_view word) {
    return is_one_of(word, {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned",
                            "const", "volatile", "__restrict", "restrict"});
}

bool is_storage_word(std::string_view word) {
    return is_one_of(word, {"extern", "static", "inline", "typedef", "friend"});
}

/// The first token in `span` that is `wanted` and stands in no brackets, or the span's end.
std::size_t find_outside_brackets(const SourceFile& text, TokenRange span, std::string_view wanted) {
    int depth = 0;
    for (std::size_t i = span.first; i < span.end; ++i) {
        const std::string_view token = text.spelling(i);
        if (depth <= 0 && token == wanted) {
            return i;
        }
        depth += token == "(" || token == "[" || token == "{" || token == "<"   ? 1
                 : token == ")" || token == "]" || token == "}" || token == ">" ? -1
                 : token == ">>"                                                ? -2
                                                                                : 0;
    }
    return span.end;
}

/// The token that names what `span` declares, or `no_index` if it only has a type.
std::size_t declared_name(const SourceFile& text, TokenRange span) {
    std::size_t end = find_outside_brackets(text, span, "[");
    if (const std::size_t open = find_outside_brackets(text, span, "("); open < end) {
        end = std::min(text.matching_bracket(open), span.end);
    }
    const std::size_t last = end - 1;
    if (end <= span.first + 1 || text.tokens()[last].kind != TokenKind::identifier ||
        is_type_word(text.spelling(last)) ||
        is_one_of(text.spelling(last - 1), {"struct", "enum", "union", "class", "typename", "::"}) ||
        (last == span.first + 1 && text.spelling(span.first) == "const")) {
        return no_index;
    }
    return last;
}

std::string type_in(const SourceFile& text, TokenRange span, std::size_t name) {
    while (span.first < span.end && is_storage_word(text.spelling(span.first))) {
        ++span.first;
    }
    return name == no_index ? text.joined(span.first, span.end)
                            : text.joined(span.first, name) + text.joined(name + 1, span.end);
}

/// The parenthesis that opens a function's parameters, or `no_index`.
std::size_t parameter_list(const SourceFile& text, std::string_view name) {
    const bool is_operator = name.starts_with("operator");
    const std::size_t count = text.tokens().size();
    for (std::size_t i = 0; i + 1 < count; ++i) {
        if (is_operator && text.spelling(i) == "operator") {
            const std::size_t open = text.find({i + 2, count}, {"("});
            return open < count ? open : no_index;
        }
        if (text.spelling(i) == name.substr(0, name.find('<')) &&
            (text.spelling(i + 1) == "(" || text.spelling(i + 1) == "<")) {
            const std::size_t open = find_outside_brackets(text, {i + 1, count}, "(");
            return open < count ? open : no_index;
        }
    }
    return no_index;
}

std::vector<TokenRange> parameter_spans(const SourceFile& text, std::size_t open) {
    std::vector<TokenRange> spans;
    const std::size_t close = text.matching_bracket(open);
    if (close == no_index || text.joined(open + 1, close) == "void") {
        return spans;
    }
    for (std::size_t first = open + 1; first < close;) {
        const std::size_t end = find_outside_brackets(text, {first, close}, ",");
        spans.push_back({first, end});
        first = end + 1;
    }
    return spans;
}

void describe_function(const SourceFile& text, std::string_view name, Declaration& declaration) {
    const std::size_t open = parameter_list(text, name);
    if (open == no_index) {
        return;
    }
    for (const TokenRange span : parameter_spans(text, open)) {
        const std::size_t equals = find_outside_brackets(text, span, "=");
        const std::size_t own = declared_name(text, {span.first, equals});
        declaration.parameters.push_back({type_in(text, {span.first, equals}, own), std::string(text.spelling(own)),
                                          text.joined(std::min(equals + 1, span.end), span.end)});
    }
    std::size_t first = 0;
    for (std::size_t i = 0; i < open; ++i) {
        first = is_storage_word(text.spelling(i)) ? i + 1 : first;
    }
    declaration.type = text.joined(first, open - 1);
}

} // namespace

Declaration describe_entry(const Entry& entry) {
    // The two enumerations start alike.
    Declaration declaration{.kind = static_cast<EntityKind>(entry.kind),
                            .name = entry.name,
                            .link_name = entry.link,
                            .text = entry.kind == EntryKind::name ? entry.name : entry.text,
                            .deprecated = entry.deprecated,
                            .cxx_only = entry.cxx_only};
    const SourceFile text("", entry.text);
    const std::size_t count = text.tokens().size();
    const std::size_t equals = find_outside_brackets(text, {0, count}, "=");
    const std::string_view name = unqualified(entry.name);
    if (entry.kind == EntryKind::function) {
        describe_function(text, name, declaration);
    } else if (entry.kind == EntryKind::macro) {
        declaration.value = trimmed(std::string_view(entry.text).substr(std::min(name.size(), entry.text.size())));
        declaration.text.insert(0, "#define ");
    } else if (entry.kind == EntryKind::type_alias && equals < count) {
        declaration.type = text.joined(equals + 1, count);
    } else if (entry.kind != EntryKind::record && entry.kind != EntryKind::enumeration && count > 0) {
        declaration.value = text.joined(std::min(equals + 1, count), count);
        if (entry.kind != EntryKind::enumerator) {
            declaration.type = type_in(text, {0, equals}, declared_name(text, {0, equals}));
        }
    }
    for (std::string* const shown : {&declaration.text, &declaration.type}) {
        *shown = replaced(replaced(replaced(*shown, unnamed_tag_prefix, ""), "extern ", ""), "static inline ", "");
    }
    return declaration;
}

std::string types_of(const Declaration& declaration, Defaults defaults) {
    std::string types = declaration.type;
    for (const Parameter& parameter : declaration.parameters) {
        const bool is_const_value =
            parameter.type.starts_with("const ") && parameter.type.find_first_of("*&[") == std::string::npos;
        types += ',' + parameter.type.substr(is_const_value ? parameter.type.find(' ') : 0) +
                 (parameter.default_value.empty() || defaults == Defaults::ignored ? "" : "=");
    }
    return types;
}

std::string shape_of(const Entry& entry) {
    const Declaration declaration = describe_entry(entry);
    const std::string shape = std::to_string(static_cast<int>(entry.kind)) + types_of(declaration, Defaults::marked);
    return replaced(entry.kind == EntryKind::macro ? shape + declaration.value : shape, " ", "");
}

std::size_t after_template_head(const std::string& text) {
    if (!text.starts_with("template")) {
        return 0;
    }
    const SourceFile words("", text);
    int depth = 0;
    for (std::size_t i = 1; i < words.tokens().size(); ++i) {
        const std::string_view token = words.spelling(i);
        i = token == "(" ? std::min(words.matching_bracket(i), words.tokens().size()) : i;
        depth += token == "<" ? 1 : token == ">" ? -1 : token == ">>" ? -2 : 0;
        if (depth <= 0) {
            return words.tokens()[i].end() + 1;
        }
    }
    return 0;
}

std::string without_defaults(const Entry& function) {
    const SourceFile text("", function.text);
    const std::size_t open = parameter_list(text, unqualified(function.name));
    std::string plain = function.text;
    std::vector<TokenRange> spans = open == no_index ? std::vector<TokenRange>() : parameter_spans(text, open);
    std::ranges::reverse(spans);
    for (const TokenRange span : spans) {
        if (const std::size_t equals = find_outside_brackets(text, span, "="); equals < span.end) {
            const std::size_t from = text.tokens()[equals - 1].end();
            plain.erase(from, text.tokens()[span.end - 1].end() - from);
        }
    }
    return plain;
}

} // namespace gpucompat
