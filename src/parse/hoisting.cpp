#include "parse/locator.h"
#include "parse/precompiled.h"
#include "project/file_kind.h"
#include "syntax/lexer.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// Tells for a byte of the project's how many of its inclusions have been carried out when it is first read.
class Timeline {
public:
    explicit Timeline(const Facts& facts) {
        std::vector<std::string_view> open = {facts.main_file};
        const auto close = [&](std::size_t time) {
            marks_[open.back()].emplace(no_index, time);
            open.pop_back();
        };
        for (std::size_t i = 0; i < facts.inclusions.size(); ++i) {
            const Inclusion& inclusion = facts.inclusions[i];
            while (open.size() > 1 && open.back() != inclusion.at.file) {
                close(i);
            }
            if (std::map<std::size_t, std::size_t>& marks = marks_[inclusion.at.file]; !marks.contains(no_index)) {
                marks.emplace(inclusion.at.offset, i);
            }
            if (inclusion.owner == Owner::project && std::ranges::count(open, inclusion.resolved) == 0) {
                open.emplace_back(inclusion.resolved);
            }
        }
        while (!open.empty()) {
            close(facts.inclusions.size());
        }
    }

    std::size_t at(std::string_view file, std::size_t offset) const {
        const auto marks = marks_.find(file);
        if (marks == marks_.end()) {
            return 0;
        }
        const auto next = marks->second.lower_bound(offset);
        return next == marks->second.end() ? 0 : next->second;
    }

private:
    /// For each file, the time at each of its #includes and, under `no_index`, at its end.
    std::map<std::string_view, std::map<std::size_t, std::size_t>> marks_;
};

/// The code that comes before a hoisted header's #include and that header must not be able to tell of each other.
class HoistingCheck {
public:
    HoistingCheck(const Precompiled& precompiled, Locator& locator, const Facts& facts)
        : precompiled_(precompiled), locator_(locator), facts_(facts), timeline_(facts),
          arrivals_(precompiled.arrivals(facts.inclusions)), last_(std::ranges::max(arrivals_)) {}

    bool passes(const TranslationUnit& unit, const std::vector<CXCursor>& top_level) {
        if (last_ == no_index || !keeps_order()) {
            return false;
        }
        for (const auto& [handle, file] : locator_.files()) {
            if (file.owner == Owner::project && !text_is_unaffected(unit, handle, file.path)) {
                return false;
            }
        }
        return std::ranges::all_of(top_level, [this](CXCursor cursor) { return declaration_is_unaffected(cursor); });
    }

private:
    /// Headers other than the standard ones have to come in the precompiled order, with no stranger among them.
    bool keeps_order() const {
        auto next = precompiled_.headers().begin();
        for (std::size_t i = 0; i < last_; ++i) {
            const Inclusion& inclusion = facts_.inclusions[i];
            const std::size_t file = precompiled_.index_of(inclusion.resolved);
            const bool is_read = file < precompiled_.files().size() && arrivals_[file] <= i;
            if (inclusion.owner != Owner::project && !is_read && !is_standard_header(inclusion.spelled)) {
                next = std::find(next, precompiled_.headers().end(), inclusion.spelled);
                if (next == precompiled_.headers().end() || file == precompiled_.files().size()) {
                    return false;
                }
            }
        }
        return true;
    }

    bool is_named_after(std::string_view name, std::size_t time) const {
        return std::ranges::any_of(precompiled_.files_naming(name),
                                   [&](std::size_t file) { return arrivals_[file] > time; });
    }

    bool is_defined_after(std::string_view name, std::size_t time) const {
        const std::span<const Precompiled::Macro> macros = precompiled_.macros_named(name);
        return !macros.empty() && std::ranges::none_of(macros, [&](const Precompiled::Macro& macro) {
            return arrivals_[macro.file] <= time && macro.definition == macros.back().definition;
        });
    }

