#include "fix/value_use.h"

#include "fix/layout.h"

#include <algorithm>
#include <set>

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
        for (std::size_t i = statement_start(file, open); i < open && file.spelling(i) != "("; ++i) {
            if (file.spelling(i) == type) {
                return true;
            }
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

/// Whether the call at `call` runs before each arrival at `use`.
bool dominates(const SourceFile& file, std::size_t call, std::size_t use) {
    const std::size_t start = statement_start(file, call);
    const std::size_t block = enclosing_bracket(file, start);
    const std::optional<TokenRange> simple = simple_statement(file, call);
    const bool controlled = simple && simple->first != start;
    const std::vector<BranchPath> outer = open_branches(file, file.tokens()[call].offset);
    const std::vector<BranchPath> inner = open_branches(file, file.tokens()[use].offset);
    return block != no_index && file.matching_bracket(block) > use && !controlled &&
           std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// The end of the outermost block around `use` that starts after `call`. A loop may come back from there.
std::size_t reach_of(const SourceFile& file, std::size_t call, std::size_t use) {
    std::size_t reach = use;
    for (std::size_t open = enclosing_bracket(file, use); open != no_index && open > call;
         open = enclosing_bracket(file, open)) {
        reach = std::min(file.matching_bracket(open), file.tokens().size());
    }
    return reach;
}

std::set<std::string_view> names_in(const SourceFile& file, TokenRange range) {
    std::set<std::string_view> names;
    for (std::size_t i = range.first; i < range.end; ++i) {
        if (is_identifier(file, i)) {
            names.insert(file.spelling(i));
        }
    }
    return names;
}

bool is_written(const SourceFile& file, std::size_t name) {
    std::size_t last = name;
    while (file.spelling(last + 1) == "[" && file.matching_bracket(last + 1) != no_index) {
        last = file.matching_bracket(last + 1);
    }
    const bool heads_loop =
        file.spelling(name + 1) == ":" && (is_identifier(file, name - 1) || file.spelling(name - 1) == "&");
    return is_assignment(file.spelling(last + 1)) || is_one_of(file.spelling(name - 1), {"++", "--"}) || heads_loop;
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

std::optional<TokenRange> filled_from(const SourceFile& file, std::size_t use, std::string_view function,
                                      const std::string& pointer) {
    for (std::size_t call = use; call-- > 0;) {
        const std::optional<std::vector<TokenRange>> arguments =
            file.spelling(call) == function ? arguments_of(file, call) : std::nullopt;
        if (!arguments || arguments->size() != 2 || squeezed(file, arguments->front()) != pointer) {
            continue;
        }
        if (file.tokens()[call].directive != no_index || file.tokens()[use].directive != no_index ||
            !dominates(file, call, use) || !is_pure(file, arguments->front()) || !is_pure(file, arguments->back())) {
            break;
        }
        const std::set<std::string_view> object = names_in(file, arguments->front());
        const std::set<std::string_view> source = names_in(file, arguments->back());
        for (std::size_t i = arguments->back().end, reach = reach_of(file, call, use); i < reach; ++i) {
            const std::string_view name = file.spelling(i);
            const bool refilled =
                name == function &&
                squeezed(file, {i + 2, i + 2 + arguments->front().end - arguments->front().first}) == pointer;
            if (refilled || (source.contains(name) && (is_written(file, i) || file.spelling(i - 1) == "&")) ||
                (object.contains(name) && is_written(file, i))) {
                return std::nullopt;
            }
        }
        return arguments->back();
    }
    return std::nullopt;
}

} // namespace gpucompat::fix
