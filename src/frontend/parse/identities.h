#pragma once

#include "frontend/parse/reuse/name_table.h"

#include <clang/AST/DeclTemplate.h>

namespace gpucompat {

/// Tells functions apart in a way that holds from one parse to another.
class Identities {
public:
    struct Identity {
        Digest id = 0;
        Digest depends_on = 0; ///< What its template, and the names in its arguments, stand for in the end.
        bool is_local = false; ///< It takes something that has no name outside a function, so `id` is this parse's.
    };

    /// `names` is whole by the first question, or null.
    explicit Identities(NameTable* names) : names_(names) {}

    Identity of(const clang::NamedDecl& declaration);

private:
    Identity of(clang::QualType type);
    Identity of(llvm::ArrayRef<clang::TemplateArgument> arguments);
    Identity of_name(const clang::NamedDecl& declaration);

    static inline Digest parse_count = 0;
    NameTable* names_;
    const Digest parse_ = ++parse_count;
    llvm::DenseMap<const void*, Identity> known_;
};

} // namespace gpucompat
