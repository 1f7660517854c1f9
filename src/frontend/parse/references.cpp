#include "base/syntax/text.h"
#include "frontend/parse/locator.h"

namespace gpucompat {
namespace {

bool is_in_template(CXCursor declaration) {
    for (CXCursor scope = declaration; clang_isDeclaration(scope.kind) != 0;
         scope = clang_getCursorSemanticParent(scope)) {
        if (scope.kind == CXCursor_FunctionTemplate || scope.kind == CXCursor_ClassTemplate ||
            scope.kind == CXCursor_ClassTemplatePartialSpecialization) {
            return true;
        }
    }
    return false;
}

bool is_constexpr(CXCursor function) {
    return contains(printed(function), "constexpr ");
}

/// Any other instance has the place of one of its template's declarations.
bool is_explicit_specialization(CXCursor instance, CXCursor pattern) {
    return std::ranges::none_of(
        std::array{pattern, clang_getCanonicalCursor(pattern), clang_getCursorDefinition(pattern)}, [&](CXCursor each) {
            return clang_equalLocations(clang_getCursorLocation(each), clang_getCursorLocation(instance)) != 0;
        });
}

/// Whether `function` is an instance of a template in which only the arguments decide what `call` calls.
bool is_dependent_call(CXCursor call, CXCursor function) {
    const CXCursor pattern = clang_getSpecializedCursorTemplate(function);
    if (clang_Cursor_isNull(pattern) != 0 || is_explicit_specialization(function, pattern)) {
        return false;
    }
    const CXCursorVisitor find_bound = [](CXCursor child, CXCursor, CXClientData data) {
        const bool is_bound = child.kind == CXCursor_CallExpr && clang_getCursorType(child).kind != CXType_Dependent &&
                              clang_equalLocations(clang_getCursorLocation(child),
                                                   clang_getCursorLocation(*static_cast<CXCursor*>(data))) != 0;
        return is_bound ? CXChildVisit_Break : CXChildVisit_Recurse;
    };
    return clang_visitChildren(clang_getCursorDefinition(pattern), find_bound, &call) == 0;
}

/// Walks the project's declarations, with the instantiations of its templates.
class Walker {
public:
    Walker(Locator& locator, const ParseRequest& request, Facts& facts)
        : locator_(locator), checks_sides_(request.checks_sides), facts_(facts) {}

    void walk(CXCursor cursor) {
        if (visit(cursor) == CXChildVisit_Recurse) {
            walk_children(cursor, side_);
        }
    }

    /// An inline or static function is emitted only if something names it.
    void add_undefined_kernels() {
        for (const auto& [use, function] : kernel_uses_) {
            if (clang_Cursor_isNull(function) != 0 ||
                named_functions_.contains(clang_hashCursor(clang_getCanonicalCursor(function))) ||
                (clang_Cursor_isFunctionInlined(function) == 0 &&
                 clang_getCursorLinkage(function) == CXLinkage_External)) {
                facts_.undefined_kernels.push_back(use);
            }
        }
    }
    /// Those that are defined or named, and are no templates.
    const std::vector<CXCursor>& kernels() const { return kernels_; }

private:
    struct Target {
        CXCursor cursor;
        std::optional<SdkEntity> entity;
        std::optional<Side> only_side;
    };

    void walk_children(CXCursor parent, std::optional<Side> side) {
        const std::optional<Side> outer = std::exchange(side_, side);
        clang_visitChildren(
            parent,
            [](CXCursor child, CXCursor, CXClientData self) { return static_cast<Walker*>(self)->visit(child); }, this);
        side_ = outer;
    }

    /// The one side on which the function's body runs. nvcc does not check a template until it is instantiated.
    std::optional<Side> side_of_body(CXCursor function) const {
        if (!checks_sides_ || clang_isCursorDefinition(function) == 0 || is_in_template(function)) {
            return std::nullopt;
        }
        const std::string space = execution_space(function);
        if (space == "device" || contains(space, "global")) {
            return Side::device;
        }
        // A specialization has the marks of its template.
        const bool is_plain = space.empty() && !is_constexpr(function) &&
                              execution_space(clang_getSpecializedCursorTemplate(function)).empty();
        return space == "host" || is_plain ? std::optional(Side::host) : std::nullopt;
    }

    void note_kernel(CXCursor function) {
        if (checks_sides_ && function.kind == CXCursor_FunctionDecl && contains(execution_space(function), "global")) {
            kernels_.push_back(function);
        }
    }

