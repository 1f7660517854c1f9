#include "base/syntax/text.h"
#include "frontend/parse/diagnostics.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ParentMap.h>
#include <clang/Analysis/CFG.h>

namespace gpucompat {
namespace {

using Nodes = std::set<const clang::Stmt*>;

Nodes nodes_in(const clang::Stmt* root, Nodes nodes = {}) {
    if (root != nullptr) {
        nodes.insert(root);
        for (const clang::Stmt* const child : root->children()) {
            nodes = nodes_in(child, std::move(nodes));
        }
    }
    return nodes;
}

/// What an assignment or an increment stores to, or null.
const clang::Expr* stored_by(const clang::Stmt* node) {
    const auto* const binary = llvm::dyn_cast<clang::BinaryOperator>(node);
    const auto* const unary = llvm::dyn_cast<clang::UnaryOperator>(node);
    return binary != nullptr && binary->isAssignmentOp()         ? binary->getLHS()
           : unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr()
                                                                 : nullptr;
}

/// The ways through one function. A variable is private if only its name leads to it.
class Flow {
public:
    Flow(const clang::FunctionDecl& function, Locator& locator, const SourceFile& file)
        : nodes(nodes_in(function.getBody())), function_(function), locator_(locator), file_(file),
          parents_(function.getBody()) {
        clang::CFG::BuildOptions options;
        options.setAllAlwaysAdd().AddLifetime = options.AddStaticInitBranches = true;
        options.PruneTriviallyFalseEdges = false; // Another build may have other constants.
        graph_ = clang::CFG::buildCFG(&function, function.getBody(), &function.getASTContext(), options);
    }

    const Nodes nodes;

    /// `is_whole` says that no error and no #if has kept a part of the function from `nodes`.
    const clang::CallExpr* filling_of(const clang::RecoveryExpr& read, bool is_whole) const {
        Interval since = {read.subExpressions().front()->IgnoreParenImpCasts()};
        if (!graph_ || !walk_back_from(read, since) || since.call == nullptr) {
            return nullptr;
        }
        add_unordered(read, since.nodes);
        add_unordered(*since.call, since.nodes);
        for (const clang::Stmt* const own : nodes_in(&read)) {
            since.nodes.erase(own);
        }
        const bool is_quiet = is_whole && llvm::none_of(since.nodes, std::bind_front(&Flow::may_store, this)) &&
                              llvm::none_of(since.ended, [](const clang::VarDecl* variable) {
                                  return variable->getType().isDestructedType() != clang::QualType::DK_none;
                              });
        const auto is_kept = [&](const clang::Stmt* part) { return keeps(part, since, read, is_quiet); };
        return std::ranges::all_of(nodes_in(since.object, nodes_in(since.call->getArg(1))), is_kept) ? since.call
                                                                                                     : nullptr;
    }

private:
    enum class Access { read, write, escape };

    /// All that can run between the call that fills `object` and the read.
    struct Interval {
        const clang::Expr* object = nullptr;
        const clang::CallExpr* call = nullptr;
        Nodes nodes = {};
        std::set<const clang::VarDecl*> ended = {};
        std::set<const clang::CFGBlock*> seen = {};
    };

    bool is_sdks(const clang::Decl* declaration) const {
        return declaration != nullptr && locator_.file(*declaration).owner == Owner::sdk;
    }

    bool fills(const clang::CallExpr* call, const clang::Expr& object) const {
        if (call == nullptr || call->getNumArgs() != 2 || !is_sdks(call->getDirectCallee())) {
            return false;
        }
        const clang::Expr* filled = call->getArg(0)->IgnoreParenImpCasts();
        if (!object.getType()->isPointerType()) {
            const auto* const address = llvm::dyn_cast<clang::UnaryOperator>(filled);
            filled = address != nullptr && address->getOpcode() == clang::UO_AddrOf ? address->getSubExpr() : call;
        }
        llvm::FoldingSetNodeID one;
        llvm::FoldingSetNodeID other;
        filled->IgnoreParens()->Profile(one, function_.getASTContext(), true);
        object.Profile(other, function_.getASTContext(), true);
        return one == other;
    }

