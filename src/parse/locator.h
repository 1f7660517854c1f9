#pragma once

#include "parse/libclang.h"
#include "parse/parse.h"

#include <unordered_map>

namespace gpucompat {

class Precompiled;

/// Turns libclang's files and locations into plain values.
class Locator {
public:
    struct File : FileIdentity {
        std::string path;
        CXFile includer = nullptr;       ///< The file that included it first.
        std::optional<Spot> included_at; ///< The project's #include that first led to it.
    };

    Locator(const TranslationUnit& unit, const ParseRequest& request);

    const File& file(CXFile handle);
    Spot spot(FileOffset at);
    Spot spot(CXSourceLocation location) { return spot(written_at(location)); }
    Owner owner_of(CXCursor cursor) { return file(expansion_of(clang_getCursorLocation(cursor)).file).owner; }

    /// The declaration, if it is the SDK's.
    std::optional<SdkEntity> sdk_entity(CXCursor declaration);

    const std::unordered_map<CXFile, File>& files() const { return files_; }

private:
    File& entry(CXFile handle);

    const ParseRequest& request_;
    std::unordered_map<CXFile, File> files_;
};

/// The rest of a macro's #define line.
std::string definition_of(const TranslationUnit& unit, CXCursor macro);

/// Each fills its part of the facts. `precompiled` is null for a plain parse.
void read_preprocessing(const std::vector<CXCursor>& top_level, Locator& locator, const TranslationUnit& unit,
                        const ParseRequest& request, const Precompiled* precompiled, Facts& facts);
void read_references(const std::vector<CXCursor>& top_level, Locator& locator, const ParseRequest& request,
                     Facts& facts);
void read_diagnostics(const TranslationUnit& unit, Locator& locator, Facts& facts);

/// Whether the source includes all the precompiled headers, and means the same with them read before its first line.
bool hoisting_is_harmless(const Precompiled& precompiled, const TranslationUnit& unit,
                          const std::vector<CXCursor>& top_level, Locator& locator, const Facts& facts);

} // namespace gpucompat
