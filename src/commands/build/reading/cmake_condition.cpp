#include "base/syntax/pattern.h"
#include "base/syntax/text.h"
#include "commands/build/reading/cmake_variables.h"

#include <cstdlib>

namespace gpucompat::reading {
namespace {

bool is_false_constant(const std::string& word) {
    const std::string lower = lowercase(word);
    return is_one_of(lower, {"", "0", "off", "no", "false", "n", "ignore", "notfound"}) || lower.ends_with("-notfound");
}

bool starts_with_digit(std::string_view word) {
    return !word.empty() && word[0] >= '0' && word[0] <= '9';
}

bool fits_order(std::string_view operation, std::partial_ordering order) {
    return (std::is_lt(order) && contains(operation, "LESS")) ||
           (std::is_gt(order) && contains(operation, "GREATER")) || (std::is_eq(order) && contains(operation, "EQUAL"));
}

class CMakeCondition {
public:
    using Has = std::function<Truth(const std::string&)>;

    CMakeCondition(CMakeVariables& variables, const std::vector<CMakeArgument>& arguments, Origin at, const Has& has)
        : variables_(variables), evaluation_(variables.evaluation), arguments_(arguments), at_(at), has_(has) {}

    Truth run() {
        if (arguments_.empty() || (arguments_.size() == 2 && keyword() == "MATCHES")) { // After an empty variable.
            return {};
        }
        const Truth truth = chain();
        return next_ == arguments_.size() ? truth : Truth{true, truth.doubt != 0 ? truth.doubt : at_};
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

    bool may_name_variable(const CMakeArgument& argument) {
        return argument.form == CMakeArgument::Form::unquoted || !variables_.follows("CMP0054");
    }

    /// An unquoted argument stands for the variable of that name, if there is one.
    Text value_of(const CMakeArgument& argument) {
        const std::string name = plain(argument.text);
        evaluation_.note_constant(argument.text);
        const Truth defined =
            may_name_variable(argument) && doubt_in(argument.text) == 0 ? variables_.is_defined(name, at_) : Truth();
        return defined.doubt != 0 ? unknown(defined.doubt) : defined.holds ? variables_.get(name, at_) : argument.text;
    }

    Truth operand() {
        if (next_ >= arguments_.size()) {
            return {true, at_};
        }
        const std::string word = keyword();
        if (word == "NOT" || word == "(") {
            Truth truth;
            ++next_;
            evaluation_.nested([&] { truth = word == "NOT" ? !operand() : chain(); });
            next_ += word == "(" && keyword() == ")" ? 1U : 0U;
            return truth;
        }
        if (next_ + 1 < arguments_.size() && is_one_of(word, {"DEFINED", "TARGET", "EXISTS", "COMMAND", "POLICY",
                                                              "TEST", "IS_DIRECTORY", "IS_ABSOLUTE"})) {
            next_ += 2;
            return unary(word, arguments_[next_ - 1].text);
        }
        if (const std::string operation = keyword(1);
            next_ + 2 < arguments_.size() && !is_one_of(operation, {"AND", "OR", ")"})) {
            next_ += 3;
            return binary(arguments_[next_ - 3], operation, arguments_[next_ - 1]);
        }
        const CMakeArgument& argument = arguments_[next_++];
        const std::string text = plain(argument.text);
        char* end = nullptr;
        const bool is_nonzero = std::strtod(text.c_str(), &end) != 0;
        if (doubt_in(argument.text) != 0 || is_false_constant(text) || (starts_with_digit(text) && *end == '\0') ||
            is_one_of(lowercase(text), {"on", "yes", "true", "y"})) {
            return {starts_with_digit(text) ? is_nonzero : !is_false_constant(text), doubt_in(argument.text)};
        }
        return may_name_variable(argument) ? is_on(variables_.get(text, at_)) : Truth();
    }

    Truth unary(const std::string& operation, const Text& argument) {
        const std::string name = plain(argument);
        if (operation == "EXISTS" && !name.empty()) {
            return is_filled(joined(files_matching(evaluation_, "/", argument), ""));
        }
        if (doubt_in(argument) != 0 || operation == "POLICY" || operation == "EXISTS") {
            return {operation == "POLICY", doubt_in(argument)};
        }
        if (operation == "DEFINED" && name.starts_with("ENV{") && !variables_.is_defined(name, at_).holds) {
            const std::optional<Text> value = evaluation_.environment(name.substr(4, name.size() - 5), at_);
            return value ? is_filled(*value) : Truth();
        }
        if (operation == "DEFINED" && !contains(name, "CACHE{")) {
            return variables_.is_defined(name, at_);
        }
        return operation == "TARGET" ? has_(name) : Truth{true, at_};
    }

    Truth binary(const CMakeArgument& first, const std::string& operation, const CMakeArgument& second) {
        const Text left = value_of(first);
        const Text right = operation == "MATCHES" ? second.text : value_of(second);
        const std::string a = plain(left);
        const std::string b = plain(right);
        if (operation == "STREQUAL") {
            return are_equal(left, right);
        }
        if (const Doubt doubt = doubt_in(left + right)) {
            return {true, doubt};
        }
        if (operation == "IN_LIST") {
            const Text list = variables_.get(plain(second.text), at_);
            return {contains(';' + plain(list) + ';', ';' + a + ';'), a.empty() ? at_ : doubt_in(list)};
        }
        if (operation == "MATCHES") {
            evaluation_.note_constant(right);
            const std::optional<std::vector<std::string>> match = first_match(b, Syntax::extended, a);
            for (std::size_t i = 1; match && i + 1 < match->size(); ++i) {
                variables_.set("CMAKE_MATCH_" + std::to_string(i - 1), literal((*match)[i]));
            }
            return {match && !match->empty(), match ? 0 : at_};
        }
        if (operation.starts_with("VERSION_") || operation.starts_with("STR")) {
            return {fits_order(operation, operation[0] == 'V' ? compare_versions(a, b) : a <=> b)};
        }
        if (!is_one_of(operation, {"EQUAL", "LESS", "GREATER", "LESS_EQUAL", "GREATER_EQUAL"})) {
            return {true, at_};
        }
        const auto is_number = [](const std::string& text) {
            return starts_with_digit(std::string_view(text).substr(text.starts_with('-') ? 1 : 0));
        };
        return {is_number(a) && is_number(b) &&
                fits_order(operation, std::strtod(a.c_str(), nullptr) <=> std::strtod(b.c_str(), nullptr))};
    }

    CMakeVariables& variables_;
    Evaluation& evaluation_;
    const std::vector<CMakeArgument>& arguments_;
    Origin at_;
    const Has& has_;
    std::size_t next_ = 0;
};

} // namespace

Truth is_on(TextView value) {
    return {!is_false_constant(plain(value)), doubt_in(value)};
}

Truth decide_cmake_condition(CMakeVariables& variables, const std::vector<CMakeArgument>& arguments, Origin at,
                             const std::function<Truth(const std::string&)>& has) {
    return CMakeCondition(variables, arguments, at, has).run();
}

} // namespace gpucompat::reading