    bool walk_back_from(const clang::Stmt& read, Interval& since) const {
        for (const clang::CFGBlock* const block : *graph_) {
            for (std::size_t i = 0; i < block->size(); ++i) {
                if (const auto step = (*block)[i].getAs<clang::CFGStmt>(); step && step->getStmt() == &read) {
                    return walk_back(*block, i, since);
                }
            }
        }
        return parents_.hasParent(&read) && walk_back_from(*parents_.getParent(&read), since);
    }

    /// Whether every way to the step `end` of `block` passes one and the same call that fills the object.
    bool walk_back(const clang::CFGBlock& block, std::size_t end, Interval& since) const {
        while (end-- > 0) {
            if (const auto life = block[end].getAs<clang::CFGLifetimeEnds>()) {
                since.ended.insert(life->getVarDecl());
            } else if (const auto step = block[end].getAs<clang::CFGStmt>()) {
                if (const auto* const call = llvm::dyn_cast<clang::CallExpr>(step->getStmt());
                    fills(call, *since.object)) {
                    const clang::CallExpr* const other = std::exchange(since.call, call);
                    return other == nullptr || other == call;
                }
                since.nodes.insert(step->getStmt());
            }
        }
        // A handler, or a label in another build, is reached in ways that the graph lacks.
        return &block != &graph_->getEntry() && !llvm::isa_and_present<clang::LabelStmt>(block.getLabel()) &&
               !llvm::isa_and_present<clang::CXXTryStmt>(block.getTerminatorStmt()) &&
               std::ranges::all_of(block.preds(), [&](const clang::CFGBlock* before) {
                   return before == nullptr || !since.seen.insert(before).second ||
                          walk_back(*before, before->size(), since);
               });
    }

    /// The graph has one order for the operands of an expression, and a compiler may choose another.
    void add_unordered(const clang::Stmt& operand, Nodes& found) const {
        if (const auto* const whole = llvm::dyn_cast_or_null<clang::Expr>(parents_.getParent(&operand))) {
            const auto* const binary = llvm::dyn_cast<clang::BinaryOperator>(whole);
            const bool is_ordered = llvm::isa<clang::ConditionalOperator>(whole) || (binary && binary->isLogicalOp());
            for (const clang::Stmt* const other : whole->children()) {
                found = nodes_in(other == &operand || is_ordered ? nullptr : other, std::move(found));
            }
            add_unordered(*whole, found);
        }
    }

    /// Whether it is a call that takes its arguments by value, and stores only through pointers among them. For want of
    /// the member clang may not have chosen among overloads.
    bool is_plain_call(const clang::Stmt* node) const {
        if (const auto* const operation = llvm::dyn_cast<clang::CXXOperatorCallExpr>(node)) {
            const clang::FunctionDecl* const callee = operation->getDirectCallee();
            const clang::OverloadedOperatorKind kind = operation->getOperator();
            return callee == nullptr ? operation->containsErrors() && operation->isInfixBinaryOp() &&
                                           !operation->isAssignmentOp() && kind != clang::OO_GreaterGreater
                                     : callee->getEnclosingNamespaceContext()->isStdNamespace() &&
                                           (kind == clang::OO_LessLess || kind == clang::OO_Subscript);
        }
        const auto is_plain = [this](const clang::Decl* callee) {
            const clang::FunctionDecl* const function = callee != nullptr ? callee->getAsFunction() : nullptr;
            return function != nullptr && (is_sdks(function) ? function->isExternC() : only_prints(*function));
        };
        const auto* const call = llvm::dyn_cast<clang::CallExpr>(node);
        const auto* const overloads = call ? llvm::dyn_cast<clang::OverloadExpr>(call->getCallee()) : nullptr;
        return overloads != nullptr ? overloads->getNumDecls() > 0 && llvm::all_of(overloads->decls(), is_plain)
                                    : call != nullptr && is_plain(call->getDirectCallee());
    }

    static bool only_prints(const clang::FunctionDecl& function) {
        return function.isExternC() && is_one_of(function.getName(), {"printf", "fprintf", "puts", "fputs", "fflush"});
    }