    bool text_is_unaffected(const TranslationUnit& unit, CXFile handle, const std::string& path) const {
        const auto skipped = facts_.project_files.find(path);
        if (skipped == facts_.project_files.end() || timeline_.at(path, 0) >= last_) {
            return true;
        }
        std::size_t size = 0;
        const char* const start = clang_getFileContents(unit.get(), handle, &size);
        const std::string_view text(start, start == nullptr ? 0 : size);
        const Lexed lexed = lex(text, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        auto range = skipped->second.begin();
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
            const std::size_t time = timeline_.at(path, token.offset);
            const bool is_subject =
                (directive.name == "define" || directive.name == "undef") && directive.first_token == i;
            const bool is_lasting_pragma =
                directive.name == "pragma" &&
                (token.text == "pack" || token.text == "poison" || token.text.ends_with("_macro"));
            if (time < last_ && (is_lasting_pragma || is_defined_after(token.text, time) ||
                                 (is_subject && is_named_after(token.text, time)))) {
                return false;
            }
        }
        return true;
    }

    std::size_t time_of(CXSourceLocation location) {
        const FileOffset at = expansion_of(location);
        return timeline_.at(locator_.file(at.file).path, at.offset);
    }

    bool is_declared_after(CXCursor declaration) {
        const auto [slot, is_new] = declared_.try_emplace(expansion_of(clang_getCursorLocation(declaration)).file);
        if (is_new) {
            slot->second = arrivals_[precompiled_.index_of(locator_.file(slot->first).path)];
        }
        return slot->second > now_;
    }

    bool declaration_is_unaffected(CXCursor cursor) {
        if (clang_isDeclaration(cursor.kind) == 0 || locator_.owner_of(cursor) != Owner::project) {
            return true;
        }
        const CXSourceRange extent = clang_getCursorExtent(cursor);
        now_ = time_of(clang_getRangeStart(extent));
        if (now_ >= last_) {
            return true;
        }
        // An #include inside a namespace or an extern "C" block.
        const std::size_t end = time_of(clang_getRangeEnd(extent));
        if (end > now_ &&
            std::ranges::any_of(arrivals_, [&](std::size_t time) { return now_ < time && time <= end; })) {
            return false;
        }
        if (cursor.kind == CXCursor_LinkageSpec) {
            return std::ranges::all_of(children_of(cursor),
                                       [this](CXCursor child) { return declaration_is_unaffected(child); });
        }
        const bool is_global = clang_isDeclaration(clang_getCursorSemanticParent(cursor).kind) == 0;
        if (cursor.kind == CXCursor_UsingDirective || (is_global && is_named_after(name_of(cursor), now_))) {
            return false;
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

    bool refers_ahead(CXCursor cursor) {
        if (clang_isDeclaration(cursor.kind) != 0 && cursor.kind != CXCursor_UsingDeclaration) {
            return is_declared_after(clang_getCanonicalCursor(cursor));
        }
        const CXCursor target = clang_getCursorReferenced(cursor);
        if (target.kind == CXCursor_OverloadedDeclRef) {
            const unsigned count = clang_getNumOverloadedDecls(target);
            for (unsigned i = 0; i < count; ++i) {
                if (!is_declared_after(clang_getOverloadedDecl(target, i))) {
                    return false;
                }
            }
            return count > 0;
        }
        // Any declaration of a function or a namespace serves; a type may be needed whole.
        return clang_isDeclaration(target.kind) != 0 && is_declared_after(target) &&
               (is_record(target) || is_declared_after(clang_getCanonicalCursor(target)));
    }

    const Precompiled& precompiled_;
    Locator& locator_;
    const Facts& facts_;
    const Timeline timeline_;
    const std::vector<std::size_t> arrivals_;
    const std::size_t last_;
    std::size_t now_ = 0;
    std::unordered_map<CXFile, std::size_t> declared_;
};

} // namespace

bool hoisting_is_harmless(const Precompiled& precompiled, const TranslationUnit& unit,
                          const std::vector<CXCursor>& top_level, Locator& locator, const Facts& facts) {
    return HoistingCheck(precompiled, locator, facts).passes(unit, top_level);
}

} // namespace gpucompat
