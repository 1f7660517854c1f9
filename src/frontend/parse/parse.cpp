#include "frontend/parse/parse.h"

#include "base/syntax/text.h"
#include "frontend/parse/precompile/hoisting.h"
#include "frontend/parse/skipped.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// The nearest header that programs may include, on the way to the one that declares what is named at `spot`.
std::string standard_header_for(const TranslationUnit& unit, Locator& locator, const SourceOffset& spot,
                                const Facts& facts) {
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

/// libclang shows only what was read after the precompiled header.
void add_precompiled(const Precompiled& precompiled, const ParseRequest& request, Facts& facts) {
    for (const Precompiled::File& file : precompiled.files()) {
        const FileIdentity identity = request.identify(*facts.files_read.emplace(file.path).first);
        if (identity.owner == Owner::sdk) {
            facts.sdk_headers.insert(identity.header);
            facts.reaches_sdk = true;
        }
    }
    for (const std::string_view spelled : precompiled.spelled_includes()) {
        facts.spelled_includes.emplace(spelled);
    }
}

} // namespace

Facts read_facts(const TranslationUnit& unit, const std::vector<CXCursor>& top_level, Locator& locator,
                 const ParseRequest& request, const IncludeOrder* include_order) {
    Facts facts;
    facts.main_file = request.file;
    facts.searched_directories = searched_directories(request.arguments);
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
    read_preprocessing(top_level, locator, unit, request, include_order, facts);
    read_references(top_level, locator, request, facts);
    read_diagnostics(unit, locator, facts);
    for (const SourceOffset& spot : request.questions) {
        facts.standard_headers[spot] = standard_header_for(unit, locator, spot, facts);
    }
    return facts;
}

Facts parse(const ParseRequest& request) {
    const TranslationUnit unit(request.file, request.arguments, request.overlay, ParseMode::whole);
    Locator locator(unit, request);
    return read_facts(unit, children_of(unit.cursor()), locator, request, nullptr);
}

std::optional<Facts> parse_after(const Precompiled& precompiled, const ParseRequest& request,
                                 const CountsAsError& counts_as_error) {
    // It may have been built for another project.
    if (std::ranges::any_of(precompiled.files(), [&](const Precompiled::File& file) {
            return file.origin != Precompiled::Origin::project &&
                   request.identify(std::string(file.path)).owner == Owner::project;
        })) {
        return std::nullopt;
    }
    const TranslationUnit unit(request.file, arguments_after(precompiled, request.arguments), request.overlay,
                               ParseMode::whole);
    Locator locator(unit, request);
    const std::vector<CXCursor> top_level = children_of(unit.cursor());
    const IncludeOrder include_order(precompiled, top_level, locator);
    Facts facts = read_facts(unit, top_level, locator, request, &include_order);
    add_precompiled(precompiled, request, facts);
    // After the errors in a toolkit's headers, a plain parse leaves out some of the warnings that a build can make
    // errors.
    const bool is_in_doubt = std::ranges::any_of(facts.diagnostics, [&](const Diagnostic& diagnostic) {
        return (diagnostic.is_error && diagnostic.at.file.empty()) ||
               (counts_as_error(diagnostic) &&
                (!diagnostic.option.empty() || may_come_of_hoisting(diagnostic, include_order)));
    });
    if (is_in_doubt || !hoisting_is_harmless({unit, top_level, locator, request, facts, include_order})) {
        return std::nullopt;
    }
    if (const ProjectPart* const part = precompiled.project_part()) {
        part->add_to(facts);
    }
    return facts;
}

} // namespace gpucompat
