#include "frontend/parse/header_reader.h"

#include "base/syntax/text.h"
#include "frontend/parse/names.h"
#include "frontend/parse/printing.h"
#include "knowledge/rules/signature.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Lex/Lexer.h>

#include <numeric>

namespace gpucompat {
namespace {

constexpr std::size_t longest_initializer = 160;

template <typename Attribute>
bool is_written_with(const clang::Decl& declaration) {
    return std::ranges::any_of(declaration.specific_attrs<Attribute>(), std::not_fn(&Attribute::isImplicit));
}

/// The record or enumeration that a declaration declares, also through a template. Null for any other.
const clang::TagDecl* tag_of(const clang::Decl& declaration) {
    const auto* const pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(&declaration);
    return pattern != nullptr ? pattern->getTemplatedDecl() : llvm::dyn_cast<clang::TagDecl>(&declaration);
}

bool is_template(const clang::Decl& declaration) {
    return declaration.isTemplateDecl() || declaration.getDescribedTemplateParams() != nullptr;
}

/// The alignment that a declaration asks for is taken from the layout: for a field, the greatest that leaves it and its
/// record as they are. A template has no layout, and keeps its alignas in its text.
void read_layout(const clang::Decl& declaration, Entry& entry) {
    entry.attribute = is_written_with<clang::PackedAttr>(declaration) ? "packed" : "";
    const auto* const field = llvm::dyn_cast<clang::FieldDecl>(&declaration);
    const auto* const whole = llvm::dyn_cast<clang::TypeDecl>(field != nullptr ? field->getParent() : &declaration);
    if (whole == nullptr || whole->isInvalidDecl() || !is_written_with<clang::AlignedAttr>(declaration)) {
        return;
    }
    const clang::ASTContext& context = declaration.getASTContext();
    if (const clang::QualType type = context.getTypeDeclType(whole);
        !type->isDependentType() && !type->isIncompleteType()) {
        entry.alignment = static_cast<unsigned>(
            std::gcd(context.getTypeAlign(type), field != nullptr ? context.getFieldOffset(field) : 0) / CHAR_BIT);
    }
}

/// The conditions of the static_asserts that follow one another from the token `first` on, as one.
std::string asserted_from(const SourceFile& file, std::size_t first) {
    std::string all;
    while (file.spelling(first) == "static_assert" && file.matching_bracket(first + 1) != no_index) {
        const std::size_t close = file.matching_bracket(first + 1);
        std::size_t end = close;
        while (file.tokens()[end - 1].kind == TokenKind::string || file.spelling(end - 1) == ",") {
            --end;
        }
        all += (all.empty() ? "(" : " && (") + file.joined(first + 2, end) + ')';
        first = close + 2;
    }
    return all;
}

/// Replaces `from` where it is a whole word, once.
std::string with_word_replaced(std::string text, std::string_view from, std::string_view to) {
    const SourceFile words("", text);
    const auto found = std::ranges::find(words.tokens(), from, &Token::text);
    return found == words.tokens().end() ? text : text.replace(found->offset, from.size(), to);
}

/// Clang prints "friend template <...> f()", which it would not read.
std::string with_friend_after_head(std::string text) {
    constexpr std::string_view keyword = "friend ";
    if (!text.starts_with("friend template")) {
        return text;
    }
    text.erase(0, keyword.size());
    return text.insert(after_template_head(text), keyword);
}

/// " : x(a), y(b) {}" if all that the constructor does is to store its parameters, as constants such as a constexpr
/// dim3 need. Otherwise nothing.
std::string stored_parameters(const clang::CXXConstructorDecl& constructor) {
    std::string list;
    for (const clang::CXXCtorInitializer* const initializer : constructor.inits()) {
        if (!initializer->isWritten() || !initializer->isAnyMemberInitializer()) {
            continue;
        }
        const auto* const value = llvm::dyn_cast<clang::DeclRefExpr>(initializer->getInit()->IgnoreImpCasts());
        if (value == nullptr || !llvm::isa<clang::ParmVarDecl>(value->getDecl())) {
            return {};
        }
        list += (list.empty() ? " : " : ", ") + name_of(*initializer->getAnyMember()) + '(' +
                name_of(*value->getDecl()) + ')';
    }
    return list.empty() ? list : list + " {}";
}

class Reader {
public:
    Reader(Locator& locator, Sources& sources, std::map<std::string, HeaderDeclarations>& headers)
        : locator_(locator), sources_(sources), headers_(headers) {}

