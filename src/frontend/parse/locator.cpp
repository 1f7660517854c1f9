#include "frontend/parse/locator.h"

#include "base/io/digest.h"
#include "frontend/parse/names.h"

namespace gpucompat {
namespace {

const std::string& canonical_path(llvm::StringRef name) {
    // One parse after another reads the same headers.
    static llvm::StringMap<std::string> known;
    const auto [slot, is_new] = known.try_emplace(name);
    if (std::error_code ignored; is_new) {
        slot->second = std::filesystem::weakly_canonical(name.str(), ignored);
    }
    return slot->second;
}

} // namespace

Digest Locator::key_of(const std::string& path, const FileIdentity& identity) {
    return hash_of(identity.owner == Owner::sdk ? identity.header : path);
}

const Locator::File& Locator::file(clang::OptionalFileEntryRef entry) {
    if (!entry) {
        return none_;
    }
    const auto [slot, is_new] = files_.try_emplace(&entry->getFileEntry());
    if (is_new) {
        const std::string& path = canonical_path(entry->getName());
        slot->second = {identify_(path), path};
        slot->second.key = key_of(path, slot->second);
    }
    return slot->second;
}

const Locator::File& Locator::file(clang::FileID id) {
    if (id.isInvalid()) {
        return none_;
    }
    const File*& known = by_id_[id];
    if (known == nullptr) {
        known = &file(sources.getFileEntryRefForID(id));
    }
    return *known;
}

SourceOffset Locator::spot(clang::SourceLocation location) {
    const auto [id, offset] = sources.getDecomposedLoc(sources.getFileLoc(location));
    const File& home = file(id);
    return {home.path, offset, home.owner};
}

std::optional<SdkEntity> Locator::sdk_entity(const clang::NamedDecl& declaration) {
    const File& home = file(declaration);
    const bool is_function = declaration.isFunctionOrFunctionTemplate();
    // A toolkit declares much of the C library again, before or after the library does.
    if (home.owner != Owner::sdk || (is_function && file(*declaration.getCanonicalDecl()).owner == Owner::system)) {
        return std::nullopt;
    }
    return SdkEntity{qualified_name(declaration), home.header, is_function};
}

} // namespace gpucompat