    /// libclang does not show a lambda's attributes, which stand after its captures.
    std::optional<Side> side_of_lambda(CXCursor lambda) {
        const FileOffset at = written_at(clang_getCursorLocation(lambda));
        if (!checks_sides_ || side_ != Side::host || at.file == nullptr) {
            return side_ == Side::device ? side_ : std::nullopt;
        }
        const std::vector<Token>& tokens = locator_.lexed(at.file).tokens;
        auto token = std::ranges::lower_bound(tokens, at.offset, {}, &Token::offset);
        if (token == tokens.end() || token->text != "[") {
            return std::nullopt;
        }
        token = std::ranges::find(token, tokens.end(), "]", &Token::text);
        const auto starts_at = [&](std::ptrdiff_t after) {
            return tokens.end() - token > after && is_one_of(token[after].text, {"(", "{"});
        };
        if (starts_at(1)) {
            return side_;
        }
        return starts_at(2) && token[1].text == "__device__" ? std::optional(Side::device) : std::nullopt;
    }

    bool is_if_constexpr(CXCursor statement) {
        FileOffset at;
        clang_getSpellingLocation(clang_getCursorLocation(statement), &at.file, nullptr, nullptr, &at.offset);
        if (at.file == nullptr) {
            return false;
        }
        const std::vector<Token>& tokens = locator_.lexed(at.file).tokens;
        const auto next = std::ranges::upper_bound(tokens, at.offset, {}, &Token::offset);
        return next != tokens.end() && next->text != "(";
    }

    const Target& target_of(CXCursor declaration) {
        const unsigned hash = clang_hashCursor(declaration);
        for (auto [entry, end] = targets_.equal_range(hash); entry != end; ++entry) {
            if (clang_equalCursors(entry->second.cursor, declaration) != 0) {
                return entry->second;
            }
        }
        Target target{declaration, locator_.sdk_entity(declaration), std::nullopt};
        if (checks_sides_ && target.entity && target.entity->is_function &&
            locator_.owner_of(clang_getCanonicalCursor(declaration)) == Owner::sdk) {
            const std::string space = execution_space(declaration);
            target.only_side = space == "host"     ? std::optional(Side::host)
                               : space == "device" ? std::optional(Side::device)
                                                   : std::nullopt;
        }
        if (!target.entity) {
            note_kernel(declaration);
            target.only_side = checks_sides_ ? side_of_own(declaration) : std::nullopt;
        }
        return targets_.emplace(hash, std::move(target))->second;
    }

    /// The one side on which a function that the project defines exists. A later declaration may add the other, and
    /// --expt-relaxed-constexpr gives both to a constexpr one.
    std::optional<Side> side_of_own(CXCursor function) {
        const CXCursor definition = clang_getCursorDefinition(function);
        if ((function.kind != CXCursor_FunctionDecl && function.kind != CXCursor_CXXMethod) ||
            clang_Cursor_isNull(definition) != 0 || clang_CXXMethod_isDefaulted(definition) != 0 ||
            locator_.owner_of(clang_getCanonicalCursor(function)) != Owner::project) {
            return std::nullopt;
        }
        const std::string space = execution_space(definition);
        const bool is_plain = space.empty() && function.kind == CXCursor_FunctionDecl &&
                              clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function)) != 0;
        if ((!is_plain && space != "device") || space != execution_space(function) || is_constexpr(function)) {
            return std::nullopt;
        }
        return is_plain ? Side::host : Side::device;
    }

    /// In a host template, nvcc checks only the calls that it can resolve before it is instantiated.
    void check_side(CXCursor call, const Target& target, const Use& use) {
        if (side_ && target.only_side && side_ != target.only_side &&
            (side_ == Side::device || !is_dependent_call(call, function_))) {
            facts_.wrong_side_calls.push_back({use, *side_});
        }
    }

    void add_reference(CXCursor cursor, CXCursor declaration) {
        const Target& target = target_of(declaration);
        if (!target.entity) {
            if (cursor.kind == CXCursor_CallExpr && target.only_side) {
                check_side(cursor, target, {locator_.spot(clang_getCursorLocation(cursor)), name_of(declaration)});
            }
            return;
        }
        const FileOffset at = written_at(clang_getCursorLocation(cursor));
        if (locator_.file(at.file).owner != Owner::project) {
            return;
        }
        const Use use{locator_.spot(at), target.entity->name, target.entity->header, target.entity->is_function};
        if (cursor.kind == CXCursor_CallExpr) {
            // An argument that did not parse makes the call dependent, as in a template.
            if (clang_getCursorType(cursor).kind != CXType_Dependent && calls_.emplace(at.file, at.offset).second) {
                facts_.resolved_calls.push_back(use);
            }
            if (side_ == Side::device) {
                facts_.called_on_device.insert(use.name);
            }
            check_side(cursor, target, use);
        } else if (seen_.emplace(at.file, at.offset, &target).second) {
            facts_.uses.push_back(use);
        }
    }

