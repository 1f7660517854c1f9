#include "frontend/parse/token_log.h"

#include "base/io/digest.h"
#include "base/syntax/text.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>

namespace gpucompat {
namespace {

/// The name under which `operator new` and `operator delete` are declared.
constexpr Digest allocation = any_operand + 1;

/// The class, enumeration or template that a parameter takes, or null.
const clang::NamedDecl* class_in(clang::QualType type) {
    type = type.getNonReferenceType().getCanonicalType();
    const auto* const instance = type->getAs<clang::TemplateSpecializationType>();
    const clang::NamedDecl* const found = type->getAsTagDecl();
    return found != nullptr || instance == nullptr
               ? found
               : llvm::dyn_cast_or_null<clang::ClassTemplateDecl>(instance->getTemplateName().getAsTemplateDecl());
}

/// Whether the identifier can come to a declaration outside classes and functions. A member's name cannot. Nor can one
/// that is not declared yet, unless it is called, which a template may do by its arguments, or declares a tag.
bool may_lead_on(std::span<const clang::Token> tokens, std::size_t index, bool is_declared) {
    using clang::tok::TokenKind;
    const auto is_one = [tokens](std::size_t at, auto... kinds) {
        return at < tokens.size() && (tokens[at].is(kinds) || ...);
    };
    // `->` also stands before a return type, which is never called.
    const bool is_called = is_one(index + 1, TokenKind::l_paren);
    if (is_one(index - 1, TokenKind::period) || (is_one(index - 1, TokenKind::arrow) && is_called)) {
        return is_declared && is_one(index + 1, TokenKind::coloncolon);
    }
    return is_declared || is_called || is_one(index + 1, TokenKind::less) ||
           is_one(index - 1, TokenKind::kw_struct, TokenKind::kw_class, TokenKind::kw_union, TokenKind::kw_enum);
}

Digest digest_of_scope(const clang::DeclContext* scope) {
    Digest digest = scope->isExternCContext() ? 1 : 0;
    for (; scope != nullptr; scope = scope->getParent()) {
        if (const auto* const space = llvm::dyn_cast<clang::NamespaceDecl>(scope);
            space != nullptr && !space->isInline()) {
            digest = mix(digest, hash_of(space->getName()));
        }
    }
    return digest;
}

} // namespace

TokenLog::TokenLog(clang::CompilerInstance& compiler, Locator& locator, NameTable& names)
    : compiler_(compiler), locator_(locator), names_(names) {
    compiler.getPreprocessor().setTokenWatcher([this](const clang::Token& token) {
        // The preprocessor's own notes to the parser, of which only a pragma's tell anything.
        if (!token.isAnnotation() || clang::tok::isPragmaAnnotation(token.getKind())) {
            tokens_.push_back(token);
        }
        if (token.is(clang::tok::annot_pragma_loop_hint)) {
            const llvm::ArrayRef<clang::Token> value =
                static_cast<const clang::PragmaLoopHintInfo*>(token.getAnnotationValue())->Toks;
            tokens_.insert(tokens_.end(), value.begin(), value.end() - (value.empty() ? 0 : 1)); // Less its end mark.
        }
    });
}

void TokenLog::PragmaDiagnosticPush(clang::SourceLocation /*at*/, llvm::StringRef /*space*/) {
    warning_pragmas_.push_back(warning_pragmas_.back());
}

void TokenLog::PragmaDiagnosticPop(clang::SourceLocation /*at*/, llvm::StringRef /*space*/) {
    warning_pragmas_.resize(std::max<std::size_t>(warning_pragmas_.size() - 1, 1));
    note_warnings();
}

void TokenLog::PragmaDiagnostic(clang::SourceLocation /*at*/, llvm::StringRef /*space*/, clang::diag::Severity severity,
                                llvm::StringRef option) {
    warning_pragmas_.back() = mix(warning_pragmas_.back(), hash_of(option) + static_cast<Digest>(severity));
    note_warnings();
}

/// The preprocessor runs ahead, so the new state goes among the tokens, as the length of one that is of no kind.
void TokenLog::note_warnings() {
    clang::Token& token = tokens_.emplace_back();
    token.startToken();
    token.setLength(static_cast<unsigned>(warning_pragmas_.back()));
}

const clang::NamedDecl& TokenLog::outermost(const clang::NamedDecl& declaration) {
    const clang::NamedDecl* outer = &declaration;
    for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent()) {
        outer = llvm::isa<clang::TagDecl, clang::FunctionDecl>(scope) ? llvm::cast<clang::NamedDecl>(scope) : outer;
    }
    const auto* const tag = llvm::dyn_cast<clang::TagDecl>(outer);
    return tag != nullptr && tag->getTypedefNameForAnonDecl() != nullptr ? *tag->getTypedefNameForAnonDecl() : *outer;
}

