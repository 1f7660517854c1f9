#include "frontend/parse/references.h"

#include "knowledge/rules/device_limits.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace gpucompat {
namespace {

/// Whether it is an instance of a kernel template that this unit cannot instantiate.
bool lacks_definition(const clang::FunctionDecl& function) {
    const clang::FunctionDecl* const pattern = function.getTemplateInstantiationPattern();
    return pattern != nullptr && function.getPrimaryTemplate() != nullptr && marks_of(function).global &&
           (!pattern->isDefined() ||
            function.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration);
}

using Visitor = clang::DynamicRecursiveASTVisitor;

class Walker : public Visitor {
public:
    Walker(const ParseRequest& request, Locator& locator, Identities& identities, const UncheckedSides& unchecked)
        : request_(request), locator_(locator), identities_(identities), unchecked_(unchecked),
          checks_sides_(request.real_compiler == RealCompiler::nvcc) {
        ShouldVisitImplicitCode = true;
        ShouldWalkTypesOfTypeLocs = false;
        result.bodies.push_back({.is_projects = true});
        result.functions.push_back(nullptr);
    }

    void walk(const clang::DeclContext& scope) {
        for (clang::Decl* const declaration : scope.noload_decls()) {
            if (declaration->isFromASTFile() || declaration->isImplicit()) {
                continue;
            }
            const Owner owner = locator_.file(*declaration).owner;
            if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
                walk(*llvm::cast<clang::DeclContext>(declaration));
            } else if (owner == Owner::project || (owner == Owner::sdk && request_.judges_sdk_headers)) {
                at_ = {&result.bodies.front(), owner == Owner::project ? Interest::all : Interest::needs};
                start_ = declaration->getBeginLoc();
                TraverseDecl(declaration);
            }
        }
    }

    /// It goes on with the members that the compiler writes itself, as they are met.
    void walk(const std::vector<clang::FunctionDecl*>& instances) {
        std::ranges::copy(instances, std::back_inserter(pending_));
        for (; !pending_.empty(); pending_.pop_front()) {
            clang::FunctionDecl* const function = pending_.front();
            const clang::FunctionDecl* const pattern = function->getTemplateInstantiationPattern();
            const bool is_projects = locator_.file(pattern != nullptr ? *pattern : *function).owner == Owner::project;
            if (function->doesThisDeclarationHaveABody() &&
                (is_projects || checks_sides_ || request_.memory != nullptr)) {
                at_ = {nullptr, is_projects && !function->isDefaulted() ? Interest::all : Interest::calls};
                walk_definition(*function, is_projects);
            }
        }
    }

    References result;

private:
    enum class Interest { all, needs, calls };

    struct Position {
        Body* body = nullptr;
        Interest interest = Interest::all;
        const clang::FunctionDecl* function = nullptr;
        Marks sides;
        CallKind reach = CallKind::named;
    };

    struct Target {
        std::optional<SdkEntity> entity;
        NeededFiles need;
        const Body* last_user = nullptr;
    };

    void walk_definition(clang::FunctionDecl& function, bool is_projects) {
        if (!walked_.insert(&function).second) {
            return;
        }
        const llvm::SaveAndRestore<Position> outer(at_);
        const bool is_template = function.isDependentContext();
        if (at_.interest != Interest::needs && (at_.function == nullptr || !is_template)) {
            const bool is_lone = at_.function == nullptr && at_.body != nullptr;
            const Digest id = is_template ? 0 : identities_.of(function).id;
            if (at_.function != nullptr) {
                at_.body->callees.emplace_back(id, CallKind::held);
            }
            at_.body = &result.bodies.emplace_back(Body{id, is_projects, !is_lone, at_.function != nullptr});
            result.functions.push_back(&function);
            at_.body->is_always_emitted =
                is_lone && !is_template && !function.isInlined() && function.isExternallyVisible();
        }
        at_.function = &function;
        at_.sides = checks_sides_ && at_.interest == Interest::all ? sides_of_body(function) : Marks();
        at_.reach = is_template ? CallKind::named : CallKind::runs;
        if (checks_sides_ && at_.interest == Interest::all) {
            add_side_faults(function, {locator_, identities_, unchecked_}, at_.body->side_faults);
        }
        if (!is_template && at_.interest != Interest::needs) {
            at_.body->takes_callers_sides = function.isDefaulted();
            at_.body->is_for_device_alone = at_.sides.device && !at_.sides.host;
        }
        if (at_.sides.device && !is_template) {
            at_.body->is_for_device = true;
            if (marks_of(function).global) {
                at_.body->kernel = {locator_.spot(function.getLocation()), function.getNameAsString(),
                                    parameter_bytes(function)};
            }
        }
        Visitor::TraverseDecl(&function);
        for (const clang::QualType part : parts_destroyed_by(function)) {
            add_object(part);
        }
    }

