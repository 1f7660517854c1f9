#pragma once

#include "frontend/parse/parse.h"

#include <clang/AST/Type.h>
#include <clang/Frontend/CompilerInstance.h>

#include <bit>

namespace gpucompat {

/// What rules/diagnostics.json says of one of clang's diagnostics.
struct Reading {
    Meaning meaning = Meaning::other;
    /// The numbers of the arguments that hold these.
    std::optional<unsigned> name;
    std::optional<unsigned> owner;
    std::optional<unsigned> reason;
    std::optional<unsigned> refused_type;
};
Reading reading_of(const clang::Diagnostic& diagnostic);

enum class RealSeverity { none, warning, error };

/// What the real compiler makes of what clang gives as `severity` in a file of `owner`'s.
RealSeverity real_severity(const clang::Diagnostic& diagnostic, RealSeverity severity, Owner owner,
                           RealCompiler real_compiler, clang::CompilerInstance* parser);

/// The name, number or text that an argument holds. A type goes by the name that it was written with.
std::string argument_of(const clang::Diagnostic& diagnostic, unsigned index);

template <typename Pointee>
const Pointee* pointer_in(const clang::Diagnostic& diagnostic, unsigned index) {
    return std::bit_cast<const Pointee*>(diagnostic.getRawArg(index));
}

/// Null if the argument is no type.
inline clang::QualType type_in(const clang::Diagnostic& diagnostic, unsigned index) {
    return index < diagnostic.getNumArgs() && diagnostic.getArgKind(index) == clang::DiagnosticsEngine::ak_qualtype
               ? clang::QualType::getFromOpaquePtr(pointer_in<void>(diagnostic, index))
               : clang::QualType();
}

} // namespace gpucompat
