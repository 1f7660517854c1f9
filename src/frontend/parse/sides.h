#pragma once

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

std::size_t parameter_bytes(const clang::FunctionDecl& kernel);

} // namespace gpucompat
