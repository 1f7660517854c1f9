#pragma once

#include "frontend/parse/identities.h"
#include "frontend/parse/locator.h"
#include "frontend/parse/reuse/body.h"
#include "frontend/parse/sides.h"

namespace gpucompat {

/// What the declarations of one parse refer to.
struct References {
    std::deque<Body> bodies;                           ///< The first is for all the code outside functions.
    std::vector<const clang::FunctionDecl*> functions; ///< For each of those.
    /// The needs of the code outside functions, and of the SDK's code, each with the place that first has it.
    std::vector<std::pair<NeededFiles, clang::SourceLocation>> needs;
    std::map<SourceOffset, const clang::Decl*> answers; ///< What is named where the request asks.
    std::set<std::string> device_functions;
};

/// Walks the project's declarations and the `instances` of its templates. For a request with a memory it also follows
/// the calls in other instances.
References read_references(clang::TranslationUnitDecl& unit, const std::vector<clang::FunctionDecl*>& instances,
                           const ParseRequest& request, Locator& locator, Identities& identities,
                           const UncheckedSides& unchecked);

} // namespace gpucompat
