#include "frontend/parse/precompile/hoisting.h"

#include "base/syntax/lexer.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "frontend/facts/diagnosis.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace gpucompat {
namespace {

/// When the last precompiled header of the SDK's is included.
std::size_t last_sdk_arrival(const IncludeOrder& include_order) {
    std::size_t last = 0;
    for (std::size_t i = 0; i < include_order.precompiled.files().size(); ++i) {
        if (include_order.precompiled.files()[i].origin == Precompiled::Origin::sdk) {
            last = std::max(last, include_order.of(i));
        }
    }
    return last;
}

bool is_operator(std::string_view name) {
    return name.starts_with("operator") && end_of_name(name, 0) < name.size();
}

/// Code must use nothing of a header that a plain parse reads later or never, and do nothing to one that it reads
/// later.
class HoistingCheck {
public:
    explicit HoistingCheck(const HoistedParse& parse)
        : parse_(parse), locator_(parse.locator), include_order_(parse.include_order),
          precompiled_(include_order_.precompiled), last_sdk_(last_sdk_arrival(include_order_)) {
        for (std::size_t i = 0; i < precompiled_.files().size(); ++i) {
            times_.insert(include_order_.of(i));
        }
    }

    bool passes() {
        if (last_sdk_ == IncludeOrder::never || !keeps_order()) {
            return false;
        }
        for (const auto& [handle, file] : locator_.files()) {
            if (file.owner == Owner::project && !text_is_unaffected(handle, file.path, parse_.facts)) {
                return false;
            }
        }
        if (const ProjectPart* const part = precompiled_.project_part(); part != nullptr && !fits(*part)) {
            return false;
        }
        return std::ranges::all_of(parse_.top_level, [this](CXCursor cursor) { return is_unaffected(cursor); });
    }

private:
    /// The ranges skipped in a file that is read again cannot be told from the part's. And its macros were checked only
    /// against the headers that it includes itself.
    bool fits(const ProjectPart& part) const {
        const bool has_later_arrival =
            times_.upper_bound(include_order_.time_at(part.header, 0)) != times_.lower_bound(IncludeOrder::never);
        return include_order_.opening() != no_index &&
               std::ranges::all_of(std::views::keys(part.facts.project_files), [&](const std::string& path) {
                   return !parse_.facts.project_files.contains(path) &&
                          (!has_later_arrival ||
                           text_is_unaffected(clang_getFile(parse_.unit.get(), path.c_str()), path, part.facts));
               });
    }

    /// Headers other than the standard ones have to come in the precompiled order, with no stranger among them. One
    /// that is not found does nothing.
    bool keeps_order() const {
        const std::vector<std::string_view>& order = precompiled_.sdk_headers();
        auto next = order.begin();
        for (std::size_t i = 0; i < parse_.facts.inclusions.size() && include_order_.time_of_inclusion(i) < last_sdk_;
             ++i) {
            const Inclusion& inclusion = parse_.facts.inclusions[i];
            const std::size_t file = precompiled_.index_of(inclusion.resolved);
            const bool is_read =
                file != Precompiled::no_file && include_order_.of(file) <= include_order_.time_of_inclusion(i);
            if (inclusion.owner != Owner::project && !is_read && !inclusion.resolved.empty() &&
                !is_standard_header(inclusion.spelled)) {
                next = std::find(next, order.end(), inclusion.spelled);
                if (next == order.end() || file == Precompiled::no_file) {
                    return false;
                }
            }
        }
        return true;
    }

    /// Whether a header that is read later, and is of `origin` if that is given, spells the name.
    bool is_named_after(std::string_view name, std::size_t time, std::optional<Precompiled::Origin> origin = {}) const {
        return std::ranges::any_of(precompiled_.files_naming(name), [&](std::size_t file) {
            return include_order_.of(file) > time && include_order_.of(file) != IncludeOrder::never &&
                   (!origin || precompiled_.files()[file].origin == origin);
        });
    }

    bool is_defined_after(std::string_view name, std::size_t time) const {
        const std::span<const Precompiled::Macro> macros = precompiled_.macros_named(name);
        return !macros.empty() && std::ranges::none_of(macros, [&](const Precompiled::Macro& macro) {
            return include_order_.of(macro.file) <= time && macro.definition == macros.back().definition;
        });
    }

    /// A reference to std::uint32_t leads to the C library's, and does not show that it needs <cstdint>.
    bool enters_std_after(std::string_view name, std::size_t time) const {
        const std::vector<std::size_t> files = precompiled_.files_naming(std::string("std::").append(name));
        return !files.empty() &&
               std::ranges::all_of(files, [&](std::size_t file) { return include_order_.of(file) > time; });
    }

