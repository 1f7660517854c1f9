#include "frontend/parse/declarations.h"

#include "base/syntax/text.h"
#include "frontend/parse/libclang.h"
#include "frontend/parse/skipped.h"
#include "knowledge/rules/signature.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <utility>

namespace gpucompat {
namespace {

constexpr const char* main_file = "/gpucompat-built-in/headers";
constexpr std::size_t longest_initializer = 160;

bool is_deprecated(CXCursor cursor) {
    return clang_getCursorAvailability(cursor) == CXAvailability_Deprecated;
}

bool has_child(CXCursor cursor, CXCursorKind kind) {
    return clang_Cursor_hasAttrs(cursor) != 0 &&
           std::ranges::any_of(children_of(cursor), [kind](CXCursor child) { return child.kind == kind; });
}

bool is_template(CXCursor cursor) {
    return cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
           cursor.kind == CXCursor_FunctionTemplate;
}

/// For a field, the greatest that leaves it and its record as they are. 0 if it depends on a template's parameter.
unsigned alignment_of(CXCursor cursor) {
    const bool is_field = cursor.kind == CXCursor_FieldDecl;
    const CXCursor whole = is_field ? clang_getCursorSemanticParent(cursor) : cursor;
    const long long alignment = is_template(whole) ? 0 : clang_Type_getAlignOf(clang_getCursorType(whole));
    if (alignment <= 0) {
        return 0;
    }
    return static_cast<unsigned>(std::gcd(alignment, is_field ? clang_Cursor_getOffsetOfField(cursor) / CHAR_BIT : 0));
}

/// The alignment that a declaration asks for is taken from the layout, since libclang does not evaluate it. A template
/// has no layout, and keeps its alignas in its text.
void read_layout(CXCursor cursor, Entry& entry) {
    entry.attribute = has_child(cursor, CXCursor_PackedAttr) ? "packed" : "";
    entry.alignment = has_child(cursor, CXCursor_AlignedAttr) ? alignment_of(cursor) : 0;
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

class Reader {
public:
    Reader(Sources& sources, const std::function<bool(const std::string&)>& is_wanted)
        : sources_(sources), is_wanted_(is_wanted) {}

    std::map<std::string, HeaderDeclarations> read(const TranslationUnit& unit) {
        read_members(unit.cursor(), "");
        const auto path_of = [this](CXFile file) {
            const std::string path = canonical_path(file);
            return is_wanted_(path) ? path : std::string();
        };
        for (auto& [path, ranges] : skipped_ranges(unit, path_of)) {
            headers_[path].skipped.push_back(std::move(ranges));
        }
        for (unsigned i = 0; i < clang_getNumDiagnostics(unit.get()); ++i) {
            // The unit owns it.
            CXDiagnostic diagnostic = clang_getDiagnostic(unit.get(), i);
            const Position site = site_of(clang_getDiagnosticLocation(diagnostic));
            if (site.file != nullptr && clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
                headers_[site.file->path()].has_errors = true;
            }
        }
        return std::move(headers_);
    }

private:
    struct Position {
        const SourceFile* file = nullptr;
        std::size_t offset = 0;
    };

    /// A record or enumeration without a tag, and the one that it is given.
    struct Unnamed {
        std::string spelling;
        std::string tag;
        std::string name;
    };

    Position site_of(CXSourceLocation location) {
        const FileOffset at = expansion_of(location);
        const auto [entry, is_new] = files_.try_emplace(at.file);
        if (is_new && at.file != nullptr) {
            const std::string path = canonical_path(at.file);
            entry->second = is_wanted_(path) ? sources_.find(path) : nullptr;
        }
        return {entry->second, at.offset};
    }

    void add(Position site, Entry entry) {
        if (site.file != nullptr) {
            headers_[site.file->path()].entries[site.offset].push_back(std::move(entry));
        }
    }

    /// An entity is kept under the name that its header spells, so that the header's own macros rename it again.
    Entry named(CXCursor cursor, Position site, EntryKind kind, const std::string& scope) {
        Entry entry{.kind = kind, .name = name_of(cursor), .text = printed(cursor)};
        const std::string_view spelled = site.file->spelling(site.file->token_at(site.offset));
        if (entry.name != spelled && entry.name.starts_with(spelled) && spelled != "operator" && spelled != "~" &&
            cursor.kind != CXCursor_Constructor) {
            entry.text = with_word_replaced(entry.text, entry.name, spelled);
            entry.link = std::exchange(entry.name, spelled);
        }
        entry.name.insert(0, scope);
        entry.deprecated = is_deprecated(cursor);
        entry.silenced_by = entry.deprecated ? attribute_macros(cursor) : "";
        entry.nodiscard = has_child(cursor, CXCursor_WarnUnusedResultAttr);
        return entry;
    }

    /// The words with which the header spells those of the cursor's attributes that libclang does not tell apart.
    std::string attribute_macros(CXCursor cursor) {
        std::string words;
        for (const CXCursor child : children_of(cursor)) {
            const Position site = site_of(clang_getCursorLocation(child));
            if (child.kind == CXCursor_UnexposedAttr && site.file != nullptr) {
                words.append(words.empty() ? "" : " ").append(site.file->spelling(site.file->token_at(site.offset)));
            }
        }
        return words;
    }

    void read_members(CXCursor parent, const std::string& scope) {
        const std::vector<CXCursor> members = children_of(parent);
        for (std::size_t i = 0; i < members.size(); ++i) {
            const CXCursor cursor = members[i];
            if (clang_isDeclaration(cursor.kind) == 0 || clang_isInvalidDeclaration(cursor) != 0) {
                continue;
            }
            const Position site = site_of(clang_getCursorLocation(cursor));
            if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec) {
                read_scope(cursor, site, scope);
            } else if (site.file != nullptr && (is_record(cursor) || cursor.kind == CXCursor_EnumDecl)) {
                read_tag(cursor, site, scope, i + 1 < members.size() ? members[i + 1] : clang_getNullCursor());
            } else if (site.file != nullptr) {
                read_leaf(cursor, site, scope);
            }
        }
    }

    void read_scope(CXCursor cursor, Position site, const std::string& scope) {
        const Position end = site_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
        if (cursor.kind == CXCursor_LinkageSpec) {
            // The keyword may stand under a condition of its own, which the brace then has to leave too.
            const bool is_block = end.file == nullptr || end.file->text()[end.offset - 1] == '}';
            const Entry open{.kind = EntryKind::scope,
                             .text = contains(printed_linkage(site), "C++") ? "extern \"C++\"" : "extern \"C\"",
                             .cxx_only = true};
            const std::vector<CXCursor> inner = is_block ? std::vector<CXCursor>() : children_of(cursor);
            const bool is_one_leaf = inner.size() == 1 && !is_record(inner[0]);
            const Position first = is_one_leaf ? site_of(clang_getCursorLocation(inner[0])) : site;
            add(first, open);
            read_members(cursor, scope);
            add(is_one_leaf ? first : closing(first, end), {.kind = EntryKind::end, .cxx_only = true});
            return;
        }
        const std::string name = name_of(cursor);
        const bool is_inline = clang_Cursor_isInlineNamespace(cursor) != 0;
        add(site, {.kind = EntryKind::scope,
                   .text = std::string(trimmed((is_inline ? "inline namespace " : "namespace ") + name))});
        read_members(cursor, is_inline || name.empty() ? scope : scope + name + "::");
        add(closing(site, end), {.kind = EntryKind::end});
    }

    static std::string_view printed_linkage(Position site) {
        return site.file == nullptr ? "" : site.file->spelling(site.file->token_at(site.offset));
    }

    /// The last byte of what starts at `open`. What one macro declares whole stays at that macro.
    static Position closing(Position open, Position end) {
        const bool is_braced = end.file != nullptr && end.offset > 0 && end.file->text()[end.offset - 1] == '}';
        if (end.file != open.file || is_braced) {
            return {end.file, end.offset - 1};
        }
        return open.file != nullptr && contains(open.file->text().substr(open.offset, end.offset - open.offset), "\n")
                   ? Position{end.file, end.offset - 1}
                   : open;
    }

    void read_tag(CXCursor cursor, Position site, const std::string& scope, CXCursor next) {
        const bool is_enum = cursor.kind == CXCursor_EnumDecl;
        Entry entry = named(cursor, site, is_enum ? EntryKind::enumeration : EntryKind::record, scope);
        if (clang_isCursorDefinition(cursor) == 0) {
            add(site, {.kind = EntryKind::forward, .text = entry.text});
            return;
        }
        entry.text = trimmed(std::string_view(entry.text).substr(0, entry.text.rfind('{')));
        std::string inner_scope = is_enum && clang_EnumDecl_isScoped(cursor) == 0 ? scope : entry.name + "::";
        const std::string keyword = is_enum ? "enum" : cursor.kind == CXCursor_UnionDecl ? "union" : "struct";
        const std::size_t base = entry.text.find(" : ");
        const std::string_view head = std::string_view(entry.text).substr(0, base);
        if (head == keyword || contains(head, "(unnamed") || contains(head, "(anonymous")) {
            const std::string declarator = declarator_of(cursor, next);
            const std::string tag =
                declarator.empty() ? "" : std::string(unnamed_tag_prefix) + replaced(scope, "::", "_") + declarator;
            entry.name = declarator.empty() || next.kind != CXCursor_TypedefDecl ? "" : scope + declarator;
            entry.link.clear();
            entry.text =
                std::string(trimmed(keyword + ' ' + tag)) + (base == std::string::npos ? "" : entry.text.substr(base));
            inner_scope = is_enum || declarator.empty() ? scope : scope + declarator + "::";
            unnamed_[clang_hashCursor(cursor)] = {take(clang_getTypeSpelling(clang_getCursorType(cursor))),
                                                  keyword + ' ' + tag, scope + declarator};
        }
        read_layout(cursor, entry);
        const std::string name = entry.name;
        add(site, std::move(entry));
        read_members(cursor, inner_scope);
        add(closing(site, site_of(clang_getRangeEnd(clang_getCursorExtent(cursor)))),
            {.kind = EntryKind::end, .name = name});
    }

    /// The record or enumeration that `type` is, points at or is an array of, looking through no alias.
    static CXCursor tag_under(CXType type) {
        while (type.kind == CXType_Pointer || type.kind == CXType_ConstantArray) {
            type = type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getArrayElementType(type);
        }
        return clang_getTypeDeclaration(type);
    }

    static CXType declared_type(CXCursor cursor) {
        return cursor.kind == CXCursor_TypedefDecl ? clang_getTypedefDeclUnderlyingType(cursor)
                                                   : clang_getCursorType(cursor);
    }

    static std::string declarator_of(CXCursor tag, CXCursor next) {
        const bool can_declare =
            next.kind == CXCursor_TypedefDecl || next.kind == CXCursor_FieldDecl || next.kind == CXCursor_VarDecl;
        return can_declare && clang_equalCursors(tag_under(declared_type(next)), tag) != 0 ? name_of(next) : "";
    }

    /// Puts the invented tag in place of clang's "struct (unnamed at ...)", or of the name that a typedef lends it.
    void name_the_tag(CXCursor cursor, Entry& entry) const {
        const auto found = unnamed_.find(clang_hashCursor(tag_under(declared_type(cursor))));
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

    void read_leaf(CXCursor cursor, Position site, const std::string& scope) {
        const bool is_out_of_line =
            clang_equalCursors(clang_getCursorSemanticParent(cursor), clang_getCursorLexicalParent(cursor)) == 0 &&
            is_record(clang_getCursorSemanticParent(cursor));
        if (is_out_of_line) {
            return;
        }
        if (is_function(cursor)) {
            add(site, read_function(cursor, site, scope));
            return;
        }
        switch (cursor.kind) {
        case CXCursor_EnumConstantDecl: {
            Entry entry = named(cursor, site, EntryKind::enumerator, scope);
            entry.text = std::string(unqualified(entry.name)) + " = " + enumerator_value(cursor);
            if (is_deprecated(clang_getCursorSemanticParent(cursor))) {
                entry.deprecated = false;
                entry.silenced_by.clear();
            }
            add(site, std::move(entry));
            break;
        }
        case CXCursor_TypedefDecl:
        case CXCursor_TypeAliasDecl:
        case CXCursor_TypeAliasTemplateDecl:
            add(site, read_alias(cursor, site, scope));
            break;
        case CXCursor_FieldDecl:
        case CXCursor_VarDecl:
            add(site, read_object(cursor, site, scope));
            break;
        case CXCursor_CXXAccessSpecifier: {
            const CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(cursor);
            add(site, {.text = access == CX_CXXPublic    ? "public:"
                               : access == CX_CXXPrivate ? "private:"
                                                         : "protected:"});
            break;
        }
        case CXCursor_FriendDecl: {
            const std::vector<CXCursor> befriended = children_of(cursor);
            Entry entry{.text = printed(cursor)};
            if (!befriended.empty() && is_function(befriended[0])) {
                entry = {.kind = EntryKind::function,
                         .name = name_of(befriended[0]),
                         .text = with_friend_after_head(entry.text),
                         .space = execution_space(befriended[0])};
            }
            add(site, std::move(entry));
            break;
        }
        case CXCursor_StaticAssert:
            if (const std::string condition = asserted_from(*site.file, site.file->token_at(site.offset));
                !condition.empty() && is_template(clang_getCursorSemanticParent(cursor))) {
                add(site, {.text = "static_assert(" + condition + ", \"\")"});
            }
            break;
        case CXCursor_UsingDeclaration:
        case CXCursor_UsingDirective:
        case CXCursor_NamespaceAlias:
        case CXCursor_UnexposedDecl:
            read_other(cursor, site, scope);
            break;
        default:
            break;
        }
    }

    static std::string enumerator_value(CXCursor cursor) {
        const CXTypeKind type =
            clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getCursorSemanticParent(cursor))).kind;
        return type >= CXType_Bool && type <= CXType_UInt128
                   ? std::to_string(clang_getEnumConstantDeclUnsignedValue(cursor))
                   : std::to_string(clang_getEnumConstantDeclValue(cursor));
    }

