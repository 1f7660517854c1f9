#pragma once

#include "frontend/parse/identities.h"
#include "frontend/parse/sides.h"

namespace gpucompat {

struct SideContext {
    Locator& locator;
    Identities& identities;
    const UncheckedSides& unchecked;
};

/// Adds what one function's definition uses and its side lacks, without the functions that are defined inside it.
void add_side_faults(const clang::FunctionDecl& function, const SideContext& context, std::vector<SideFault>& faults);

/// The fault of naming `callee` in `caller`, which is null outside functions. For the host, nvcc takes a deduced return
/// type away from a __device__ function, so not even `decltype` may.
std::optional<SideFault> fault_of_naming(const clang::FunctionDecl& callee, clang::SourceLocation location,
                                         const clang::FunctionDecl* caller, Locator& locator);

} // namespace gpucompat