    void read_members(const clang::Decl& parent, const std::string& scope) {
        for (const clang::Decl* const member : members_of(parent)) {
            const Position site = site_of(member->getLocation());
            if (member->isInvalidDecl()) {
                continue;
            }
            if (const auto* const linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(member)) {
                read_linkage(*linkage, site, scope);
            } else if (const auto* const space = llvm::dyn_cast<clang::NamespaceDecl>(member)) {
                read_namespace(*space, site, scope);
            } else if (site.file != nullptr && tag_of(*member) != nullptr) {
                read_tag(*member, site, scope);
            } else if (site.file != nullptr && (!member->isOutOfLine() || !member->getDeclContext()->isRecord())) {
                read_leaf(*member, site, scope);
            }
        }
    }

private:
    struct Position {
        const SourceFile* file = nullptr;
        std::size_t offset = 0;

        std::string_view word() const { return file->spelling(file->token_at(offset)); }
    };

    /// A record or enumeration without a tag, and the one that it is given.
    struct Unnamed {
        std::string tag;
        std::string name;
    };

    Position site_of(clang::SourceLocation location) {
        const SourceOffset at = locator_.spot(locator_.sources.getExpansionLoc(location));
        return {at.owner == Owner::project ? sources_.find(at.file) : nullptr, at.offset};
    }

    /// Just past its last token, or past the macro that brings that.
    Position end_of(const clang::Decl& declaration) {
        const clang::SourceManager& sources = locator_.sources;
        const clang::SourceLocation last = declaration.getEndLoc();
        return site_of(sources.isMacroArgExpansion(last)
                           ? last
                           : clang::Lexer::getLocForEndOfToken(sources.getExpansionRange(last).getEnd(), 0, sources,
                                                               declaration.getLangOpts()));
    }

    void add(Position site, Entry entry) {
        if (site.file != nullptr) {
            headers_[site.file->path()].entries[site.offset].push_back(std::move(entry));
        }
    }

    /// An entity is kept under the name that its header spells, so that the header's own macros rename it again.
    Entry named(const clang::Decl& declaration, Position site, EntryKind kind, const std::string& scope) {
        Entry entry{.kind = kind, .name = name_of(declaration), .text = printed(declaration)};
        const std::string_view spelled = site.word();
        if (entry.name != spelled && entry.name.starts_with(spelled) && spelled != "operator" && spelled != "~" &&
            !llvm::isa<clang::CXXConstructorDecl>(declaration)) {
            entry.text = with_word_replaced(entry.text, entry.name, spelled);
            entry.link = std::exchange(entry.name, spelled);
        }
        entry.name.insert(0, scope);
        entry.deprecated = is_deprecated(declaration);
        entry.nodiscard = is_written_with<clang::WarnUnusedResultAttr>(declaration);
        const clang::Decl* const function = declaration.getAsFunction();
        for (const clang::DeprecatedAttr* const attribute :
             (function != nullptr ? function : &declaration)->specific_attrs<clang::DeprecatedAttr>()) {
            if (const Position macro = site_of(attribute->getLocation()); entry.deprecated && macro.file != nullptr) {
                entry.silenced_by.append(entry.silenced_by.empty() ? "" : " ").append(macro.word());
            }
        }
        return entry;
    }

