#include "tools/fix/value_use.h"

#include <algorithm>

namespace gpucompat::fix {
namespace {

bool cases_are_enumerators(const SourceFile& file, std::size_t open, std::string_view enumeration) {
    const std::size_t close = file.matching_bracket(open);
    for (std::size_t i = open; i < close && close != no_index; ++i) {
        if (file.spelling(i) == "case" && !file.spelling(i + 1).starts_with(enumeration)) {
            return false;
        }
    }
    return close != no_index;
}

bool function_returns(const SourceFile& file, std::size_t token, std::string_view type) {
    for (std::size_t open = enclosing_bracket(file, token); open != no_index; open = enclosing_bracket(file, open)) {
        const std::size_t first = statement_start(file, open);
        if (file.has({first, file.find({first, open}, {"("})}, {type})) {
            return true;
        }
    }
    return false;
}

bool variable_is_only_enumerator(const SourceFile& file, std::size_t name, std::string_view enumeration) {
    const std::size_t end = file.matching_bracket(enclosing_bracket(file, statement_start(file, name)));
    for (std::size_t i = name + 1; i < end && end != no_index; ++i) {
        if (file.spelling(i) == file.spelling(name) && !is_one_of(file.spelling(i - 1), {".", "->"}) &&
            !is_only_enumerator(file, {i, i + 1}, enumeration)) {
            return false;
        }
    }
    return end != no_index;
}

} // namespace

bool is_only_enumerator(const SourceFile& file, TokenRange value, std::string_view enumeration) {
    const std::string_view before = file.spelling(value.first - 1);
    const std::string_view after = file.spelling(value.end);
    const auto is_enumerator = [&](std::size_t token) { return file.spelling(token).starts_with(enumeration); };
    if (before == "(" && after == ")") {
        return file.spelling(value.first - 2) == "switch"
                   ? cases_are_enumerators(file, value.end + 1, enumeration)
                   : !is_identifier(file, value.first - 2) &&
                         is_only_enumerator(file, {value.first - 1, value.end + 1}, enumeration);
    }
    if (is_one_of(after, {"==", "!=", "="})) {
        return is_enumerator(value.end + 1) && !is_one_of(before, {"+", "-", "*", "/", "%", "<<", ">>"});
    }
    if (is_one_of(before, {"==", "!="})) {
        return is_enumerator(value.first - 2) && is_one_of(after, {")", ";", ",", "&&", "||", "?"});
    }
    if (before == "=" && after == ";" && is_one_of(file.spelling(value.first - 3), {enumeration, "auto"})) {
        return variable_is_only_enumerator(file, value.first - 2, enumeration);
    }
    const bool is_result = (is_one_of(before, {"return", ":"}) && after == ";") || (before == "?" && after == ":");
    const std::optional<TokenRange> statement = simple_statement(file, value.first);
    return is_result && statement && file.spelling(statement->first) == "return" &&
           function_returns(file, value.first, enumeration);
}

bool is_never_read(const SourceFile& file, std::size_t call, TokenRange output) {
    const std::size_t name = output.end - 1;
    const bool by_address = file.spelling(output.first) == "&";
    if (is_null(file, output) || name != output.first + (by_address ? 1 : 0) ||
        file.tokens()[call].directive != no_index) {
        return is_null(file, output);
    }
    const TokenRange own = {call, file.matching_bracket(call + 1)};
    for (std::size_t open = enclosing_bracket(file, call); open != no_index; open = enclosing_bracket(file, open)) {
        std::vector<std::size_t> others;
        for (std::size_t i = open, end = std::min(file.matching_bracket(open), file.tokens().size()); i < end; ++i) {
            if (file.spelling(i) == file.spelling(name) && !own.contains(i)) {
                others.push_back(i);
            }
        }
        if (!others.empty()) {
            const std::size_t declared = others.front();
            return others.size() == 1 && declared < call && enclosing_bracket(file, declared) == open &&
                   file.spelling(open) == "{" && file.spelling(open - 1) == ")" &&
                   (is_identifier(file, declared - 1) || file.spelling(declared - 1) == ",") &&
                   (by_address || file.spelling(declared + 1) == "[");
        }
    }
    return false;
}

bool is_initialised_in_order(const SourceFile& file, std::size_t token) {
    std::size_t open = token + (is_identifier(file, token + 1) ? 2 : 1);
    while (is_one_of(file.spelling(open), {"=", ")"})) {
        ++open;
    }
    return file.spelling(open) == "[" ||
           (file.spelling(open) == "{" && !is_one_of(file.spelling(open + 1), {".", "}"}) &&
            squeezed(file, {open, open + 3}) != "{0}");
}

std::optional<std::size_t> function_behind_pointer(const SourceFile& file, std::size_t token) {
    const auto is_called = [&](std::size_t name) {
        return file.spelling(name + 1) == "(" || (file.spelling(name + 1) == ")" && file.spelling(name + 2) == "(");
    };
    std::size_t open = file.spelling(token) == ")" ? file.matching_bracket(token)
                       : is_called(token)          ? token + (file.spelling(token + 1) == "(" ? 1 : 2)
                                                   : enclosing_bracket(file, token);
    for (; file.spelling(open) == "("; open = enclosing_bracket(file, open)) {
        const std::size_t callee = open - (file.spelling(open - 1) == ")" ? 2 : 1);
        std::size_t declared = callee;
        while (declared != no_index && (file.spelling(declared) != file.spelling(callee) || is_called(declared))) {
            --declared;
        }
        const std::size_t function = declared + (file.spelling(declared + 2) == "&" ? 3 : 2);
        if (declared == no_index || file.spelling(declared + 1) != "=" || file.spelling(function + 1) != ";") {
            continue;
        }
        const bool is_deduced =
            file.has({statement_start(file, declared), declared}, {file.spelling(function), "auto", "__auto_type"});
        const std::size_t block = enclosing_bracket(file, declared);
        const std::size_t end = block == no_index ? 0 : std::min(file.matching_bracket(block), file.tokens().size());
        bool is_only_called = end > callee;
        for (std::size_t i = function; i < end; ++i) {
            is_only_called = is_only_called && (file.spelling(i) != file.spelling(callee) || is_called(i));
        }
        if (is_deduced && is_only_called) {
            return function;
        }
    }
    return std::nullopt;
}

} // namespace gpucompat::fix
