#include "frontend/parse/sides.h"

#include "knowledge/rules/device_limits.h"

#include <clang/AST/ASTLambda.h>

namespace gpucompat {
namespace {

/// An explicit specialization may leave the marks to its template.
Marks marks_anywhere(const clang::FunctionDecl& function) {
    const Marks own = marks_of(*function.getMostRecentDecl());
    const clang::FunctionDecl* const member = function.getInstantiatedFromMemberFunction();
    return own.any()                                  ? own
           : function.getPrimaryTemplate() != nullptr ? marks_of(*function.getPrimaryTemplate())
           : member != nullptr                        ? marks_of(*member)
                                                      : own;
}

/// The toolkit declares much of the C library again for the device, in ways that only nvcc ties to the first
/// declaration. So a function of the system's is let through if one of its name is marked, and a template likewise.
bool is_given_to_device(const clang::FunctionDecl& function) {
    const auto is_marked = [&](const clang::NamedDecl* found) {
        const clang::FunctionDecl* const other = found->getUnderlyingDecl()->getAsFunction();
        return other != nullptr && other->isTemplated() == (function.getPrimaryTemplate() != nullptr) &&
               marks_anywhere(*other).device;
    };
    const auto has_marked = [&](const clang::DeclContext* scope) {
        return std::ranges::any_of(scope->lookup(function.getDeclName()), is_marked);
    };
    return is_built_in_for_device(qualified_name(function) + (function.isTemplateInstantiation() ? "<>" : "")) ||
           (!function.isCXXClassMember() && (has_marked(function.getDeclContext()->getRedeclContext()) ||
                                             has_marked(function.getTranslationUnitDecl())));
}

} // namespace

Marks sides_of_body(const clang::FunctionDecl& function) {
    const Marks marks = marks_anywhere(function);
    if (marks.any()) {
        return {marks.host && !marks.global, marks.device || marks.global};
    }
    const auto* const around = llvm::dyn_cast_or_null<clang::FunctionDecl>(function.getParentFunctionOrMethod());
    if (around != nullptr) {
        return clang::isLambdaCallOperator(&function) ? sides_of_body(*around) : Marks();
    }
    return {.host = !function.isDefaulted() && !clang::isLambdaCallOperator(&function)};
}

std::optional<Side> only_side_of(const clang::FunctionDecl& callee, Locator& locator) {
    const Owner owner = locator.file(*callee.getCanonicalDecl()).owner;
    const Marks marks = marks_anywhere(callee);
    if (clang::isLambdaCallOperator(&callee)) {
        return marks.device && !marks.host ? std::optional(Side::device) : std::nullopt;
    }
    if (callee.isDefaulted() || callee.isImplicit() || marks.global || callee.isDeleted() ||
        callee.getParentFunctionOrMethod() != nullptr) {
        return std::nullopt;
    }
    if (!marks.device) {
        return marks.host || owner == Owner::project || (owner == Owner::system && !is_given_to_device(callee))
                   ? std::optional(Side::host)
                   : std::nullopt;
    }
    // For a call from the host, only the declarations before it count, and one with no mark is the host's.
    for (const clang::FunctionDecl* each = &callee; each != nullptr; each = each->getPreviousDecl()) {
        const Marks own = marks_of(*each, Inherited::ignored);
        if (own.host || (!own.device && !each->isCXXClassMember() && each->getFriendObjectKind() == 0)) {
            return std::nullopt;
        }
    }
    return Side::device;
}

std::size_t parameter_bytes(const clang::FunctionDecl& kernel) {
    std::uint64_t bytes = 0;
    for (const clang::ParmVarDecl* const parameter : kernel.parameters()) {
        const clang::QualType type = parameter->getType();
        if (!parameter->isInvalidDecl() && !type->isIncompleteType() && !type->isDependentType()) {
            const clang::TypeInfoChars layout = kernel.getASTContext().getTypeInfoInChars(type);
            bytes = llvm::alignTo(bytes, layout.Align.getAsAlign()) +
                    static_cast<std::uint64_t>(layout.Width.getQuantity());
        }
    }
    return bytes;
}

} // namespace gpucompat