    bool TraverseDecl(clang::Decl* declaration) override {
        auto* const function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
        if (function != nullptr && function->isImplicit() && !clang::isLambdaCallOperator(function)) {
            return true;
        }
        if (function != nullptr && function->doesThisDeclarationHaveABody()) {
            walk_definition(*function, at_.body->is_projects);
            return true;
        }
        const bool is_variable =
            llvm::isa_and_present<clang::VarDecl>(declaration) && !llvm::isa<clang::ParmVarDecl>(declaration);
        return within(is_variable ? CallKind::runs : CallKind::named,
                      [&] { return Visitor::TraverseDecl(declaration); });
    }

    template <typename Walk>
    bool within(CallKind reach, Walk walk) {
        const llvm::SaveAndRestore<CallKind> outer(at_.reach, std::max(at_.reach, reach));
        return walk();
    }

    template <typename Walk>
    bool unevaluated(Walk walk) {
        return within(CallKind::named, walk);
    }

    bool TraverseTypeLoc(clang::TypeLoc type, bool with_qualifier) override {
        return at_.interest == Interest::calls ||
               unevaluated([&] { return Visitor::TraverseTypeLoc(type, with_qualifier); });
    }

    bool TraverseTemplateArgumentLoc(const clang::TemplateArgumentLoc& argument) override {
        return unevaluated([&] { return Visitor::TraverseTemplateArgumentLoc(argument); });
    }

    /// A function's instances are walked, but not a class's.
    void measure(clang::QualType type) {
        const clang::RecordDecl* const record =
            type.getNonReferenceType()->getBaseElementTypeUnsafe()->getAsRecordDecl();
        if (type->isDependentType() && at_.function == nullptr && at_.interest == Interest::all) {
            at_.body->measured_records.emplace_back();
        } else if (record != nullptr && record->isCompleteDefinition() && at_.interest == Interest::all) {
            if (const std::optional<SdkEntity>& entity = target_of(*record).entity) {
                at_.body->measured_records.push_back(entity->name);
            }
            std::ranges::for_each(parts_of(*record), [this](clang::QualType part) { measure(part); });
        }
    }

    bool TraverseUnaryExprOrTypeTraitExpr(clang::UnaryExprOrTypeTraitExpr* operation) override {
        measure(operation->getTypeOfArgument());
        return unevaluated([&] { return Visitor::TraverseUnaryExprOrTypeTraitExpr(operation); });
    }

    bool TraverseCXXNoexceptExpr(clang::CXXNoexceptExpr* operation) override {
        return unevaluated([&] { return TraverseStmt(operation->getOperand()); });
    }

    std::optional<bool> value_of(const clang::Expr* condition) const {
        bool holds = false;
        return at_.sides.any() && condition != nullptr && !condition->isValueDependent() &&
                       condition->EvaluateAsBooleanCondition(holds, at_.function->getASTContext())
                   ? std::optional(holds)
                   : std::nullopt;
    }

    /// nvcc does not look into a branch that `if constexpr` leaves out, or may.
    bool TraverseIfStmt(clang::IfStmt* statement) override {
        const std::optional<bool> holds =
            at_.sides.device || statement->isConstexpr() ? value_of(statement->getCond()) : std::nullopt;
        for (clang::Stmt* const part : statement->children()) {
            const bool is_branch = part == statement->getThen() || part == statement->getElse();
            const bool is_skipped = is_branch && holds == (part == statement->getElse());
            if (statement->isConstexpr() && (!is_branch || is_skipped || !holds)) {
                unevaluated([&] { return TraverseStmt(part); });
            } else {
                within(is_skipped ? CallKind::optimised_away : CallKind::runs, [&] { return TraverseStmt(part); });
            }
        }
        return true;
    }