    Entry read_function(CXCursor cursor, Position site, const std::string& scope) {
        Entry entry = named(cursor, site, EntryKind::function, scope);
        entry.space = execution_space(cursor);
        const Position end = site_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
        const bool is_member = is_record(clang_getCursorSemanticParent(cursor));
        const std::size_t brace = end.file == nullptr ? no_index : end.file->token_at(end.offset);
        if (brace != no_index && end.file->spelling(brace) == "{" && !contains(entry.text, "= delete")) {
            entry.defined = !is_member;
            if (is_template(cursor) || is_template(clang_getCursorSemanticParent(cursor))) {
                entry.assertion = asserted_from(*end.file, brace + 1);
            }
        }
        if (cursor.kind == CXCursor_FunctionDecl && entry.text.ends_with(std::string(unqualified(entry.name)) + "()")) {
            entry.text.insert(entry.text.size() - 1, "void");
        }
        // Clang prints the defaults that a redeclaration inherits, and a conversion's type without its namespace.
        const CXCursor first = clang_getCanonicalCursor(cursor);
        if (clang_equalCursors(first, cursor) == 0 && contains(printed(first), " = ")) {
            entry.text = without_defaults(entry);
        }
        if (cursor.kind == CXCursor_ConversionFunction) {
            entry.text = replaced(entry.text, name_of(cursor),
                                  "operator " + take(clang_getTypeSpelling(clang_getCursorResultType(cursor))));
        }
        if (cursor.kind == CXCursor_Constructor && contains(entry.text, "constexpr ")) {
            entry.text += stored_parameters(cursor);
        }
        return entry;
    }