    /// The keyword may stand under a condition of its own, which the brace then has to leave too.
    void read_linkage(const clang::LinkageSpecDecl& linkage, Position site, const std::string& scope) {
        const Position end = end_of(linkage);
        const bool is_block = end.file == nullptr || end.file->text()[end.offset - 1] == '}';
        const std::vector<const clang::Decl*> inner = members_of(linkage);
        const bool is_one_leaf = !is_block && inner.size() == 1 && tag_of(*inner[0]) == nullptr;
        const Position first = is_one_leaf ? site_of(inner[0]->getLocation()) : site;
        const bool is_c = linkage.getLanguage() == clang::LinkageSpecLanguageIDs::C;
        add(first, {.kind = EntryKind::scope, .text = is_c ? "extern \"C\"" : "extern \"C++\"", .cxx_only = true});
        read_members(linkage, scope);
        add(is_one_leaf ? first : closing(first, end), {.kind = EntryKind::end, .cxx_only = true});
    }

    void read_namespace(const clang::NamespaceDecl& space, Position site, const std::string& scope) {
        const std::string name = space.getNameAsString();
        add(site, {.kind = EntryKind::scope,
                   .text = std::string(trimmed((space.isInline() ? "inline namespace " : "namespace ") + name))});
        read_members(space, space.isInline() || name.empty() ? scope : scope + name + "::");
        add(closing(site, end_of(space)), {.kind = EntryKind::end});
    }

    /// The last byte of what starts at `open`. What one macro declares whole stays at that macro.
    static Position closing(Position open, Position end) {
        const bool is_braced = end.file != nullptr && end.offset > 0 && end.file->text()[end.offset - 1] == '}';
        const bool is_apart =
            end.file != open.file || is_braced ||
            (open.file != nullptr && contains(open.file->text().substr(open.offset, end.offset - open.offset), "\n"));
        return is_apart ? Position{end.file, end.offset - 1} : open;
    }

    void read_tag(const clang::Decl& declaration, Position site, const std::string& scope) {
        const clang::TagDecl& tag = *tag_of(declaration);
        Entry entry = named(declaration, site, tag.isEnum() ? EntryKind::enumeration : EntryKind::record, scope);
        if (!tag.isThisDeclarationADefinition()) {
            add(site, {.kind = EntryKind::forward, .text = entry.text});
            return;
        }
        entry.text = trimmed(std::string_view(entry.text).substr(0, entry.text.rfind('{')));
        std::string inner_scope = tag.isTransparentContext() ? scope : entry.name + "::";
        if (tag.getIdentifier() == nullptr) {
            const std::string keyword = tag.isEnum() ? "enum " : tag.isUnion() ? "union " : "struct ";
            const clang::NamedDecl* const next = declarator_of(tag);
            const std::string declarator = next != nullptr ? name_of(*next) : "";
            const std::string invented =
                next != nullptr ? std::string(unnamed_tag_prefix) + replaced(scope, "::", "_") + declarator : "";
            entry.name = llvm::isa_and_present<clang::TypedefDecl>(next) ? scope + declarator : "";
            entry.link.clear();
            entry.text = std::string(trimmed(keyword + invented)) +
                         entry.text.substr(std::min(entry.text.find(" : "), entry.text.size()));
            inner_scope = tag.isEnum() || next == nullptr ? scope : scope + declarator + "::";
            unnamed_[&tag] = {keyword + invented, scope + declarator};
        }
        read_layout(declaration, entry);
        const std::string name = entry.name;
        add(site, std::move(entry));
        read_members(declaration, inner_scope);
        add(closing(site, end_of(declaration)), {.kind = EntryKind::end, .name = name});
    }

