#include "frontend/parse/locator.h"

#include "base/io/encoding.h"

namespace gpucompat {

Locator::Locator(const TranslationUnit& unit, const ParseRequest& request) : unit_(unit), request_(request) {
    main_file_ = file(clang_getFile(unit.get(), take(clang_getTranslationUnitSpelling(unit.get())).c_str())).path;
    clang_getInclusions(
        unit.get(),
        [](CXFile included, CXSourceLocation* stack, unsigned depth, CXClientData data) {
            Locator& self = *static_cast<Locator*>(data);
            self.entry(included).is_read = true;
            if (self.entry(included).includer != nullptr || depth == 0) {
                return;
            }
            const FileOffset at = expansion_of(stack[0]);
            const File& includer = self.file(at.file);
            File& own = self.entry(included);
            own.includer = at.file;
            own.included_at = includer.owner == Owner::project ? self.spot(at) : includer.included_at;
        },
        this);
}

Locator::File& Locator::entry(CXFile handle) {
    const auto [slot, is_new] = files_.try_emplace(handle);
    if (is_new && handle != nullptr) {
        slot->second.path = canonical_path(handle);
        static_cast<FileIdentity&>(slot->second) = request_.identify(slot->second.path);
    }
    return slot->second;
}

const Locator::File& Locator::file(CXFile handle) {
    return entry(handle);
}

const Lexed& Locator::lexed(CXFile handle) {
    const auto [slot, is_new] = lexed_.try_emplace(handle);
    if (is_new) {
        const std::string_view text = text_of(unit_, handle);
        slot->second = lex(text, mark_length(text));
    }
    return slot->second;
}

SourceOffset Locator::spot(FileOffset at) {
    const File& known = file(at.file);
    return {known.path, at.offset, known.owner};
}

std::optional<SdkEntity> Locator::sdk_entity(CXCursor declaration) {
    if (clang_isDeclaration(declaration.kind) == 0) {
        return std::nullopt;
    }
    const File& home = file(expansion_of(clang_getCursorLocation(declaration)).file);
    // A toolkit declares much of the C library again, before or after the library does.
    if (home.owner != Owner::sdk ||
        (is_function(declaration) && owner_of(clang_getCanonicalCursor(declaration)) == Owner::system)) {
        return std::nullopt;
    }
    return SdkEntity{
        .name = qualified_name(declaration), .header = home.header, .is_function = is_function(declaration)};
}

} // namespace gpucompat
