#include "frontend/parse/identities.h"

#include "base/io/digest.h"
#include "frontend/parse/token_log.h"

namespace gpucompat {
namespace {

void add(Identities::Identity& whole, const Identities::Identity& part) {
    whole = {mix(whole.id, part.id), mix(whole.depends_on, part.depends_on), whole.is_local || part.is_local};
}

} // namespace

Identities::Identity Identities::of_name(const clang::NamedDecl& declaration) {
    const clang::IdentifierInfo* const name = TokenLog::outermost(declaration).getIdentifier();
    return {.depends_on = name != nullptr && names_ != nullptr ? names_->whole((*names_)[hash_of(name->getName())]) : 0,
            .is_local = name == nullptr};
}

Identities::Identity Identities::of(const clang::NamedDecl& declaration) {
    const clang::Decl* const first = declaration.getCanonicalDecl();
    if (const auto known = known_.find(first); known != known_.end()) {
        return known->second;
    }
    const auto* const tag = llvm::dyn_cast<clang::TagDecl>(first);
    const clang::DeclContext* const scope = first->getDeclContext()->getRedeclContext();
    if (scope->isFunctionOrMethod() || (tag != nullptr && !tag->hasNameForLinkage())) {
        return {mix(parse_, std::bit_cast<Digest>(first)), 0, true};
    }
    const clang::NamedDecl* const alias = tag != nullptr ? tag->getTypedefNameForAnonDecl() : nullptr;
    const auto* const space = llvm::dyn_cast<clang::NamespaceDecl>(first);
    Identity identity = scope->isTranslationUnit() ? Identity() : of(*llvm::cast<clang::NamedDecl>(scope));
    if (space == nullptr || !space->isInline()) {
        add(identity, {hash_of((alias != nullptr ? alias : &declaration)->getNameAsString())});
    }
    if (space == nullptr && scope->isFileContext()) {
        add(identity, of_name(declaration));
    }
    if (const auto* const instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(first)) {
        add(identity, of(instance->getTemplateArgs().asArray()));
    } else if (const auto* const variable = llvm::dyn_cast<clang::VarTemplateSpecializationDecl>(first)) {
        add(identity, of(variable->getTemplateArgs().asArray()));
    } else if (const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(first)) {
        add(identity, of(function->getType()));
        if (const clang::TemplateArgumentList* const arguments = function->getTemplateSpecializationArgs()) {
            add(identity, of(arguments->asArray()));
        }
        // The text of a friend is its class's.
        const clang::FunctionDecl* const pattern = function->getTemplateInstantiationPattern();
        if (const auto* const host = llvm::dyn_cast_or_null<clang::RecordDecl>(
                pattern != nullptr ? pattern->getLexicalDeclContext() : nullptr)) {
            add(identity, of_name(*host));
        }
    }
    return known_[first] = identity;
}

Identities::Identity Identities::of(clang::QualType type) {
    type = type.getCanonicalType();
    if (const auto known = known_.find(type.getAsOpaquePtr()); known != known_.end()) {
        return known->second;
    }
    Identity identity = {mix(type->getTypeClass(), type.getQualifiers().getAsOpaqueValue())};
    if (const clang::TagDecl* const tag = type->getAsTagDecl()) {
        add(identity, of(*tag));
    } else if (type->isPointerType() || type->isReferenceType()) {
        add(identity, of(type->getPointeeType()));
    } else if (const auto* const array = llvm::dyn_cast<clang::ConstantArrayType>(type)) {
        add(identity, {array->getZExtSize()});
        add(identity, of(array->getElementType()));
    } else if (const auto* const function = llvm::dyn_cast<clang::FunctionProtoType>(type)) {
        add(identity, {mix(function->getMethodQuals().getAsOpaqueValue(),
                           mix(function->getRefQualifier(), function->isVariadic() ? 1 : 0))});
        add(identity, of(function->getReturnType()));
        for (const clang::QualType parameter : function->getParamTypes()) {
            add(identity, of(parameter));
        }
    } else {
        add(identity, {.id = hash_of(type.getAsString()), .is_local = !type->isBuiltinType() && !type->isVectorType()});
    }
    return known_[type.getAsOpaquePtr()] = identity;
}

Identities::Identity Identities::of(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    Identity identity = {arguments.size()};
    for (const clang::TemplateArgument& argument : arguments) {
        const clang::TemplateArgument::ArgKind kind = argument.getKind();
        const clang::NamedDecl* const named =
            kind == clang::TemplateArgument::Declaration ? static_cast<const clang::NamedDecl*>(argument.getAsDecl())
            : kind == clang::TemplateArgument::Template  ? argument.getAsTemplate().getAsTemplateDecl()
                                                         : nullptr;
        if (named != nullptr) {
            add(identity, of(*named));
        } else if (kind == clang::TemplateArgument::Type) {
            add(identity, of(argument.getAsType()));
        } else if (kind == clang::TemplateArgument::Integral) {
            add(identity, {hash_of(llvm::toString(argument.getAsIntegral(), 10))});
            add(identity, of(argument.getIntegralType()));
        } else if (kind == clang::TemplateArgument::Pack) {
            add(identity, of(argument.getPackAsArray()));
        } else {
            add(identity, {mix(parse_, std::bit_cast<Digest>(&argument)), 0, true});
        }
    }
    return identity;
}

} // namespace gpucompat