    /// Whether the name at that place leads to a declaration of the C++ library's own, as std::size_t does, which has
    /// been read by `time`.
    bool is_in_std_by(CXFile handle, std::size_t offset, std::size_t time) const {
        CXTranslationUnit unit = parse_.unit.get();
        const CXCursor target = clang_getCursorReferenced(
            clang_getCursor(unit, clang_getLocationForOffset(unit, handle, static_cast<unsigned>(offset))));
        std::vector<CXCursor> declarations = {target};
        for (unsigned i = 0; i < clang_getNumOverloadedDecls(target); ++i) {
            declarations.push_back(clang_getOverloadedDecl(target, i));
        }
        return std::ranges::any_of(declarations, [&](CXCursor each) {
            const std::string& home = locator_.file(expansion_of(clang_getCursorLocation(each)).file).path;
            return clang_isDeclaration(each.kind) != 0 && qualified_name(each) == "std::" + name_of(each) &&
                   include_order_.of(precompiled_.index_of(home)) <= time;
        });
    }

    bool text_is_unaffected(CXFile handle, const std::string& path, const Facts& facts) const {
        const auto skipped = facts.project_files.find(path);
        if (skipped == facts.project_files.end() ||
            times_.upper_bound(include_order_.time_at(path, 0)) == times_.end()) {
            return true;
        }
        const Lexed& lexed = locator_.lexed(handle);
        auto range = skipped->second.begin();
        std::unordered_set<std::string_view> seen; // A macro that is there for its first mention stays.
        for (std::size_t i = 0; i < lexed.tokens.size(); ++i) {
            const Token& token = lexed.tokens[i];
            while (range != skipped->second.end() && range->end <= token.offset) {
                ++range;
            }
            const Directive directive = token.directive == no_index ? Directive() : lexed.directives[token.directive];
            // A skipped range holds the conditions that were false.
            const bool is_skipped = range != skipped->second.end() && range->begin <= token.offset &&
                                    !directive.name.starts_with("if") && !directive.name.starts_with("elif");
            if (token.kind != TokenKind::identifier || is_skipped) {
                continue;
            }
            const std::size_t time = include_order_.time_at(path, token.offset);
            // `#define x x` changes nothing.
            const bool is_subject = (directive.name == "define" || directive.name == "undef") &&
                                    directive.first_token == i &&
                                    (directive.end_token != i + 2 || lexed.tokens[i + 1].text != token.text);
            const bool is_lasting_pragma =
                directive.name == "pragma" && time < last_sdk_ &&
                (token.text == "pack" || token.text == "poison" || token.text.ends_with("_macro"));
            const bool is_in_std = i >= 2 && lexed.tokens[i - 1].text == "::" && lexed.tokens[i - 2].text == "std";
            if (is_lasting_pragma || (is_subject && is_named_after(token.text, time)) ||
                (is_in_std && enters_std_after(token.text, time) && !is_in_std_by(handle, token.offset, time)) ||
                (seen.insert(token.text).second && is_defined_after(token.text, time))) {
                return false;
            }
        }
        return true;
    }

    std::size_t time_of(CXSourceLocation location) {
        const FileOffset at = expansion_of(location);
        return include_order_.time_at(locator_.file(at.file).path, at.offset);
    }

    bool is_declared_after(CXCursor declaration) {
        const auto [slot, is_new] = declared_.try_emplace(expansion_of(clang_getCursorLocation(declaration)).file);
        if (is_new) {
            slot->second = include_order_.of(precompiled_.index_of(locator_.file(slot->first).path));
        }
        return slot->second > now_;
    }

    bool is_unaffected(CXCursor cursor) {
        const bool is_macro_use = cursor.kind == CXCursor_MacroExpansion;
        if (clang_isDeclaration(cursor.kind) == 0 && !is_macro_use) {
            return true;
        }
        const Owner owner = locator_.owner_of(cursor);
        if (owner == Owner::sdk ? !parse_.request.judges_sdk_headers : owner != Owner::project || is_macro_use) {
            return true;
        }
        const CXSourceRange extent = clang_getCursorExtent(cursor);
        now_ = time_of(clang_getRangeStart(extent));
        const auto next = times_.upper_bound(now_);
        if (next == times_.end() || is_macro_use) {
            return next == times_.end() || !is_defined_after(name_of(cursor), now_);
        }
        // An #include inside a block. The C library's headers do not mind extern "C".
        const bool holds_arrival = *next <= time_of(clang_getRangeEnd(extent));
        if (cursor.kind == CXCursor_LinkageSpec) {
            return (!holds_arrival || now_ >= last_sdk_) &&
                   std::ranges::all_of(children_of(cursor), [this](CXCursor child) { return is_unaffected(child); });
        }
        if (cursor.kind == CXCursor_Namespace && holds_arrival) {
            return false;
        }
        if (now_ < last_sdk_) {
            const bool is_global = clang_isDeclaration(clang_getCursorSemanticParent(cursor).kind) == 0;
            if (cursor.kind == CXCursor_UsingDirective ||
                (is_global && is_named_after(name_of(cursor), now_, Precompiled::Origin::sdk))) {
                return false;
            }
        }
        return !refers_ahead(cursor) && clang_visitChildren(
                                            cursor,
                                            [](CXCursor child, CXCursor, CXClientData self) {
                                                return static_cast<HoistingCheck*>(self)->refers_ahead(child)
                                                           ? CXChildVisit_Break
                                                           : CXChildVisit_Recurse;
                                            },
                                            this) == 0;
    }