    bool TraverseSwitchStmt(clang::SwitchStmt* statement) override {
        return within(value_of(statement->getCond()) ? CallKind::optimised_away : CallKind::runs,
                      [&] { return Visitor::TraverseSwitchStmt(statement); });
    }

    void add_files(const clang::Decl& declaration, NeededFiles& need) {
        for (const clang::Decl* const each : declaration.redecls()) {
            need.push_back(locator_.file(*each).key);
        }
    }

    /// Any declaration of a function serves; a class may be needed whole.
    Target& target_of(const clang::NamedDecl& declaration) {
        const auto [slot, is_new] = targets_.try_emplace(&declaration);
        Target& target = slot->second;
        if (is_new) {
            const auto* const tag = llvm::dyn_cast<clang::TagDecl>(&declaration);
            const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
            target.entity = locator_.sdk_entity(declaration);
            if (tag != nullptr && tag->getDefinition() != nullptr) {
                const clang::CXXRecordDecl* const record = llvm::dyn_cast<clang::CXXRecordDecl>(tag);
                const clang::TagDecl* const pattern =
                    record != nullptr ? record->getTemplateInstantiationPattern() : nullptr;
                target.need = {locator_.file(pattern != nullptr ? *pattern : *tag->getDefinition()).key};
            } else {
                add_files(declaration, target.need);
            }
            // A builtin is declared wherever it is first used.
            if (locator_.file(declaration).owner == Owner::project || (function != nullptr && function->isImplicit())) {
                target.need.clear();
            }
        }
        return target;
    }

    void add_need(const NeededFiles& need) {
        if (at_.body != &result.bodies.front()) {
            at_.body->needs.push_back(need);
        } else {
            result.needs.emplace_back(need, start_);
        }
    }

    void need(const clang::NamedDecl* declaration) {
        Target* const target = declaration != nullptr ? &target_of(*declaration) : nullptr;
        if (target != nullptr && !target->need.empty() && std::exchange(target->last_user, at_.body) != at_.body) {
            add_need(target->need);
        }
    }

    std::optional<Use> use_at(clang::SourceLocation location, const Target& target) {
        SourceOffset at = target.entity ? locator_.spot(location) : SourceOffset();
        return at.owner == Owner::project ? std::optional(Use{std::move(at), target.entity->name, target.entity->header,
                                                              target.entity->is_function})
                                          : std::nullopt;
    }

    /// `found` is what the look-up came to, which may be a using-declaration.
    bool refer(clang::SourceLocation location, const clang::NamedDecl* found) {
        if (found == nullptr || at_.interest == Interest::calls) {
            return true;
        }
        need(found);
        return add_use(location, found);
    }

    bool add_use(clang::SourceLocation location, const clang::NamedDecl* found) {
        if (std::optional<Use> use = use_at(location, target_of(*found->getUnderlyingDecl()))) {
            at_.body->uses.push_back(std::move(*use));
        }
        if (!request_.questions.empty() && std::ranges::count(request_.questions, locator_.spot(location)) > 0) {
            result.answers.emplace(locator_.spot(location), found);
        }
        return true;
    }

    void add_callee(const clang::Decl* declaration) {
        const auto* const function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
        if (function == nullptr || function->isDependentContext() || function->isTrivial() ||
            at_.interest == Interest::needs) {
            return;
        }
        at_.body->callees.emplace_back(identities_.of(*function).id, at_.reach);
        const clang::FunctionDecl* const definition = function->getDefinition();
        const bool is_made = definition != nullptr && (definition->isFromASTFile() || is_needed_at_once(*function));
        at_.body->asks_for_instance |= !is_made && function->isImplicitlyInstantiable();
        if (function->isDefaulted() && !walked_.contains(function)) {
            pending_.push_back(const_cast<clang::FunctionDecl*>(function));
        }
    }

