#pragma once

#include "parse/libclang.h"
#include "parse/parse.h"

#include <unordered_map>

namespace gpucompat {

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

/// Each fills its part of the facts.
void read_preprocessing(const std::vector<CXCursor>& top_level, Locator& locator, const TranslationUnit& unit,
                        const ParseRequest& request, Facts& facts);
void read_references(const std::vector<CXCursor>& top_level, Locator& locator, const ParseRequest& request,
                     Facts& facts);
void read_diagnostics(const TranslationUnit& unit, Locator& locator, Facts& facts);

} // namespace gpucompat