    /// What becomes of the variable, or the part of one, that `value` is.
    Access access_of(const clang::Expr* value) const {
        const auto* const user = llvm::dyn_cast_or_null<clang::Expr>(parents_.getParent(value));
        if (user == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(user)) {
            return user == nullptr ? Access::escape : Access::read;
        }
        if (stored_by(user) == value) {
            return parents_.isConsumedExpr(user) ? Access::escape : Access::write;
        }
        const auto* const unary = llvm::dyn_cast<clang::UnaryOperator>(user);
        const bool takes_address = unary != nullptr && unary->getOpcode() == clang::UO_AddrOf;
        if (takes_address || value->getType()->isArrayType()) {
            const clang::Stmt* const taker = parents_.getParentIgnoreParenCasts(takes_address ? user : value);
            const auto* const element = llvm::dyn_cast<clang::ArraySubscriptExpr>(taker);
            return element != nullptr ? access_of(element) : is_plain_call(taker) ? Access::write : Access::escape;
        }
        const auto* const cast = llvm::dyn_cast<clang::CastExpr>(user);
        const auto* const member = llvm::dyn_cast<clang::MemberExpr>(user);
        const auto* const binary = llvm::dyn_cast<clang::BinaryOperator>(user);
        if ((cast != nullptr &&
             llvm::is_contained({clang::CK_LValueToRValue, clang::CK_ToVoid}, cast->getCastKind())) ||
            (binary != nullptr && binary->containsErrors() && binary->getOpcode() != clang::BO_Shr) ||
            (member != nullptr && is_sdks(member->getMemberDecl())) || lacks_member(user) || is_plain_call(user)) {
            return Access::read;
        }
        const bool is_part = llvm::isa<clang::ParenExpr, clang::ImplicitCastExpr>(user) ||
                             (member != nullptr && llvm::isa<clang::FieldDecl>(member->getMemberDecl()));
        return is_part ? access_of(user) : Access::escape;
    }

    /// Whether clang kept only the object of an access to a member.
    bool lacks_member(const clang::Stmt* node) const {
        return llvm::isa<clang::RecoveryExpr>(node) &&
               is_one_of(file_.spelling(token_of(node->getEndLoc()) - 1), {".", "->"});
    }

    std::size_t token_of(clang::SourceLocation at) const { return file_.token_at(locator_.spot(at).offset); }

    Access worst_access(const clang::Decl& variable, const Nodes& among) const {
        Access worst = Access::read;
        for (const clang::Stmt* const node : among) {
            const auto* const name = llvm::dyn_cast<clang::DeclRefExpr>(node);
            worst = name != nullptr && name->getDecl() == &variable ? std::max(worst, access_of(name)) : worst;
        }
        return worst;
    }

    /// Text that an #if, a macro or an error has dropped may name only a member of it.
    bool is_private(const clang::Decl* declaration) const {
        const auto* const variable = llvm::dyn_cast_or_null<clang::VarDecl>(declaration);
        if (variable == nullptr || !variable->hasLocalStorage() || variable->getDeclContext() != &function_ ||
            variable->getType()->isReferenceType() || worst_access(*variable, nodes) == Access::escape) {
            return false;
        }
        std::set<std::size_t> parsed;
        for (const clang::Stmt* const node : nodes) {
            parsed.insert(llvm::isa<clang::DeclRefExpr, clang::MemberExpr>(node) ? token_of(node->getEndLoc()) : 0);
        }
        for (const clang::Decl* const local : function_.decls()) {
            parsed.insert(token_of(local->getLocation()));
        }
        const bool is_sdk_struct = is_sdks(variable->getType()->getAsRecordDecl());
        for (std::size_t i = token_of(variable->getLocation()) + 1; i < token_of(function_.getEndLoc()); ++i) {
            if (file_.spelling(i) == std::string_view(variable->getName()) && !parsed.contains(i) &&
                !(is_sdk_struct && file_.spelling(i + 1) == ".")) {
                return false;
            }
        }
        return true;
    }

    /// Whether it can change anything but a private variable.
    bool may_store(const clang::Stmt* node) const {
        if (const auto* const call = llvm::dyn_cast<clang::CallExpr>(node)) {
            const auto is_pointer = [](const clang::Expr* each) { return each->getType()->isPointerType(); };
            return !is_plain_call(call) ||
                   (is_sdks(call->getDirectCallee()) && llvm::any_of(call->arguments(), is_pointer));
        }
        const auto* const construction = llvm::dyn_cast<clang::CXXConstructExpr>(node);
        return stored_by(node) != nullptr
                   ? !is_private(stored_by(node)->getReferencedDeclOfCallee()) ||
                         !llvm::isa<clang::DeclRefExpr>(stored_by(node))
                   : (construction != nullptr && !construction->getConstructor()->isTrivial()) ||
                         llvm::isa<clang::CXXNewExpr, clang::CXXDeleteExpr, clang::CXXBindTemporaryExpr, clang::AsmStmt,
                                   clang::AtomicExpr>(node);
    }

