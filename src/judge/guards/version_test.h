#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// A comparison of version macros with a constant, in a condition or in a macro that one uses.
struct VersionTest {
    const Decision* decision = nullptr;
    std::string macro; ///< The first version macro that it names.
    VersionPart part = VersionPart::whole;
    /// How the version side follows from the release. Nothing for a library's macro, or where it is not that simple.
    std::optional<VersionMacro> encoding;
    std::string_view relation; ///< The operator, as if the version stood on the left.
    long long number = 0;
    TokenRef operator_site;
    CodeRange version_text; ///< As written beside the operator, so perhaps a macro or a parameter.
    CodeRange number_text;
    std::vector<TokenRef> literals; ///< The numbers in the project's files that make up the constant.
    /// "&&" or "||" if it is an operand of one. Operands of one run of that operator have the same `group`.
    std::string_view junction;
    std::size_t group = no_index;

    CodeRange text() const;
};

/// The tests in one decision of `replay`, from left to right.
std::vector<VersionTest> version_tests(Scenarios& scenarios, const Replay& replay, const Decision& decision);

/// Whether a decision of the parse depends on an undefined macro being read as 0, as it does not in
/// `defined(X) && X > 1`.
bool reads_as_zero(const Decision& decision, std::string_view macro);

/// Whether the text names a parameter of the macro that it is part of.
bool has_parameters(UnitText& text, CodeRange range);

} // namespace gpucompat
