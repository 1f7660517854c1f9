#include "frontend/parse/printing.h"

#include "base/syntax/text.h"
#include "frontend/parse/names.h"

namespace gpucompat {

std::string name_of(const clang::Decl& declaration) {
    std::string name;
    llvm::raw_string_ostream out(name);
    if (const auto* const named = llvm::dyn_cast<clang::NamedDecl>(&declaration);
        named != nullptr && !llvm::isa<clang::UsingDirectiveDecl>(named)) {
        named->printName(out);
    }
    return name;
}

std::string printed(const clang::Decl& declaration) {
    clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
    policy.TerseOutput = policy.PolishForDeclaration = policy.UseVoidForZeroParams = true;
    std::string text;
    llvm::raw_string_ostream out(text);
    declaration.print(out, policy);
    std::ranges::replace(text, '\n', ' ');
    text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string printed(clang::QualType type, const clang::ASTContext& context) {
    return type.getAsString(clang::PrintingPolicy(context.getLangOpts()));
}

std::string execution_space(const clang::Decl& declaration) {
    const Marks marks = marks_of(declaration);
    return std::string(trimmed(std::string(marks.host ? " host" : "") + (marks.device ? " device" : "") +
                               (marks.global ? " global" : "")));
}

bool is_deprecated(const clang::Decl& declaration) {
    const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
    return declaration.getAvailability() == clang::AR_Deprecated && (function == nullptr || !function->isDeleted());
}

std::vector<const clang::Decl*> members_of(const clang::Decl& scope) {
    const auto* const pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(&scope);
    const auto* const instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&scope);
    std::vector<const clang::Decl*> members;
    if (instance == nullptr || instance->isExplicitSpecialization()) {
        std::ranges::copy_if(
            llvm::cast<clang::DeclContext>(pattern != nullptr ? pattern->getTemplatedDecl() : &scope)->decls(),
            std::back_inserter(members), [](const clang::Decl* each) { return !each->isImplicit(); });
    }
    return members;
}

} // namespace gpucompat
