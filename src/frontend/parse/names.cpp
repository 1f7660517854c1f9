#include "frontend/parse/names.h"

#include "knowledge/rules/entry.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

namespace gpucompat {
namespace {

std::string own_name(const clang::NamedDecl& declaration) {
    const auto* const tag = llvm::dyn_cast<clang::TagDecl>(&declaration);
    if (tag != nullptr && (tag->getIdentifier() == nullptr || tag->getName().starts_with(unnamed_tag_prefix))) {
        const clang::NamedDecl* const declarator = declarator_of(*tag);
        return declarator != nullptr ? declarator->getNameAsString() : "";
    }
    return declaration.getNameAsString();
}

} // namespace

const clang::NamedDecl* declarator_of(const clang::TagDecl& tag) {
    const clang::Decl* const next = tag.getNextDeclInContext();
    clang::QualType type;
    if (const auto* const alias = llvm::dyn_cast_or_null<clang::TypedefDecl>(next)) {
        type = alias->getUnderlyingType();
    } else if (llvm::isa_and_present<clang::FieldDecl, clang::VarDecl>(next) && !next->isImplicit()) {
        type = llvm::cast<clang::ValueDecl>(next)->getType();
    } else {
        return nullptr;
    }
    const clang::Type* inner = type.getTypePtr();
    while (inner != inner->getPointeeOrArrayElementType()) {
        inner = inner->getPointeeOrArrayElementType();
    }
    return inner->getAsTagDecl() == &tag ? llvm::cast<clang::NamedDecl>(next) : nullptr;
}

std::string qualified_name(const clang::NamedDecl& declaration) {
    std::string name = own_name(declaration);
    for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent()) {
        if (llvm::isa<clang::NamespaceDecl, clang::TagDecl>(scope) && !scope->isInlineNamespace() &&
            !scope->isTransparentContext()) {
            const std::string outer = own_name(*llvm::cast<clang::NamedDecl>(scope));
            name.insert(0, outer.empty() || name.empty() ? outer : outer + "::");
        }
    }
    return name;
}

clang::SourceLocation callee_location(const clang::CallExpr& call) {
    const clang::SourceLocation name = call.getCallee()->IgnoreParenImpCasts()->getExprLoc();
    return llvm::isa<clang::CXXOperatorCallExpr>(call) ? call.getExprLoc() : name.isValid() ? name : call.getBeginLoc();
}

const clang::CXXDestructorDecl* destructor_of(clang::QualType type) {
    const clang::CXXRecordDecl* const record =
        type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor() ? record->getDestructor()
                                                                                           : nullptr;
}

std::vector<clang::QualType> parts_of(const clang::RecordDecl& record) {
    std::vector<clang::QualType> parts;
    if (const auto* const derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record)) {
        std::ranges::transform(derived->bases(), std::back_inserter(parts), &clang::CXXBaseSpecifier::getType);
    }
    std::ranges::transform(record.fields(), std::back_inserter(parts), &clang::FieldDecl::getType);
    return parts;
}

std::vector<clang::QualType> parts_destroyed_by(const clang::FunctionDecl& function) {
    const auto* const destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&function);
    return destructor != nullptr && !destructor->getParent()->isUnion() ? parts_of(*destructor->getParent())
                                                                        : std::vector<clang::QualType>();
}

Marks marks_of(const clang::Decl& declaration, Inherited inherited) {
    const clang::FunctionDecl* const function = declaration.getAsFunction();
    Marks marks;
    for (const clang::Attr* const attribute : (function != nullptr ? function : &declaration)->attrs()) {
        if (attribute->isImplicit() || (inherited == Inherited::ignored && attribute->isInherited())) {
            continue;
        }
        const auto* const annotation = llvm::dyn_cast<clang::AnnotateAttr>(attribute);
        const llvm::StringRef word = annotation != nullptr ? annotation->getAnnotation() : "";
        marks.host |= word == "host" || llvm::isa<clang::CUDAHostAttr>(attribute);
        marks.device |= word == "device" || llvm::isa<clang::CUDADeviceAttr>(attribute);
        marks.global |= word == "global" || llvm::isa<clang::CUDAGlobalAttr>(attribute);
    }
    return marks;
}

} // namespace gpucompat