NameTable::Name& TokenLog::name_of(const clang::IdentifierInfo& identifier) {
    NameTable::Name*& known = by_identifier_[&identifier];
    return *(known != nullptr ? known : known = &names_[hash_of(identifier.getName())]);
}

/// The project's tokens count with their places, since the facts have those.
void TokenLog::fold(std::span<const clang::Token> tokens, Text& text, std::size_t stamp) {
    const clang::SourceManager& sources = locator_.sources;
    const auto placed =
        std::ranges::find_if(tokens, [](const clang::Token& each) { return each.getLocation().isValid(); });
    const Locator::File& file = locator_.file(placed != tokens.end() ? placed->getLocation() : clang::SourceLocation());
    text.digest = mix(text.digest, file.key);
    llvm::SmallString<64> buffer;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const clang::Token& token = tokens[i];
        Digest own = token.getKind();
        if (token.is(clang::tok::identifier)) {
            NameTable::Name& name = name_of(*token.getIdentifierInfo());
            const bool counts = may_lead_on(tokens, i, name.so_far != 0);
            own = name.key + (counts ? name.so_far : 0);
            if (counts && std::exchange(name.stamp, stamp) != stamp) {
                text.mentions.push_back(&name);
            }
        } else if (token.isOneOf(clang::tok::kw_new, clang::tok::kw_delete) && i + 1 < tokens.size() &&
                   tokens[i + 1].isNot(clang::tok::semi)) {
            text.mentions.push_back(&names_[allocation]);
        } else if (token.is(clang::tok::unknown)) {
            own = token.getLength();
        } else if (token.isLiteral()) {
            own = hash_of(compiler_.getPreprocessor().getSpelling(token, buffer));
        } else if (token.isAnnotation() &&
                   !token.isOneOf(clang::tok::annot_pragma_loop_hint, clang::tok::annot_pragma_vis)) {
            // Such as `#pragma pack`.
            const char* const line = sources.getCharacterData(token.getLocation());
            own = hash_of({line, std::strcspn(line, "\n")});
            lasting_ = &text == &open_ ? mix(lasting_, own) : lasting_;
        }
        text.digest = mix(text.digest, own);
        if (file.owner == Owner::project && token.getLocation().isValid()) {
            text.digest += sources.getFileOffset(sources.getFileLoc(token.getLocation()));
        }
    }
}

void TokenLog::take(std::size_t count) {
    fold(std::span(tokens_).subspan(taken_, count), open_, open_stamp_);
    pass(taken_ + count);
}

void TokenLog::pass(std::size_t end) {
    for (; taken_ < end; ++taken_) {
        warnings_ = tokens_[taken_].is(clang::tok::unknown) ? tokens_[taken_].getLength() : warnings_;
    }
}

