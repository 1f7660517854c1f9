#pragma once

#include "frontend/parse/diagnostics.h"
#include "frontend/parse/references.h"
#include "frontend/parse/token_log.h"

namespace gpucompat {

/// Spares one parse the function bodies that an earlier one found nothing wrong with: the project's functions that are
/// no templates, and the instances of anyone's templates.
///
/// A body compiles the same if its tokens are the same, and so are the declarations of every name that it leads to. An
/// instance is made at the end of the unit, when all of those are known. So a function that asks for one is parsed.
class BodyReuse {
public:
    /// `settings` stands for the flags that are not the preprocessor's.
    BodyReuse(BodyMemory& memory, Digest settings, clang::CompilerInstance& compiler, NameTable& names,
              Identities& identities)
        : memory_(memory), settings_(settings), compiler_(compiler), names_(names), identities_(identities) {}

    /// Whether to skip a definition of the project's that is no template.
    bool skips(const clang::FunctionDecl& function, Digest digest);
    /// The same for an instance, once the unit's last token has been read.
    bool spares(const clang::FunctionDecl& instance);

    /// Gives the bodies that were spared, each with its place, or with none if it counts as the unit's end. Nothing if
    /// clang may have missed them, so that the unit has to be parsed again. Otherwise the memory now points into
    /// `references`.
    using Spared = std::vector<std::pair<const Body*, clang::SourceLocation>>;
    std::optional<Spared> finish(References& references, const Diagnostics& diagnostics);

    bool may_spare = true;
    bool may_remember = true;

private:
    std::optional<Digest> key_of(const clang::FunctionDecl& instance);
    std::unordered_set<Digest> leading_to_deferred_errors(const std::unordered_map<Digest, const Body*>& bodies);
    void remember(References& references, const Diagnostics& diagnostics,
                  const std::unordered_map<Digest, const Body*>& bodies, const std::unordered_set<Digest>& unsettled);

    BodyMemory& memory_;
    const Digest settings_;
    clang::CompilerInstance& compiler_;
    NameTable& names_;
    Identities& identities_;
    llvm::DenseMap<const clang::FunctionDecl*, Digest> definitions_;
    Spared spared_;
};

} // namespace gpucompat