    /// An object brings in its destructor and its virtual functions, though nothing names them.
    void add_object(clang::QualType type) {
        const clang::CXXRecordDecl* const record =
            type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
        if (record != nullptr && record->hasDefinition() && !record->isDependentContext()) {
            add_callee(destructor_of(type));
            for (const clang::CXXMethodDecl* const method :
                 record->isPolymorphic() ? record->methods() : clang::CXXRecordDecl::method_range({}, {})) {
                add_callee(method->isVirtual() ? method : nullptr);
            }
        }
    }

    void add_call(const clang::Expr& call, clang::SourceLocation location, const clang::FunctionDecl* callee) {
        if (callee == nullptr || at_.interest != Interest::all) {
            return;
        }
        const std::optional<Use> use = use_at(location, target_of(*callee));
        // An argument that did not parse makes the call dependent, as in a template.
        if (use && !call.isTypeDependent()) {
            at_.body->resolved_calls.push_back(*use);
        }
        if (use && at_.sides.device) {
            at_.body->called_on_device.push_back(use->name);
            if (at_.reach == CallKind::runs && ptx_of_function(use->name)) {
                at_.body->inline_ptx.push_back({use->at, callee->getNameAsString()});
            }
        }
    }

    bool VisitCallExpr(clang::CallExpr* call) override {
        add_call(*call, callee_location(*call), call->getDirectCallee());
        return true;
    }

    bool VisitCXXConstructExpr(clang::CXXConstructExpr* construction) override {
        add_callee(construction->getConstructor());
        if (at_.interest != Interest::calls) {
            need(construction->getConstructor());
        }
        add_call(*construction, construction->getLocation(), construction->getConstructor());
        return true;
    }

    bool VisitExpr(clang::Expr* expression) override {
        if (const auto* const deletion = llvm::dyn_cast<clang::CXXDeleteExpr>(expression)) {
            add_object(deletion->getDestroyedType());
        } else if (expression->isPRValue()) {
            add_object(expression->getType());
        }
        return true;
    }

    bool VisitDeclRefExpr(clang::DeclRefExpr* reference) override {
        add_callee(reference->getDecl());
        const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(reference->getDecl());
        if (checks_sides_ && at_.interest == Interest::all && function != nullptr) {
            if (lacks_definition(*function) && (at_.function == nullptr || !at_.function->isDependentContext())) {
                at_.body->undefined_kernels.push_back(
                    {locator_.spot(reference->getLocation()), function->getNameAsString()});
            }
            if (std::optional<SideFault> fault =
                    fault_of_naming(*function, reference->getLocation(), at_.function, locator_)) {
                at_.body->side_faults.push_back(std::move(*fault));
            }
        }
        return refer(reference->getLocation(), reference->getFoundDecl());
    }

    bool VisitMemberExpr(clang::MemberExpr* member) override {
        add_callee(member->getMemberDecl());
        return refer(member->getMemberLoc(), member->getMemberDecl());
    }

    /// A template may use an operator of which none is declared yet.
    bool VisitOverloadExpr(clang::OverloadExpr* overloads) override {
        if (overloads->getNumDecls() == 0 || !overloads->getName().isIdentifier() || at_.interest == Interest::calls) {
            return true;
        }
        NeededFiles any;
        for (const clang::NamedDecl* const each : overloads->decls()) {
            add_files(*each, any);
        }
        add_need(any);
        return add_use(overloads->getNameLoc(), *overloads->decls_begin());
    }

    bool VisitDesignatedInitExpr(clang::DesignatedInitExpr* initializer) override {
        for (const clang::DesignatedInitExpr::Designator& part : initializer->designators()) {
            if (part.isFieldDesignator()) {
                refer(part.getFieldLoc(), part.getFieldDecl());
            }
        }
        return true;
    }

    bool VisitOffsetOfExpr(clang::OffsetOfExpr* offset) override {
        measure(offset->getTypeSourceInfo()->getType());
        for (unsigned i = 0; i < offset->getNumComponents(); ++i) {
            const clang::OffsetOfNode& part = offset->getComponent(i);
            refer(part.getEndLoc(), part.getKind() == clang::OffsetOfNode::Field ? part.getField() : nullptr);
        }
        return true;
    }