    /// Puts the invented tag in place of clang's "struct (unnamed at ...)", or of the name that a typedef lends it.
    void name_the_tag(clang::QualType type, Entry& entry) const {
        while (llvm::isa<clang::PointerType, clang::ConstantArrayType>(type)) {
            type = type->isPointerType() ? type->getPointeeType() : type->castAsArrayTypeUnsafe()->getElementType();
        }
        const auto* const tag = llvm::dyn_cast<clang::TagType>(type);
        const auto found = unnamed_.find(tag != nullptr ? tag->getDecl() : nullptr);
        if (found == unnamed_.end()) {
            return;
        }
        const std::string keyword = found->second.tag.substr(0, found->second.tag.find(' ') + 1);
        const std::size_t begin = entry.text.find(keyword);
        if (begin == std::string::npos) {
            return;
        }
        const std::size_t bracket = entry.text.find("(unnamed", begin);
        const std::size_t end = bracket != std::string::npos ? entry.text.find(')', bracket) + 1
                                                             : entry.text.find(' ', begin + keyword.size());
        if (end != std::string::npos) {
            entry.text.replace(begin, end - begin, found->second.tag);
        }
    }

    void read_leaf(const clang::Decl& declaration, Position site, const std::string& scope) {
        if (declaration.isFunctionOrFunctionTemplate() && !llvm::isa<clang::CXXDeductionGuideDecl>(declaration)) {
            add(site, read_function(declaration, site, scope));
        } else if (const auto* const enumerator = llvm::dyn_cast<clang::EnumConstantDecl>(&declaration)) {
            Entry entry = named(declaration, site, EntryKind::enumerator, scope);
            const bool is_unsigned =
                llvm::cast<clang::EnumDecl>(declaration.getDeclContext())->getIntegerType()->isUnsignedIntegerType();
            entry.text = std::string(unqualified(entry.name)) + " = " +
                         llvm::toString(enumerator->getInitVal(), 10, !is_unsigned);
            add(site, std::move(entry));
        } else if (llvm::isa<clang::TypedefNameDecl, clang::TypeAliasTemplateDecl>(declaration)) {
            add(site, read_alias(declaration, site, scope));
        } else if (llvm::isa<clang::FieldDecl>(declaration) || declaration.getKind() == clang::Decl::Var) {
            add(site, read_object(llvm::cast<clang::ValueDecl>(declaration), site, scope));
        } else if (llvm::isa<clang::AccessSpecDecl>(declaration)) {
            add(site, {.text = clang::getAccessSpelling(declaration.getAccess()).str() + ':'});
        } else if (const auto* const befriending = llvm::dyn_cast<clang::FriendDecl>(&declaration)) {
            const clang::NamedDecl* const other = befriending->getFriendDecl();
            add(site, other == nullptr || !other->isFunctionOrFunctionTemplate()
                          ? Entry{.text = printed(declaration)}
                          : Entry{.kind = EntryKind::function,
                                  .name = name_of(*other),
                                  .text = with_friend_after_head(printed(declaration)),
                                  .space = execution_space(*other)});
        } else if (llvm::isa<clang::StaticAssertDecl>(declaration)) {
            if (const std::string condition = asserted_from(*site.file, site.file->token_at(site.offset));
                !condition.empty() && is_template(*llvm::cast<clang::Decl>(declaration.getDeclContext()))) {
                add(site, {.text = "static_assert(" + condition + ", \"\")"});
            }
        } else if (const auto* const property = llvm::dyn_cast<clang::MSPropertyDecl>(&declaration)) {
            // A __declspec(property), as HIP's threadIdx has. A constant member reads the same.
            add(site, {.kind = EntryKind::variable,
                       .name = scope + name_of(declaration),
                       .text = "static const " + printed(property->getType(), declaration.getASTContext()) + ' ' +
                               name_of(declaration),
                       .space = "device"});
        } else if (llvm::isa<clang::UsingDecl, clang::UnresolvedUsingValueDecl, clang::UnresolvedUsingTypenameDecl,
                             clang::UsingDirectiveDecl, clang::NamespaceAliasDecl, clang::VarTemplateDecl>(
                       declaration)) {
            add(site, {.text = printed(declaration)});
        }
    }