    /// Whether a part of the object or of the argument has the same meaning and value at the read.
    bool keeps(const clang::Stmt* part, const Interval& since, const clang::Stmt& read, bool is_quiet) const {
        const auto* const value = llvm::dyn_cast<clang::Expr>(part);
        if (value == nullptr || stored_by(part) != nullptr || may_store(part) ||
            value->getType().isVolatileQualified()) {
            return false;
        }
        if (!llvm::isa<clang::DeclRefExpr, clang::MemberExpr>(part)) {
            return is_quiet || llvm::isa<clang::ImplicitCastExpr>(part) ||
                   !(llvm::isa<clang::CallExpr>(part) || value->getType()->isPointerType());
        }
        const auto* const named = llvm::cast<clang::ValueDecl>(value->getReferencedDeclOfCallee());
        const auto hides = [&](const clang::Decl* local) {
            const auto* const other = llvm::dyn_cast<clang::NamedDecl>(local);
            return other != nullptr && other->getDeclName() == named->getDeclName() &&
                   locator_.sources.isPointWithin(other->getLocation(), since.call->getEndLoc(), read.getEndLoc());
        };
        const bool is_constant = llvm::isa<clang::EnumConstantDecl>(named) || named->getType().isConstQualified();
        const bool is_field = llvm::isa<clang::FieldDecl>(named) && !named->getType()->isReferenceType();
        return llvm::none_of(function_.decls(), hides) && !llvm::is_contained(since.ended, named) &&
               !(is_field && is_sdks(named)) && (is_constant || worst_access(*named, since.nodes) == Access::read) &&
               (is_quiet || (!value->getType()->isPointerType() && (is_constant || is_field || is_private(named))));
    }

    const clang::FunctionDecl& function_;
    Locator& locator_;
    const SourceFile& file_;
    clang::ParentMap parents_;
    std::unique_ptr<clang::CFG> graph_;
};

} // namespace

void find_fillings(const Diagnostics& diagnostics, Locator& locator, Sources& sources, Facts& facts) {
    std::map<const clang::DeclContext*, std::vector<const Diagnostics::Kept*>> errors;
    for (const Diagnostics::Kept& entry : diagnostics.kept) {
        if (entry.fact.is_error && entry.fact.at.owner == Owner::project) {
            errors[entry.scope].push_back(&entry);
        }
    }
    const auto lacks_member = [](const Diagnostics::Kept* each) {
        return each->fact.meaning == Meaning::missing_member;
    };
    for (const auto& [scope, entries] : errors) {
        const auto* const function = llvm::dyn_cast_or_null<clang::FunctionDecl>(scope);
        if (function == nullptr || !function->hasBody() || std::ranges::none_of(entries, lacks_member)) {
            continue;
        }
        const SourceOffset begin = locator.spot(function->getBeginLoc());
        const SourceFile* const file = begin.owner == Owner::project ? sources.find(begin.file) : nullptr;
        if (file == nullptr) {
            continue;
        }
        const auto is_inside = [&](ByteRange skipped) {
            return begin.offset < skipped.begin && skipped.begin < locator.spot(function->getEndLoc()).offset;
        };
        const bool is_whole = std::ranges::all_of(entries, lacks_member) &&
                              std::ranges::none_of(facts.project_files[begin.file], is_inside);
        const Flow flow(*function, locator, *file);
        for (const clang::Stmt* const node : flow.nodes) {
            const auto* const read = llvm::dyn_cast<clang::RecoveryExpr>(node);
            const auto is_there = [&](const Diagnostics::Kept* each) { return each->in_project == node->getEndLoc(); };
            if (read != nullptr && read->subExpressions().size() == 1 && std::ranges::any_of(entries, is_there)) {
                const clang::CallExpr* const call = flow.filling_of(*read, is_whole);
                const SourceOffset at = call != nullptr ? locator.spot(call->getBeginLoc()) : SourceOffset();
                // A macro may repeat its argument.
                SourceOffset& known = facts.fillings.try_emplace(locator.spot(node->getEndLoc()), at).first->second;
                known = known == at ? at : SourceOffset();
            }
        }
    }
}

} // namespace gpucompat