    void add_kernel_use(CXCursor cursor, CXCursor declaration) {
        if (!is_function(declaration)) {
            return;
        }
        named_functions_.insert(clang_hashCursor(clang_getCanonicalCursor(declaration)));
        const CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
        if (pattern.kind == CXCursor_FunctionTemplate && contains(execution_space(pattern), "global") &&
            clang_Cursor_isNull(clang_getCursorDefinition(declaration)) != 0 &&
            !is_explicit_specialization(declaration, pattern) && !is_in_template(function_)) {
            kernel_uses_.emplace_back(Use{locator_.spot(clang_getCursorLocation(cursor)), name_of(declaration)},
                                      function_);
        }
    }

    void add_variable(CXCursor cursor, const std::string& name) {
        CXType type = clang_getCanonicalType(clang_getNonReferenceType(clang_getCursorType(cursor)));
        type = type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
        if (type.kind == CXType_Record) {
            if (const std::optional<SdkEntity>& record = target_of(clang_getTypeDeclaration(type)).entity) {
                facts_.sdk_variables.push_back({locator_.spot(clang_getCursorLocation(cursor)), name, record->name});
            }
        }
    }

    CXChildVisitResult visit(CXCursor cursor) {
        if (checks_sides_ && (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr)) {
            add_kernel_use(cursor, clang_getCursorReferenced(cursor));
        }
        switch (cursor.kind) {
        case CXCursor_CallExpr:
        case CXCursor_DeclRefExpr:
        case CXCursor_MemberRefExpr:
        case CXCursor_MemberRef:
        case CXCursor_TypeRef:
        case CXCursor_TemplateRef:
            add_reference(cursor, clang_getCursorReferenced(cursor));
            break;
        case CXCursor_OverloadedDeclRef:
            if (clang_getNumOverloadedDecls(cursor) > 0) {
                add_reference(cursor, clang_getOverloadedDecl(cursor, 0));
            }
            break;
        case CXCursor_LambdaExpr:
            walk_children(cursor, side_of_lambda(cursor));
            return CXChildVisit_Continue;
        case CXCursor_IfStmt:
            // An instance of a template has only the branch that is taken.
            if (!side_ || !is_if_constexpr(cursor) ||
                clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function_)) == 0) {
                break;
            }
            [[fallthrough]];
        // sizeof calls nothing.
        case CXCursor_UnaryExpr:
            walk_children(cursor, std::nullopt);
            return CXChildVisit_Continue;
        default:
            return clang_isDeclaration(cursor.kind) != 0 ? visit_declaration(cursor) : CXChildVisit_Recurse;
        }
        return CXChildVisit_Recurse;
    }

    CXChildVisitResult visit_declaration(CXCursor cursor) {
        const bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec;
        if (locator_.owner_of(cursor) != Owner::project) {
            return CXChildVisit_Continue;
        }
        const std::string name = name_of(cursor);
        if (!is_scope && cursor.kind != CXCursor_UsingDeclaration) {
            facts_.declared_names.insert(name);
        }
        if (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_ParmDecl || cursor.kind == CXCursor_FieldDecl) {
            add_variable(cursor, name);
        }
        if (is_function(cursor)) {
            if (cursor.kind == CXCursor_FunctionDecl && clang_Cursor_getNumTemplateArguments(cursor) < 0 &&
                contains(execution_space(cursor), "device")) {
                facts_.device_functions.insert(qualified_name(cursor));
            }
            const CXCursor outer = std::exchange(function_, cursor);
            note_kernel(cursor);
            walk_children(cursor, side_of_body(cursor));
            function_ = outer;
            return CXChildVisit_Continue;
        }
        // Neither a type nor a default argument runs here.
        if (side_ && !is_scope) {
            const bool has_value =
                clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor)) == 0 && cursor.kind == CXCursor_VarDecl;
            const std::optional<Side> outer = side_;
            const std::vector<CXCursor> children = children_of(cursor);
            for (const CXCursor& child : children) {
                side_ = has_value && &child == &children.back() ? outer : std::nullopt;
                walk(child);
            }
            side_ = outer;
            return CXChildVisit_Continue;
        }
        return CXChildVisit_Recurse;
    }

    Locator& locator_;
    bool checks_sides_;
    Facts& facts_;
    std::optional<Side> side_;
    CXCursor function_ = clang_getNullCursor();
    std::vector<std::pair<Use, CXCursor>> kernel_uses_; ///< Each with the function that it is in.
    std::set<unsigned> named_functions_;
    std::vector<CXCursor> kernels_;
    std::unordered_multimap<unsigned, Target> targets_;
    std::set<std::tuple<CXFile, unsigned, const Target*>> seen_;
    std::set<std::pair<CXFile, unsigned>> calls_;
};

} // namespace

void read_references(const std::vector<CXCursor>& top_level, Locator& locator, const ParseRequest& request,
                     Facts& facts) {
    Walker walker(locator, request, facts);
    for (const CXCursor cursor : top_level) {
        if (clang_isDeclaration(cursor.kind) != 0) {
            walker.walk(cursor);
        }
    }
    walker.add_undefined_kernels();
    read_kernels(walker.kernels(), locator, facts);
}

} // namespace gpucompat