    bool VisitTagTypeLoc(clang::TagTypeLoc type) override { return refer(type.getNameLoc(), type.getDecl()); }
    bool VisitTypedefTypeLoc(clang::TypedefTypeLoc type) override { return refer(type.getNameLoc(), type.getDecl()); }
    bool VisitUsingTypeLoc(clang::UsingTypeLoc type) override { return refer(type.getNameLoc(), type.getDecl()); }
    bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc type) override {
        return refer(type.getTemplateNameLoc(), type.getTypePtr()->getTemplateName().getAsTemplateDecl());
    }
    bool VisitDeducedTemplateSpecializationTypeLoc(clang::DeducedTemplateSpecializationTypeLoc type) override {
        return refer(type.getTemplateNameLoc(), type.getTypePtr()->getTemplateName().getAsTemplateDecl());
    }
    bool VisitUsingDecl(clang::UsingDecl* declaration) override {
        return declaration->shadow_size() == 0 ||
               refer(declaration->getLocation(), (*declaration->shadow_begin())->getTargetDecl());
    }

    bool TraverseCXXBaseSpecifier(const clang::CXXBaseSpecifier& base) override {
        need(base.getType()->getAsTagDecl());
        return Visitor::TraverseCXXBaseSpecifier(base);
    }

    bool VisitGCCAsmStmt(clang::GCCAsmStmt* statement) override {
        if (at_.interest == Interest::all && at_.reach == CallKind::runs && checks_sides_) {
            at_.body->inline_ptx.push_back({locator_.spot(statement->getAsmLoc()), statement->getAsmString()});
        }
        return true;
    }

    bool VisitNamedDecl(clang::NamedDecl* declaration) override {
        if (at_.interest == Interest::calls || declaration->isImplicit()) {
            return true;
        }
        // An object needs its class whole, where a name such as std::string only needs it declared.
        const auto* const value = llvm::dyn_cast<clang::DeclaratorDecl>(declaration);
        need(value != nullptr ? value->getType()->getAsTagDecl() : nullptr);
        need(llvm::dyn_cast_or_null<clang::NamedDecl>(declaration->getPreviousDecl()));
        if (at_.interest != Interest::all || llvm::isa<clang::UsingDecl, clang::UsingDirectiveDecl>(declaration)) {
            return true;
        }
        at_.body->declared_names.push_back(declaration->getNameAsString());
        if (const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
            if (function->getTemplatedKind() == clang::FunctionDecl::TK_NonTemplate && !function->isCXXClassMember() &&
                marks_of(*function).device) {
                result.device_functions.insert(qualified_name(*function));
            }
        } else if (value != nullptr) {
            const clang::QualType type = value->getType().getNonReferenceType();
            const clang::RecordDecl* const record =
                (type->isPointerType() ? type->getPointeeType() : type)->getAsRecordDecl();
            if (record != nullptr && target_of(*record).entity) {
                at_.body->sdk_variables.push_back(
                    {locator_.spot(value->getLocation()), value->getNameAsString(), target_of(*record).entity->name});
            }
        }
        return true;
    }

    const ParseRequest& request_;
    Locator& locator_;
    Identities& identities_;
    const UncheckedSides& unchecked_;
    const bool checks_sides_;
    Position at_;
    clang::SourceLocation start_; ///< Of the declaration in a namespace that is being walked.
    std::unordered_map<const clang::NamedDecl*, Target> targets_;
    llvm::DenseSet<const clang::FunctionDecl*> walked_;
    std::deque<clang::FunctionDecl*> pending_;
};

} // namespace

References read_references(clang::TranslationUnitDecl& unit, const std::vector<clang::FunctionDecl*>& instances,
                           const ParseRequest& request, Locator& locator, Identities& identities,
                           const UncheckedSides& unchecked) {
    Walker walker(request, locator, identities, unchecked);
    walker.walk(unit);
    walker.walk(instances);
    return std::move(walker.result);
}

} // namespace gpucompat
