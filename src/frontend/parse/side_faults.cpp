#include "frontend/parse/sides.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace gpucompat {
namespace {

bool is_in_instance(const clang::DeclContext* scope) {
    const auto* const function = llvm::dyn_cast_or_null<clang::FunctionDecl>(scope);
    return function != nullptr &&
           (function->isTemplateInstantiation() || is_in_instance(function->getParentFunctionOrMethod()));
}

/// nvcc checks calls for the host as it reads them, and not again in an instance.
bool is_checked_as_read(const clang::FunctionDecl& caller) {
    return (!caller.isTemplateInstantiation() || clang::isLambdaCallOperator(&caller)) &&
           !is_in_instance(caller.getParentFunctionOrMethod());
}

SideFault fault_of_call(const clang::FunctionDecl& callee, clang::SourceLocation location, Side caller,
                        Locator& locator) {
    const SdkEntity entity = locator.sdk_entity(callee).value_or(SdkEntity{callee.getNameAsString()});
    return {{locator.spot(location), entity.name, entity.header, entity.is_function},
            caller,
            callee.isConstexpr() ? Crossing::constexpr_call : Crossing::call};
}

const clang::VarDecl* variable_named(const clang::Expr* expression) {
    const auto* const name = llvm::dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
    return name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

bool is_placed(const clang::VarDecl* variable, llvm::StringRef memory) {
    return variable != nullptr &&
           llvm::any_of(variable->specific_attrs<clang::AnnotateAttr>(),
                        [memory](const clang::AnnotateAttr* each) { return each->getAnnotation() == memory; });
}

using Visitor = clang::DynamicRecursiveASTVisitor;

class SideWalker : public Visitor {
public:
    SideWalker(const clang::FunctionDecl& function, const SideContext& context, std::vector<SideFault>& faults)
        : function_(function), context_(context), locator_(context.locator), faults_(faults),
          sides_(function.isDefaulted() ? Marks{.device = true} : sides_of_body(function)),
          is_on_device_(sides_.device && !function.isDependentContext()),
          is_read_for_host_(sides_.host && is_checked_as_read(function) &&
                            (!sides_.device || function.isTemplated() || !context.unchecked.may_hold(function))) {
        ShouldVisitImplicitCode = true;
        ShouldWalkTypesOfTypeLocs = false;
    }

    void walk() {
        if (!is_on_device_ && !is_read_for_host_) {
            return;
        }
        if (const auto* const constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function_)) {
            for (const clang::CXXCtorInitializer* const initializer : constructor->inits()) {
                TraverseStmt(initializer->isWritten() || !sides_.host ? initializer->getInit() : nullptr);
            }
        }
        for (const clang::QualType part : parts_destroyed_by(function_)) {
            check_unwritten(function_.getLocation(), part);
        }
        if (function_.isVariadic() && marks_of(function_).global) {
            refuse_on_device(function_.getLocation(), "an ellipsis among a kernel's parameters");
        }
        TraverseStmt(function_.getBody());
    }

private:
    /// A function for both sides may call the host's, and only a warning says so.
    void check_call(clang::SourceLocation location, const clang::FunctionDecl* callee, bool is_dependent = false) {
        if (callee == nullptr || callee->isDependentContext() || callee->isTrivial()) {
            return;
        }
        const clang::FunctionDecl* definition = nullptr;
        if (callee->isDefaulted() && is_on_device_ && !sides_.host && callee->hasBody(definition)) {
            std::vector<SideFault> inner;
            SideWalker(*definition, context_, inner).walk();
            for (SideFault& fault : inner) {
                fault.use.at = locator_.spot(location);
                fault.through = fault.through != 0 ? fault.through : context_.identities.of(*definition).id;
                faults_.push_back(std::move(fault));
            }
        }
        const std::optional<Side> only = only_side_of(*callee, locator_);
        if (only && (only == Side::host ? is_on_device_ && !sides_.host : is_read_for_host_ && !is_dependent) &&
            locator_.spot(location).owner == Owner::project) {
            faults_.push_back(
                fault_of_call(*callee, location, only == Side::host ? Side::device : Side::host, locator_));
        }
    }

    void check_unwritten(clang::SourceLocation location, clang::QualType destroyed) {
        check_call(location, sides_.host ? nullptr : destructor_of(destroyed));
    }

    bool refuse(clang::SourceLocation location, std::string name, Side side, Crossing crossing = Crossing::construct) {
        if (locator_.spot(location).owner == Owner::project) {
            faults_.push_back({{locator_.spot(location), std::move(name)}, side, crossing});
        }
        return true;
    }

    bool refuse_on_device(clang::SourceLocation location, std::string name, Crossing crossing = Crossing::construct) {
        return !is_on_device_ || refuse(location, std::move(name), Side::device, crossing);
    }

    /// What is __shared__ is not constructed.
    bool TraverseDecl(clang::Decl* declaration) override {
        if (declaration == nullptr ||
            llvm::isa<clang::FunctionDecl, clang::RecordDecl, clang::TemplateDecl>(declaration)) {
            return true;
        }
        const auto* const variable = llvm::dyn_cast<clang::VarDecl>(declaration);
        if (is_placed(variable, "shared") && is_read_for_host_ && !variable->hasExternalStorage()) {
            refuse(variable->getLocation(), "a __shared__ variable", Side::host);
        } else if (is_placed(variable, "shared") && variable->hasInit() &&
                   variable->getInit()->getEndLoc() != variable->getLocation()) {
            refuse_on_device(variable->getLocation(), "an initialiser of a __shared__ variable");
        }
        return variable != nullptr && variable->hasAttr<clang::AnnotateAttr>()
                   ? TraverseTypeLoc(variable->getTypeSourceInfo()->getTypeLoc(), true)
                   : Visitor::TraverseDecl(declaration);
    }

    // nvcc does not look at what is never evaluated, or is not written here.
    bool TraverseDecltypeTypeLoc(clang::DecltypeTypeLoc /*type*/, bool /*qualifier*/) override { return true; }
    bool TraverseTypeOfExprTypeLoc(clang::TypeOfExprTypeLoc /*type*/, bool /*qualifier*/) override { return true; }
    bool TraverseUnaryExprOrTypeTraitExpr(clang::UnaryExprOrTypeTraitExpr* /*size*/) override { return true; }
    bool TraverseCXXNoexceptExpr(clang::CXXNoexceptExpr* /*test*/) override { return true; }
    bool TraverseRequiresExpr(clang::RequiresExpr* /*test*/) override { return true; }
    bool TraverseCXXDefaultArgExpr(clang::CXXDefaultArgExpr* /*argument*/) override { return true; }
    bool TraverseSubstNonTypeTemplateParmExpr(clang::SubstNonTypeTemplateParmExpr* /*value*/) override { return true; }
    bool TraverseCXXDefaultInitExpr(clang::CXXDefaultInitExpr* /*value*/) override { return true; }

    /// Nor at a branch that `if constexpr` leaves out, or may.
    bool TraverseIfStmt(clang::IfStmt* statement) override {
        if (!statement->isConstexpr()) {
            return Visitor::TraverseIfStmt(statement);
        }
        TraverseStmt(statement->getCond());
        return TraverseStmt(statement->getNondiscardedCase(function_.getASTContext()).value_or(nullptr));
    }

    /// It folds an expression that has a constant condition or no effect, though not such an `if`.
    bool dataTraverseStmtPre(clang::Stmt* statement) override {
        const auto* const choice = llvm::dyn_cast<clang::ConditionalOperator>(statement);
        const auto* const logic = llvm::dyn_cast<clang::BinaryOperator>(statement);
        const auto* const cast = llvm::dyn_cast<clang::CastExpr>(statement);
        const clang::Expr* const condition = choice != nullptr                          ? choice->getCond()
                                             : logic != nullptr && logic->isLogicalOp() ? logic->getLHS()
                                                                                        : nullptr;
        bool holds = false;
        if (condition != nullptr && !condition->isValueDependent() &&
            condition->EvaluateAsBooleanCondition(holds, function_.getASTContext())) {
            TraverseStmt(const_cast<clang::Expr*>(condition));
            TraverseStmt(choice != nullptr ? (holds ? choice->getTrueExpr() : choice->getFalseExpr())
                         : holds == (logic->getOpcode() == clang::BO_LAnd) ? logic->getRHS()
                                                                           : nullptr);
            return false;
        }
        return cast == nullptr || cast->getCastKind() != clang::CK_ToVoid ||
               !llvm::isa<clang::DeclRefExpr>(cast->getSubExpr()->IgnoreParenImpCasts());
    }

    /// nvcc works out strlen("ab") and its like itself.
    bool VisitCallExpr(clang::CallExpr* call) override {
        const clang::FunctionDecl* const callee = call->getDirectCallee();
        if (callee != nullptr && (callee->getBuiltinID() == 0 || call->isValueDependent() ||
                                  !call->isEvaluatable(callee->getASTContext()))) {
            check_call(callee_location(*call), callee, call->isInstantiationDependent());
        }
        return true;
    }

    bool VisitCXXConstructExpr(clang::CXXConstructExpr* construction) override {
        check_call(construction->getLocation(), construction->getConstructor(),
                   construction->isInstantiationDependent());
        return true;
    }

    /// What a function returns, its caller destroys.
    bool TraverseReturnStmt(clang::ReturnStmt* statement) override {
        returned_ =
            statement->getRetValue() != nullptr ? statement->getRetValue()->IgnoreUnlessSpelledInSource() : nullptr;
        return Visitor::TraverseReturnStmt(statement);
    }

    bool VisitCXXBindTemporaryExpr(clang::CXXBindTemporaryExpr* temporary) override {
        if (temporary->IgnoreUnlessSpelledInSource() != returned_) {
            check_unwritten(temporary->getExprLoc(), temporary->getType());
        }
        return true;
    }

    bool VisitCXXDeleteExpr(clang::CXXDeleteExpr* deletion) override {
        check_call(deletion->getBeginLoc(), destructor_of(deletion->getDestroyedType()));
        return true;
    }

    bool VisitVarDecl(clang::VarDecl* variable) override {
        if (variable->hasLocalStorage() && !llvm::isa<clang::ParmVarDecl>(variable)) {
            check_call(variable->getLocation(), destructor_of(variable->getType()));
        }
        return true;
    }

    bool VisitVariableArrayTypeLoc(clang::VariableArrayTypeLoc array) override {
        return refuse_on_device(array.getLBracketLoc(), "an array whose size is no constant");
    }

    /// A texture is the device's by its type.
    bool check_variable(clang::SourceLocation location, const clang::VarDecl* variable) {
        const auto is_marked = [](const clang::VarDecl* each) { return each->hasAttr<clang::AnnotateAttr>(); };
        if (variable == nullptr || !variable->isFileVarDecl() || variable->isInvalidDecl() ||
            locator_.file(*variable).owner != Owner::project || std::ranges::any_of(variable->redecls(), is_marked)) {
            return true;
        }
        const clang::CXXRecordDecl* const record = variable->getType()->getAsCXXRecordDecl();
        return (record != nullptr && (record->isEmpty() || locator_.sdk_entity(*record))) ||
               refuse_on_device(location, variable->getNameAsString(), Crossing::variable);
    }

    /// nvcc puts in a constant's value.
    bool VisitDeclRefExpr(clang::DeclRefExpr* at) override {
        return at->getType().isConstant(function_.getASTContext()) ||
               check_variable(at->getLocation(), variable_named(at));
    }

    /// It cannot do that for an element that is chosen at run time.
    bool VisitArraySubscriptExpr(clang::ArraySubscriptExpr* at) override {
        const clang::Expr* const array = at->getBase()->IgnoreParenImpCasts();
        return !is_on_device_ || function_.isConstexpr() || !array->getType()->isArrayType() ||
               at->getIdx()->isValueDependent() || at->getIdx()->isEvaluatable(function_.getASTContext()) ||
               check_variable(array->getExprLoc(), variable_named(array));
    }

    /// nvcc lets an element or a member of what is __constant__ be written.
    bool VisitExpr(clang::Expr* at) override {
        const auto* const binary = llvm::dyn_cast<clang::BinaryOperator>(at);
        const auto* const unary = llvm::dyn_cast<clang::UnaryOperator>(at);
        const bool writes =
            binary != nullptr ? binary->isAssignmentOp() : unary != nullptr && unary->isIncrementDecrementOp();
        return !writes || !is_placed(variable_named(llvm::cast<clang::Expr>(*at->child_begin())), "constant") ||
               refuse(at->getExprLoc(), "a write to a __constant__ variable",
                      is_on_device_ ? Side::device : Side::host);
    }

    bool VisitCUDAKernelCallExpr(clang::CUDAKernelCallExpr* at) override {
        return refuse_on_device(at->getBeginLoc(), "a kernel launch", Crossing::launch);
    }

    bool VisitCXXThrowExpr(clang::CXXThrowExpr* at) override { return refuse_on_device(at->getBeginLoc(), "throw"); }
    bool VisitCXXTryStmt(clang::CXXTryStmt* at) override { return refuse_on_device(at->getBeginLoc(), "try"); }
    bool TraverseCXXTypeidExpr(clang::CXXTypeidExpr* at) override {
        return refuse_on_device(at->getBeginLoc(), "typeid");
    }
    bool VisitCXXDynamicCastExpr(clang::CXXDynamicCastExpr* at) override {
        return at->getCastKind() != clang::CK_Dynamic || refuse_on_device(at->getBeginLoc(), "dynamic_cast");
    }

    const clang::FunctionDecl& function_;
    const SideContext& context_;
    Locator& locator_;
    std::vector<SideFault>& faults_;
    const Marks sides_;
    const bool is_on_device_;
    const bool is_read_for_host_;
    const clang::Expr* returned_ = nullptr;
};

} // namespace

void add_side_faults(const clang::FunctionDecl& function, const SideContext& context, std::vector<SideFault>& faults) {
    SideWalker(function, context, faults).walk();
}

std::optional<SideFault> fault_of_naming(const clang::FunctionDecl& callee, clang::SourceLocation location,
                                         const clang::FunctionDecl* caller, Locator& locator) {
    return !callee.isConstexpr() && callee.getReturnType()->getContainedAutoType() != nullptr &&
                   (caller == nullptr || (sides_of_body(*caller).host && is_checked_as_read(*caller))) &&
                   only_side_of(callee, locator) == Side::device
               ? std::optional(fault_of_call(callee, location, Side::host, locator))
               : std::nullopt;
}

} // namespace gpucompat