    /// An object needs its class whole, where a name such as std::string only needs it declared.
    bool needs_class_from_ahead(CXCursor cursor) {
        if (cursor.kind != CXCursor_VarDecl && cursor.kind != CXCursor_FieldDecl && cursor.kind != CXCursor_ParmDecl &&
            cursor.kind != CXCursor_CXXBaseSpecifier) {
            return false;
        }
        const CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
        return type.kind == CXType_Record && is_declared_after(clang_getTypeDeclaration(type));
    }

    /// Any declaration of a function or a namespace serves; a type may be needed whole.
    bool lies_ahead(CXCursor target) {
        return is_declared_after(target) && (is_record(target) || is_declared_after(clang_getCanonicalCursor(target)));
    }

    bool refers_ahead(CXCursor cursor) {
        if (needs_class_from_ahead(cursor)) {
            return true;
        }
        if (clang_isDeclaration(cursor.kind) != 0 && cursor.kind != CXCursor_UsingDeclaration) {
            return cursor.kind != CXCursor_Namespace && is_declared_after(clang_getCanonicalCursor(cursor));
        }
        if (clang_isReference(cursor.kind) == 0 && cursor.kind != CXCursor_DeclRefExpr &&
            cursor.kind != CXCursor_MemberRefExpr && cursor.kind != CXCursor_CallExpr &&
            cursor.kind != CXCursor_UsingDeclaration) {
            return false;
        }
        const CXCursor target = clang_getCursorReferenced(cursor);
        if (target.kind == CXCursor_OverloadedDeclRef) {
            const unsigned count = clang_getNumOverloadedDecls(target);
            for (unsigned i = 0; i < count; ++i) {
                if (!lies_ahead(clang_getOverloadedDecl(target, i))) {
                    return false;
                }
            }
            // A template may use an operator of which none is declared yet.
            return count > 0 && !is_operator(name_of(clang_getOverloadedDecl(target, 0)));
        }
        return clang_isDeclaration(target.kind) != 0 && lies_ahead(target);
    }

    const HoistedParse& parse_;
    Locator& locator_;
    const IncludeOrder& include_order_;
    const Precompiled& precompiled_;
    const std::size_t last_sdk_;
    std::set<std::size_t> times_; ///< Those at which a precompiled file arrives.
    std::size_t now_ = 0;
    std::unordered_map<CXFile, std::size_t> declared_;
};

} // namespace

bool hoisting_is_harmless(const HoistedParse& parse) {
    return HoistingCheck(parse).passes();
}

bool may_come_of_hoisting(const Diagnostic& diagnostic, const IncludeOrder& include_order) {
    if (diagnostic.at.owner == Owner::project && diagnose(diagnostic).meaning == Meaning::missing_header) {
        return false;
    }
    const SourceOffset& at = diagnostic.reached_from.value_or(diagnostic.at);
    const std::size_t time = include_order.time_at(at.file, at.offset);
    const auto lies_ahead = [&](const SourceOffset& spot) {
        return include_order.of(include_order.precompiled.index_of(spot.file)) > time;
    };
    // An unnamed type goes by its file's path, as the #include that read it spelled that.
    const bool may_name_path =
        include_order.precompiled.project_part() != nullptr && contains(diagnostic.message, " at /");
    return may_name_path || at.owner != Owner::project || time < last_sdk_arrival(include_order) ||
           lies_ahead(diagnostic.at) || std::ranges::any_of(diagnostic.macro_bodies, lies_ahead) ||
           diagnostic.notes.size() >= most_notes ||
           std::ranges::any_of(diagnostic.notes, lies_ahead, &DiagnosticNote::at);
}

} // namespace gpucompat