void TokenLog::close() {
    // An operand can turn into a class that it does not name, and so come to that one's operators.
    for (const clang::CXXRecordDecl* const record : std::exchange(open_classes_, {})) {
        NameTable::Name* const own = &name_of(*outermost(*record).getIdentifier());
        for (const clang::Decl* const member : record->noload_decls()) {
            const auto* const constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(member->getAsFunction());
            if (constructor == nullptr || constructor->isImplicit() || !constructor->isConvertingConstructor(false) ||
                constructor->getMinRequiredArguments() > 1) {
                continue;
            }
            for (NameTable::Name* const operand : operands_of(constructor)) {
                if (operand != own && operand->key != any_operand) {
                    NameTable::declare(*operand, own->key, {&own, 1});
                }
            }
        }
    }
    for (NameTable::Name* const name : declared_) {
        NameTable::declare(*name, mix(open_.digest, lasting_),
                           name->key == any_operand ? std::span<NameTable::Name*>() : open_.mentions);
    }
    lasting_ = std::exchange(is_open_lasting_, false) ? mix(lasting_, open_.digest) : lasting_;
    declared_.clear();
    open_ = {};
    of_class_ = 0;
    if (taken_ * 2 > tokens_.size()) {
        tokens_.erase(tokens_.begin(), tokens_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
    }
    open_stamp_ = ++stamps_;
}

/// The names of the classes that the function takes, or else `any_operand`.
std::vector<NameTable::Name*> TokenLog::operands_of(const clang::FunctionDecl* function) {
    std::vector<NameTable::Name*> names;
    for (unsigned i = 0; function != nullptr && i < function->getNumParams(); ++i) {
        const clang::NamedDecl* const operand = class_in(function->getParamDecl(i)->getType());
        if (operand != nullptr && outermost(*operand).getIdentifier() != nullptr) {
            names.push_back(&name_of(*outermost(*operand).getIdentifier()));
        }
    }
    return names.empty() ? std::vector{&names_[any_operand]} : names;
}

/// Code need not name an operator, nor what a range's loop or a structured binding calls. So those are declared under
/// the classes that they take.
void TokenLog::add_names(const clang::Decl& declaration) {
    const auto* const named = llvm::dyn_cast<clang::NamedDecl>(&declaration);
    if (named == nullptr || llvm::isa<clang::UsingDirectiveDecl, clang::UsingEnumDecl>(declaration)) {
        is_open_lasting_ = is_open_lasting_ || named != nullptr;
        return;
    }
    const clang::IdentifierInfo* const identifier = outermost(*named).getIdentifier();
    const bool is_free_function = declaration.isFunctionOrFunctionTemplate() && !named->isCXXClassMember();
    if (named->getDeclName().isAnyOperatorNewOrDelete() && identifier == nullptr) {
        declared_.push_back(&names_[allocation]);
    } else if (identifier == nullptr ? !named->getDeclName().isIdentifier()
                                     : is_free_function && is_one_of(identifier->getName(), {"begin", "end", "get"})) {
        std::ranges::copy(operands_of(declaration.getAsFunction()), std::back_inserter(declared_));
    }
    // A namespace is opened again and again, and stays the same.
    if (identifier != nullptr && !llvm::isa<clang::NamespaceDecl>(declaration)) {
        declared_.push_back(&name_of(*identifier));
    } else if (identifier != nullptr && declaration.isFirstDecl()) {
        NameTable::declare(name_of(*identifier), digest_of_scope(declaration.getDeclContext()), {});
    }
    const auto* const pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(&declaration);
    if (const auto* const record =
            pattern != nullptr ? pattern->getTemplatedDecl() : llvm::dyn_cast<clang::CXXRecordDecl>(&declaration);
        record != nullptr && identifier != nullptr) {
        open_classes_.push_back(record);
    }
    // What an enumeration or a record declares may be seen from outside: its enumerators, and the
    // members of an anonymous union.
    if (const auto* const tag = llvm::dyn_cast<clang::TagDecl>(&declaration);
        tag != nullptr && (tag->isEnum() || !tag->hasNameForLinkage())) {
        for (const clang::Decl* const member : tag->noload_decls()) {
            const auto* const inner = llvm::dyn_cast<clang::NamedDecl>(member);
            if (inner != nullptr && inner->getIdentifier() != nullptr) {
                declared_.push_back(&name_of(*inner->getIdentifier()));
            }
        }
    }
}

/// A declaration starts after the last `;` or brace before its first token. If there is none, as between the two of
/// `int a, b;`, it shares the text of the one before.
void TokenLog::begin(const clang::Decl& declaration) {
    const auto first = tokens_.begin() + static_cast<std::ptrdiff_t>(taken_);
    auto start = std::ranges::find(first, tokens_.end(), declaration.getBeginLoc(), &clang::Token::getLocation);
    start = start == tokens_.end() ? first : start;
    while (start != first && !start[-1].isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace)) {
        --start;
    }
    if (std::exchange(has_body_ended_, false) || start != first) {
        take(static_cast<std::size_t>(start - first));
        close();
    }
    open_.digest = mix(open_.digest, warnings_ + digest_of_scope(declaration.getDeclContext()));
    add_names(declaration);
}

