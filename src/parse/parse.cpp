#include "parse/parse.h"

#include "parse/locator.h"
#include "parse/skipped.h"
#include "syntax/text.h"

namespace gpucompat {
namespace {

/// The nearest header that programs may include, on the way to the one that declares what is named at `spot`.
std::string standard_header_for(const TranslationUnit& unit, Locator& locator, const Spot& spot, const Facts& facts) {
    const CXSourceLocation location = clang_getLocationForOffset(
        unit.get(), clang_getFile(unit.get(), spot.file.c_str()), static_cast<unsigned>(spot.offset));
    const CXCursor declaration = clang_getCursorReferenced(clang_getCursor(unit.get(), location));
    const Locator::File* file = &locator.file(expansion_of(clang_getCursorLocation(declaration)).file);
    if (file->path.empty() || file->owner != Owner::system) {
        return {};
    }
    if (const std::string name = name_of(declaration); facts.spelled_includes.contains(name)) {
        return name;
    }
    while (contains(file->path, "/bits/") || contains(file->path, "/__") || contains(file->path, "/ext/")) {
        file = &locator.file(file->includer);
    }
    std::string shortest;
    for (const std::string& spelled : facts.spelled_includes) {
        const bool is_whole =
            file->path.ends_with("/sys/" + spelled) == spelled.starts_with("sys/") || spelled.starts_with("sys/");
        if (file->path.ends_with('/' + spelled) && is_whole && (shortest.empty() || spelled.size() < shortest.size())) {
            shortest = spelled;
        }
    }
    return file->owner == Owner::system ? shortest : std::string();
}

} // namespace

Facts parse(const ParseRequest& request) {
    const TranslationUnit unit(request.file, request.arguments, request.overlay, ParseMode::whole);
    Locator locator(unit, request);
    Facts facts;
    facts.main_file = request.file;
    for (const auto& [handle, file] : locator.files()) {
        if (handle != nullptr) {
            facts.files_read.insert(file.path);
        }
        if (file.owner == Owner::sdk) {
            facts.sdk_headers.insert(file.header);
        }
    }
    facts.reaches_sdk = !facts.sdk_headers.empty();
    facts.project_files = skipped_ranges(unit, [&](CXFile file) {
        return locator.file(file).owner == Owner::project ? locator.file(file).path : std::string();
    });
    const std::vector<CXCursor> top_level = children_of(unit.cursor());
    read_preprocessing(top_level, locator, unit, request, facts);
    read_references(top_level, locator, request, facts);
    read_diagnostics(unit, locator, facts);
    for (const Spot& spot : request.questions) {
        facts.standard_headers[spot] = standard_header_for(unit, locator, spot, facts);
    }
    return facts;
}

} // namespace gpucompat