    /// " : x(a), y(b) {}" if all that the constructor does is to store its parameters, as constants such as a constexpr
    /// dim3 need. Otherwise nothing.
    static std::string stored_parameters(CXCursor constructor) {
        std::string list;
        const std::vector<CXCursor> parts = children_of(constructor);
        for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
            if (parts[i].kind != CXCursor_MemberRef) {
                continue;
            }
            if (clang_getCursorReferenced(parts[i + 1]).kind != CXCursor_ParmDecl) {
                return {};
            }
            list += (list.empty() ? " : " : ", ") + name_of(parts[i]) + '(' + name_of(parts[i + 1]) + ')';
        }
        return list.empty() ? list : list + " {}";
    }

    Entry read_alias(CXCursor cursor, Position site, const std::string& scope) {
        Entry entry = named(cursor, site, EntryKind::type_alias, scope);
        if (cursor.kind == CXCursor_TypedefDecl) {
            name_the_tag(cursor, entry);
            read_layout(cursor, entry);
        }
        const CXCursor target = clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(cursor)));
        if (is_record(target)) {
            const auto found = unnamed_.find(clang_hashCursor(target));
            entry.record = found != unnamed_.end() ? found->second.name : qualified_name(target);
        }
        return entry;
    }

    Entry read_object(CXCursor cursor, Position site, const std::string& scope) {
        const bool is_field = cursor.kind == CXCursor_FieldDecl;
        Entry entry = named(cursor, site, is_field ? EntryKind::field : EntryKind::variable, scope);
        name_the_tag(cursor, entry);
        if (const std::size_t at = entry.text.find(" alignas("); at != std::string::npos) {
            entry.text.erase(at, entry.text.find(')', at) + 1 - at);
        }
        if (is_field) {
            read_layout(cursor, entry);
        }
        entry.space = is_field ? "" : execution_space(cursor);
        const std::size_t initializer = entry.text.find(" = ");
        if (initializer != std::string::npos && entry.text.size() - initializer > longest_initializer) {
            entry.text = entry.text.substr(0, initializer) + " = {0}";
        }
        return entry;
    }

    void read_other(CXCursor cursor, Position site, const std::string& scope) {
        const std::string text = printed(cursor);
        const std::string name = name_of(cursor);
        const CXType type = clang_getCursorType(cursor);
        if (!text.empty()) {
            // What is left, a variable template's specialisation, is printed without its arguments.
            if (cursor.kind != CXCursor_UnexposedDecl || text.starts_with("template")) {
                add(site, {.text = text});
            }
        } else if (!name.empty() && type.kind != CXType_Invalid) {
            // A __declspec(property), as HIP's threadIdx has. A constant member reads the same.
            add(site, {.kind = EntryKind::variable,
                       .name = scope + name,
                       .text = "static const " + take(clang_getTypeSpelling(type)) + ' ' + name,
                       .space = "device"});
        }
    }

    Sources& sources_;
    const std::function<bool(const std::string&)>& is_wanted_;
    std::map<CXFile, const SourceFile*> files_;
    std::map<unsigned, Unnamed> unnamed_;
    std::map<std::string, HeaderDeclarations> headers_;
};

