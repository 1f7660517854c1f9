#include "build/reading/cmake_variables.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>
#include <cstdlib>

namespace gpucompat::reading {
namespace {

bool is_false_constant(const std::string& word) {
    const std::string lower = lowercase(word);
    return contains(" 0 off no false n ignore notfound ", ' ' + lower + ' ') || lower.empty() ||
           lower.ends_with("-notfound");
}

bool starts_with_digit(std::string_view word) {
    return !word.empty() && word[0] >= '0' && word[0] <= '9';
}

bool fits_order(std::string_view operation, std::partial_ordering order) {
    return (std::is_lt(order) && contains(operation, "LESS")) ||
           (std::is_gt(order) && contains(operation, "GREATER")) || (std::is_eq(order) && contains(operation, "EQUAL"));
}

/// Only alternatives of plain words, perhaps with anchors, are decided.
Truth matches_pattern(const std::string& text, const std::string& pattern, Origin at) {
    if (pattern.find_first_of(".*+?[\\") != std::string::npos ||
        (contains(pattern, "(") && !(pattern.starts_with('(') && pattern.ends_with(')')))) {
        return {true, at};
    }
    const std::string bare = replaced(replaced(pattern, "(", ""), ")", "");
    return {
        std::ranges::any_of(split(bare, '|'), [&](std::string_view word) { return contains('^' + text + '$', word); })};
}

class CMakeCondition {
public:
    CMakeCondition(CMakeVariables& variables, const std::vector<CMakeArgument>& arguments, Origin at,
                   const std::function<Truth(const std::string&)>& has_target)
        : variables_(variables), arguments_(arguments), at_(at), has_target_(has_target) {}

    Truth run() {
        const Truth truth = arguments_.empty() ? Truth() : chain();
        return next_ == arguments_.size() ? truth : Truth{true, at_};
    }

private:
    std::string keyword(std::size_t ahead = 0) const {
        const std::size_t i = next_ + ahead;
        return i < arguments_.size() && arguments_[i].form == CMakeArgument::Form::unquoted ? plain(arguments_[i].text)
                                                                                            : "";
    }

    /// CMake gives AND and OR one rank.
    Truth chain() {
        Truth truth = operand();
        while (keyword() == "AND" || keyword() == "OR") {
            const bool is_and = keyword() == "AND";
            ++next_;
            truth = is_and ? both(truth, operand()) : any(truth, operand());
        }
        return truth;
    }

    /// An unquoted argument stands for the variable of that name, if there is one.
    Text value_of(const CMakeArgument& argument) {
        const std::string name = plain(argument.text);
        if (argument.form != CMakeArgument::Form::unquoted || starts_with_digit(name) || doubt_in(argument.text) != 0) {
            return argument.text;
        }
        const Truth defined = variables_.is_defined(name, at_);
        if (defined.doubt != 0) {
            return unknown(at_);
        }
        return defined.holds ? variables_.get(name, origin_of(argument.text)) : argument.text;
    }

    Truth operand() {
        if (next_ >= arguments_.size()) {
            return {true, at_};
        }
        const std::string word = keyword();
        Truth truth;
        if (word == "NOT" || word == "(") {
            ++next_;
            variables_.evaluation.nested([&] { truth = word == "NOT" ? !operand() : chain(); });
            next_ += word == "(" && keyword() == ")" ? 1U : 0U;
            return truth;
        }
        if (next_ + 1 < arguments_.size() &&
            contains(" DEFINED TARGET EXISTS COMMAND POLICY TEST IS_DIRECTORY IS_ABSOLUTE ", ' ' + word + ' ')) {
            next_ += 2;
            return unary(word, arguments_[next_ - 1].text);
        }
        if (const std::string operation = keyword(1);
            next_ + 2 < arguments_.size() && operation != "AND" && operation != "OR" && operation != ")") {
            next_ += 3;
            return binary(arguments_[next_ - 3], operation, arguments_[next_ - 1]);
        }
        const CMakeArgument& argument = arguments_[next_++];
        const std::string text = plain(argument.text);
        if (doubt_in(argument.text) != 0 || is_false_constant(text) || starts_with_digit(text) ||
            contains(" on yes true y ", ' ' + lowercase(text) + ' ')) {
            return is_on(argument.text);
        }
        return is_on(variables_.get(text, origin_of(argument.text)));
    }

    Truth unary(const std::string& operation, const Text& argument) {
        const std::string name = plain(argument);
        if (doubt_in(argument) != 0) {
            return {true, at_};
        }
        if (operation == "DEFINED" || operation == "TARGET") {
            return operation == "TARGET" ? has_target_(name) : variables_.is_defined(name, at_);
        }
        const bool is_in_project = name.starts_with(variables_.evaluation.files.root().native());
        return {true, operation == "POLICY" || (operation == "EXISTS" && is_in_project && is_present(name)) ? 0 : at_};
    }

    Truth binary(const CMakeArgument& first, const std::string& operation, const CMakeArgument& second) {
        const Text left = value_of(first);
        const Text right = operation == "MATCHES" ? second.text : value_of(second);
        const std::string a = plain(left);
        const std::string b = plain(right);
        if (doubt_in(left + right) != 0) {
            return {true, at_};
        }
        if (operation == "MATCHES") {
            return matches_pattern(a, b, at_);
        }
        if (operation == "IN_LIST") {
            return {contains(';' + b + ';', ';' + a + ';')};
        }
        if (operation.starts_with("STR")) {
            return {fits_order(operation, a <=> b)};
        }
        if (!starts_with_digit(a) || !starts_with_digit(b)) {
            return {true, at_};
        }
        return {fits_order(operation, operation.starts_with("VERSION_")
                                          ? std::partial_ordering(compare_versions(a, b))
                                          : std::strtod(a.c_str(), nullptr) <=> std::strtod(b.c_str(), nullptr))};
    }

    CMakeVariables& variables_;
    const std::vector<CMakeArgument>& arguments_;
    Origin at_;
    const std::function<Truth(const std::string&)>& has_target_;
    std::size_t next_ = 0;
};

} // namespace

Truth is_on(TextView value) {
    return {!is_false_constant(plain(value)), doubt_in(value)};
}

Truth decide_cmake_condition(CMakeVariables& variables, const std::vector<CMakeArgument>& arguments, Origin at,
                             const std::function<Truth(const std::string&)>& has_target) {
    return CMakeCondition(variables, arguments, at, has_target).run();
}

} // namespace gpucompat::reading