    Entry read_function(const clang::Decl& declaration, Position site, const std::string& scope) {
        Entry entry = named(declaration, site, EntryKind::function, scope);
        entry.space = execution_space(declaration);
        const Position end = end_of(declaration);
        const std::size_t brace = end.file == nullptr ? no_index : end.file->token_at(end.offset);
        if (brace != no_index && end.file->spelling(brace) == "{" && !contains(entry.text, "= delete")) {
            entry.defined = !declaration.getDeclContext()->isRecord();
            if (is_template(declaration) || is_template(*llvm::cast<clang::Decl>(declaration.getDeclContext()))) {
                entry.assertion = asserted_from(*end.file, brace + 1);
            }
        }
        if (declaration.getKind() == clang::Decl::Function &&
            entry.text.ends_with(std::string(unqualified(entry.name)) + "()")) {
            entry.text.insert(entry.text.size() - 1, "void");
        }
        // Clang prints the defaults that a redeclaration inherits, and a conversion's type without its namespace.
        if (!declaration.isCanonicalDecl() && contains(printed(*declaration.getCanonicalDecl()), " = ")) {
            entry.text = without_defaults(entry);
        }
        if (const auto* const conversion = llvm::dyn_cast<clang::CXXConversionDecl>(&declaration)) {
            entry.text = replaced(entry.text, name_of(declaration),
                                  "operator " + printed(conversion->getReturnType(), declaration.getASTContext()));
        }
        if (const auto* const constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&declaration);
            constructor != nullptr && constructor->isConstexpr()) {
            entry.text += stored_parameters(*constructor);
        }
        return entry;
    }

    Entry read_alias(const clang::Decl& declaration, Position site, const std::string& scope) {
        Entry entry = named(declaration, site, EntryKind::type_alias, scope);
        const auto* const alias = llvm::dyn_cast<clang::TypedefNameDecl>(&declaration);
        if (alias == nullptr) {
            return entry;
        }
        const clang::QualType type = alias->getUnderlyingType();
        if (llvm::isa<clang::TypedefDecl>(alias)) {
            name_the_tag(type, entry);
            read_layout(declaration, entry);
        }
        const auto* const dependent = type.getCanonicalType()->getAs<clang::TemplateSpecializationType>();
        const clang::NamedDecl* const record =
            dependent != nullptr
                ? static_cast<const clang::NamedDecl*>(llvm::dyn_cast_or_null<clang::ClassTemplateDecl>(
                      dependent->getTemplateName().getAsTemplateDecl()))
                : type->getAsRecordDecl();
        if (record != nullptr) {
            entry.record = unnamed_.contains(record) ? unnamed_.at(record).name : qualified_name(*record);
        }
        return entry;
    }

    Entry read_object(const clang::ValueDecl& declaration, Position site, const std::string& scope) {
        const bool is_field = llvm::isa<clang::FieldDecl>(declaration);
        Entry entry = named(declaration, site, is_field ? EntryKind::field : EntryKind::variable, scope);
        name_the_tag(declaration.getType(), entry);
        if (const std::size_t at = entry.text.find(" alignas("); at != std::string::npos) {
            entry.text.erase(at, entry.text.find(')', at) + 1 - at);
        }
        if (is_field) {
            read_layout(declaration, entry);
        }
        entry.space = is_field ? "" : execution_space(declaration);
        const std::size_t initializer = entry.text.find(" = ");
        if (initializer != std::string::npos && entry.text.size() - initializer > longest_initializer) {
            entry.text = entry.text.substr(0, initializer) + " = {0}";
        }
        return entry;
    }

    Locator& locator_;
    Sources& sources_;
    std::map<std::string, HeaderDeclarations>& headers_;
    std::map<const clang::Decl*, Unnamed> unnamed_;
};

} // namespace

void read_entries(const clang::TranslationUnitDecl& unit, Locator& locator, Sources& sources,
                  std::map<std::string, HeaderDeclarations>& headers) {
    Reader(locator, sources, headers).read_members(unit, "");
}

} // namespace gpucompat
