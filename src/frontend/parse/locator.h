#pragma once

#include "base/syntax/lexer.h"
#include "frontend/parse/libclang.h"
#include "frontend/parse/parse.h"

#include <unordered_map>

namespace gpucompat {

class IncludeOrder;

/// A diagnostic keeps no more. An operator can have hundreds of candidates, and each costs a look-up.
inline constexpr std::size_t most_notes = 24;

/// Turns libclang's files and locations into plain values.
class Locator {
public:
    struct File : FileIdentity {
        std::string path;
        CXFile includer = nullptr;               ///< The file that included it first.
        std::optional<SourceOffset> included_at; ///< The project's #include that first led to it.
        bool is_read = false;                    ///< By this parse, and not only for a precompiled header.
    };

    Locator(const TranslationUnit& unit, const ParseRequest& request);

    const File& file(CXFile handle);
    const std::string& main_file() const { return main_file_; }
    const Lexed& lexed(CXFile handle);
    SourceOffset spot(FileOffset at);
    SourceOffset spot(CXSourceLocation location) { return spot(written_at(location)); }
    Owner owner_of(CXCursor cursor) { return file(expansion_of(clang_getCursorLocation(cursor)).file).owner; }

    /// The declaration, if it is the SDK's.
    std::optional<SdkEntity> sdk_entity(CXCursor declaration);

    const std::unordered_map<CXFile, File>& files() const { return files_; }

private:
    File& entry(CXFile handle);

    const TranslationUnit& unit_;
    const ParseRequest& request_;
    std::string main_file_;
    std::unordered_map<CXFile, Lexed> lexed_;
    std::unordered_map<CXFile, File> files_;
};

/// The rest of a macro's #define line.
std::string definition_of(const TranslationUnit& unit, CXCursor macro);

/// The identifiers in the directives of the project's files that the parse read.
std::vector<std::string> names_in_directives(Locator& locator);

/// `include_order` is null for a plain parse.
Facts read_facts(const TranslationUnit& unit, const std::vector<CXCursor>& top_level, Locator& locator,
                 const ParseRequest& request, const IncludeOrder* include_order);

/// Each fills its part of the facts.
void read_preprocessing(const std::vector<CXCursor>& top_level, Locator& locator, const TranslationUnit& unit,
                        const ParseRequest& request, const IncludeOrder* include_order, Facts& facts);
void read_references(const std::vector<CXCursor>& top_level, Locator& locator, const ParseRequest& request,
                     Facts& facts);
void read_kernels(const std::vector<CXCursor>& kernels, Locator& locator, Facts& facts);
void read_diagnostics(const TranslationUnit& unit, Locator& locator, Facts& facts);

} // namespace gpucompat
