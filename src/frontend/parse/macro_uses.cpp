#include "frontend/parse/macro_uses.h"

#include "base/syntax/text.h"

namespace gpucompat {

std::string definition_of(const clang::MacroInfo& macro, const clang::Preprocessor& preprocessor) {
    std::vector<std::string> parameters;
    for (const clang::IdentifierInfo* const parameter : macro.params()) {
        parameters.push_back(parameter->isStr("__VA_ARGS__") ? "" : parameter->getName().str());
    }
    std::string text = macro.isFunctionLike() ? '(' + join(parameters, ", ") + (macro.isVariadic() ? "...)" : ")") : "";
    for (const clang::Token& token : macro.tokens()) {
        text += ' ' + preprocessor.getSpelling(token);
    }
    return text;
}

} // namespace gpucompat