/// Goes on through the declarations that the parser has added to namespaces, as far as the one that it is in.
void TokenLog::catch_up() {
    if (cursors_.empty()) {
        cursors_.push_back({compiler_.getASTContext().getTranslationUnitDecl()});
    }
    for (;;) {
        Cursor& cursor = cursors_.back();
        const clang::Decl* const next = cursor.last != nullptr                 ? cursor.last->getNextDeclInContext()
                                        : cursor.scope->noload_decls().empty() ? nullptr
                                                                               : *cursor.scope->noload_decls_begin();
        if (next == nullptr) {
            const clang::DeclContext* open = compiler_.getSema().CurContext;
            while (open != nullptr && open != cursor.scope) {
                open = open->getLexicalParent();
            }
            if (open != nullptr || cursors_.size() == 1) {
                return;
            }
            cursors_.pop_back();
            continue;
        }
        cursor.last = next;
        if (!next->isFromASTFile() && !next->isImplicit()) {
            begin(*next);
            if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(next)) {
                cursors_.push_back({llvm::cast<clang::DeclContext>(next)});
            }
        }
    }
}

/// The index past the brace that closes `depth` blocks which are open at `from`.
std::size_t TokenLog::end_of_block(std::size_t from, std::size_t depth) {
    for (unsigned ahead = 0; depth > 0; ++from) {
        while (from == tokens_.size()) {
            compiler_.getPreprocessor().LookAhead(ahead++);
        }
        const clang::Token& token = tokens_[from];
        depth = token.is(clang::tok::eof)
                    ? 0
                    : depth + (token.is(clang::tok::l_brace) ? 1 : 0) - (token.is(clang::tok::r_brace) ? 1 : 0);
    }
    return from;
}

std::optional<Digest> TokenLog::read_body(const clang::FunctionDecl& function, const clang::Token& first) {
    catch_up();
    const auto brace = std::ranges::find(tokens_.begin() + static_cast<std::ptrdiff_t>(taken_), tokens_.end(),
                                         first.getLocation(), &clang::Token::getLocation);
    if (first.isNot(clang::tok::l_brace) || brace == tokens_.end()) {
        return std::nullopt;
    }
    take(static_cast<std::size_t>(brace - tokens_.begin()) - taken_);
    std::size_t classes = 0;
    for (const clang::DeclContext* scope = function.getLexicalDeclContext(); scope->isRecord();
         scope = scope->getLexicalParent()) {
        ++classes;
    }
    const bool is_projects = locator_.file(function).owner == Owner::project;
    Digest digest = classes > 0 ? of_class_ : 0;
    if (is_projects && digest == 0) {
        const std::size_t end = end_of_block(taken_ + 1, classes + 1);
        Text text = open_;
        fold(std::span(tokens_).first(end).subspan(taken_), text, ++stamps_);
        text.mentions.insert(text.mentions.end(), declared_.begin(), declared_.end());
        digest = mix(mix(text.digest, lasting_), mix(warnings_, names_[any_operand].so_far));
        digest += compiler_.getASTContext().getcudaConfigureCallDecl() != nullptr ? 1 : 0; // What <<<>>> calls.
        for (NameTable::Name* const name : text.mentions) {
            digest = mix(digest, names_.whole(*name));
        }
        of_class_ = classes > 0 ? digest : 0;
    }
    pass(end_of_block(taken_ + 1, 1));
    has_body_ended_ = classes == 0;
    return is_projects ? std::optional(mix(digest, open_.digest)) : std::nullopt;
}

void TokenLog::finish() {
    catch_up();
    take(tokens_.size() - taken_);
    close();
    compiler_.getPreprocessor().setTokenWatcher(nullptr);
}

} // namespace gpucompat
