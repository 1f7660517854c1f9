#pragma once

#include "frontend/parse/identities.h"
#include "frontend/parse/locator.h"
#include "frontend/parse/names.h"

#include <clang/Lex/Pragma.h>

namespace gpucompat {

/// Where nvcc compiles a function's body. Neither side is set where that is not certain, and `global` never.
Marks sides_of_body(const clang::FunctionDecl& function);

/// The one side from which nvcc lets the function be called, if that is certain. For a constexpr one, a flag lifts it.
std::optional<Side> only_side_of(const clang::FunctionDecl& callee, Locator& locator);

/// Notes the files in which a pragma lets a function for both sides call what only one has.
class UncheckedSides : public clang::PragmaHandler {
public:
    explicit UncheckedSides(Locator& locator) : PragmaHandler("nv_exec_check_disable"), locator_(locator) {}

    bool may_hold(const clang::FunctionDecl& function) const { return files_.contains(&locator_.file(function)); }

private:
    void HandlePragma(clang::Preprocessor& /*preprocessor*/, clang::PragmaIntroducer introducer,
                      clang::Token& /*first*/) override {
        files_.insert(&locator_.file(introducer.Loc));
    }

    Locator& locator_;
    std::set<const Locator::File*> files_;
};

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

std::size_t parameter_bytes(const clang::FunctionDecl& kernel);

} // namespace gpucompat