void collect_names(CXCursor parent, const std::string& scope, std::map<std::string, bool>& deprecated_by_name) {
    for (const CXCursor cursor : children_of(parent)) {
        const std::string name = name_of(cursor);
        const bool is_namespace = cursor.kind == CXCursor_Namespace;
        if (cursor.kind == CXCursor_LinkageSpec ||
            (is_namespace && (name.empty() || clang_Cursor_isInlineNamespace(cursor) != 0))) {
            collect_names(cursor, scope, deprecated_by_name);
            continue;
        }
        if (cursor.kind == CXCursor_EnumDecl && clang_EnumDecl_isScoped(cursor) == 0) {
            collect_names(cursor, scope, deprecated_by_name);
        }
        const bool is_public = !name.empty() && !name.starts_with('_') && !name.starts_with("operator") &&
                               !contains(name, "detail") && name.find_first_of(" <(") == std::string::npos;
        if (clang_isDeclaration(cursor.kind) == 0 || !is_public || is_record(clang_getCursorSemanticParent(cursor))) {
            continue;
        }
        // A name is deprecated once all that it names is.
        bool& deprecated = deprecated_by_name.try_emplace(scope + name, true).first->second;
        deprecated = deprecated && is_deprecated(cursor);
        if (is_namespace) {
            collect_names(cursor, scope + name + "::", deprecated_by_name);
        }
    }
}

} // namespace

std::map<std::string, HeaderDeclarations> read_declarations(const std::string& source,
                                                            const std::vector<std::string>& arguments, Sources& sources,
                                                            const std::function<bool(const std::string&)>& is_wanted) {
    const TranslationUnit unit(main_file, arguments, {{main_file, source}}, ParseMode::declarations);
    return Reader(sources, is_wanted).read(unit);
}

std::set<Entry> read_public_names(const std::string& source, const std::vector<std::string>& arguments,
                                  const std::vector<std::string>& namespaces) {
    const TranslationUnit unit(main_file, arguments, {{main_file, source}}, ParseMode::declarations);
    std::map<std::string, bool> deprecated_by_name;
    for (const CXCursor cursor : children_of(unit.cursor())) {
        if (cursor.kind == CXCursor_Namespace && std::ranges::count(namespaces, name_of(cursor)) > 0) {
            collect_names(cursor, name_of(cursor) + "::", deprecated_by_name);
        }
    }
    std::set<Entry> names;
    for (const auto& [name, deprecated] : deprecated_by_name) {
        names.insert({.kind = EntryKind::name, .name = name, .deprecated = deprecated});
    }
    return names;
}

} // namespace gpucompat
