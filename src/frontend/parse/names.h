#pragma once

#include <clang/AST/ExprCXX.h>

namespace gpucompat {

/// The typedef, field or variable that is declared together with a record or an enumeration, or null.
const clang::NamedDecl* declarator_of(const clang::TagDecl& tag);

/// As the history has it: with its records and namespaces, but no inline one, and no template arguments. A record with
/// no name of its own goes by its declarator's.
std::string qualified_name(const clang::NamedDecl& declaration);

/// Whether the compiler may look into its body where it is used, for a constant or a deduced type.
inline bool is_needed_at_once(const clang::FunctionDecl& function) {
    return function.isConstexpr() || function.getReturnType()->getContainedAutoType() != nullptr;
}

/// Where a call names its function. A conversion names none, and stands at its object.
clang::SourceLocation callee_location(const clang::CallExpr& call);

/// That of an object or of an array's elements. Null if it does nothing.
const clang::CXXDestructorDecl* destructor_of(clang::QualType type);

/// The bases and members of a record, or of a destructor's. None for another function.
std::vector<clang::QualType> parts_of(const clang::RecordDecl& record);
std::vector<clang::QualType> parts_destroyed_by(const clang::FunctionDecl& function);

/// The sides that a declaration is marked with.
struct Marks {
    bool host = false;
    bool device = false;
    bool global = false;

    bool any() const { return host || device || global; }
};
enum class Inherited { counted, ignored };
Marks marks_of(const clang::Decl& declaration, Inherited inherited = Inherited::counted);

} // namespace gpucompat
