#pragma once

#include "frontend/parse/parse.h"
#include "frontend/parse/reuse/digest.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/SourceManager.h>

#include <deque>

namespace gpucompat {

/// Turns clang's files and locations into plain values.
class Locator {
public:
    struct File : FileIdentity {
        std::string path; ///< Canonical. Empty for the command line and for pasted tokens.
        Digest key = 0;
    };
    using Identify = std::function<FileIdentity(const std::string&)>;

    Locator(const clang::SourceManager& sources, Identify identify)
        : sources(sources), identify_(std::move(identify)) {}

    const clang::SourceManager& sources;

    /// The same for one header of the SDK's on every release.
    static Digest key_of(const std::string& path, const FileIdentity& identity);

    const File& file(clang::OptionalFileEntryRef entry);
    const File& file(clang::FileID id);
    /// Where the outermost macro was expanded.
    const File& file(clang::SourceLocation location) {
        return file(sources.getFileID(sources.getExpansionLoc(location)));
    }
    const File& file(const clang::Decl& declaration) { return file(declaration.getLocation()); }
    /// The same, but a macro's argument stays where it was written.
    SourceOffset spot(clang::SourceLocation location);

    /// The declaration, if it is the SDK's.
    std::optional<SdkEntity> sdk_entity(const clang::NamedDecl& declaration);

private:
    Identify identify_;
    const File none_;
    std::unordered_map<const clang::FileEntry*, File> files_;
    llvm::DenseMap<clang::FileID, const File*> by_id_;
};

} // namespace gpucompat
