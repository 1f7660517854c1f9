#pragma once

#include <clang/AST/DeclTemplate.h>

namespace gpucompat {

/// As clang prints it, so that of an unnamed record is its place.
std::string name_of(const clang::Decl& declaration);

/// A declaration on one line, without its body or attributes.
std::string printed(const clang::Decl& declaration);

std::string printed(clang::QualType type, const clang::ASTContext& context);

/// Those of "host", "device" and "global" that it is marked with, in that order, separated by spaces.
std::string execution_space(const clang::Decl& declaration);

bool is_deprecated(const clang::Decl& declaration);

/// The members that are written in it, in order. A class template's are its class's.
std::vector<const clang::Decl*> members_of(const clang::Decl& scope);

} // namespace gpucompat
