#include "frontend/parse/libclang.h"

#include "base/io/resource.h"
#include "frontend/parse/invocation.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace gpucompat {

std::string take(CXString text) {
    const char* const characters = clang_getCString(text);
    std::string copy = characters != nullptr ? characters : "";
    clang_disposeString(text);
    return copy;
}

std::vector<CXCursor> children_of(CXCursor cursor) {
    std::vector<CXCursor> children;
    clang_visitChildren(
        cursor,
        [](CXCursor child, CXCursor, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(child);
            return CXChildVisit_Continue;
        },
        &children);
    return children;
}

std::string qualified_name(CXCursor cursor) {
    std::string name = name_of(cursor);
    for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind) != 0;
         scope = clang_getCursorSemanticParent(scope)) {
        const bool names_a_scope = scope.kind == CXCursor_Namespace  ? clang_Cursor_isInlineNamespace(scope) == 0
                                   : scope.kind == CXCursor_EnumDecl ? clang_EnumDecl_isScoped(scope) != 0
                                                                     : is_record(scope);
        if (names_a_scope && clang_Cursor_isAnonymous(scope) == 0) {
            name.insert(0, name_of(scope) + "::");
        }
    }
    return name;
}

std::string printed(CXCursor cursor) {
    const std::unique_ptr<void, void (*)(CXPrintingPolicy)> policy(clang_getCursorPrintingPolicy(cursor),
                                                                   clang_PrintingPolicy_dispose);
    for (const CXPrintingPolicyProperty property :
         {CXPrintingPolicy_TerseOutput, CXPrintingPolicy_PolishForDeclaration, CXPrintingPolicy_UseVoidForZeroParams}) {
        clang_PrintingPolicy_setProperty(policy.get(), property, 1);
    }
    std::string text = take(clang_getCursorPrettyPrinted(cursor, policy.get()));
    std::ranges::replace(text, '\n', ' ');
    text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string execution_space(CXCursor cursor) {
    if (clang_Cursor_hasAttrs(cursor) == 0 && cursor.kind != CXCursor_FunctionTemplate) {
        return {};
    }
    std::set<std::string> marks;
    for (const CXCursor child : children_of(cursor)) {
        if (child.kind == CXCursor_AnnotateAttr) {
            marks.insert(name_of(child));
        } else if (clang_isAttribute(child.kind) != 0) {
            marks.insert(child.kind == CXCursor_CUDAHostAttr     ? "host"
                         : child.kind == CXCursor_CUDADeviceAttr ? "device"
                         : child.kind == CXCursor_CUDAGlobalAttr ? "global"
                                                                 : "");
        }
    }
    std::string space;
    for (const char* const side : {"host", "device", "global"}) {
        if (marks.contains(side)) {
            space.append(space.empty() ? "" : " ").append(side);
        }
    }
    return space;
}

bool is_function(CXCursor cursor) {
    constexpr CXCursorKind kinds[] = {CXCursor_FunctionDecl, CXCursor_FunctionTemplate,   CXCursor_CXXMethod,
                                      CXCursor_Constructor,  CXCursor_ConversionFunction, CXCursor_Destructor};
    return std::ranges::count(kinds, cursor.kind) > 0;
}

bool is_record(CXCursor cursor) {
    constexpr CXCursorKind kinds[] = {CXCursor_StructDecl, CXCursor_UnionDecl, CXCursor_ClassDecl,
                                      CXCursor_ClassTemplate, CXCursor_ClassTemplatePartialSpecialization};
    return std::ranges::count(kinds, cursor.kind) > 0;
}

FileOffset expansion_of(CXSourceLocation location) {
    FileOffset at;
    clang_getExpansionLocation(location, &at.file, nullptr, nullptr, &at.offset);
    return at;
}

FileOffset written_at(CXSourceLocation location) {
    FileOffset at;
    clang_getFileLocation(location, &at.file, nullptr, nullptr, &at.offset);
    return at;
}

std::string canonical_path(CXFile file) {
    // One parse after another reads the same headers.
    static std::unordered_map<std::string, std::string> known;
    const auto [slot, is_new] = known.try_emplace(take(clang_getFileName(file)));
    if (std::error_code ignored; is_new) {
        slot->second = std::filesystem::weakly_canonical(slot->first, ignored);
    }
    return slot->second;
}

std::string_view text_of(const TranslationUnit& unit, CXFile file) {
    std::size_t size = 0;
    const char* const start = clang_getFileContents(unit.get(), file, &size);
    return {start, start == nullptr ? 0 : size};
}

TranslationUnit::TranslationUnit(const std::string& file, const std::vector<std::string>& arguments,
                                 const Overlay& overlay, ParseMode mode)
    // Only with its first argument set does libclang visit the instantiations of function templates.
    : index_(clang_createIndex(mode == ParseMode::declarations ? 0 : 1, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
    const std::string_view prelude = resource("prelude/nvcc.h");
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is beside it.
    std::vector<CXUnsavedFile> unsaved = {{nvcc_prelude_path, prelude.data(), prelude.size()}};
    for (const auto& [path, content] : overlay) {
        unsaved.push_back({path.c_str(), content.data(), content.size()});
    }
    std::vector<const char*> words(arguments.size());
    std::ranges::transform(arguments, words.begin(), &std::string::c_str);
    const unsigned options =
        CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord |
        (mode == ParseMode::declarations ? CXTranslationUnit_SkipFunctionBodies : 0) |
        (mode == ParseMode::precompiled ? CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization : 0);
    CXTranslationUnit unit = nullptr;
    const CXErrorCode code =
        clang_parseTranslationUnit2(index_.get(), file.c_str(), words.data(), static_cast<int>(words.size()),
                                    unsaved.data(), static_cast<unsigned>(unsaved.size()), options, &unit);
    unit_.reset(unit);
    if (code != CXError_Success) {
        throw Error(code == CXError_Crashed ? "the parser crashed on it"
                                            : "the parser could not read it, or refuses one of its flags");
    }
}

} // namespace gpucompat
