#include "base/syntax/text.h"
#include "frontend/parse/locator.h"
#include "knowledge/rules/entry.h"

namespace gpucompat {
namespace {

std::string message_of(CXDiagnostic diagnostic) {
    return replaced(take(clang_getDiagnosticSpelling(diagnostic)), unnamed_tag_prefix, "");
}

/// A note about a parameter is about its function.
std::optional<SdkEntity> entity_at(const TranslationUnit& unit, Locator& locator, CXSourceLocation location) {
    CXCursor cursor = clang_getCursor(unit.get(), location);
    if (cursor.kind == CXCursor_MacroExpansion) {
        // The declared name is itself a macro, as cuCtxCreate is; the macro's name is the one that users know.
        const Locator::File& home = locator.file(expansion_of(location).file);
        return SdkEntity{name_of(cursor), home.header, true};
    }
    if (cursor.kind == CXCursor_MacroDefinition) {
        return SdkEntity{name_of(cursor), locator.file(expansion_of(location).file).header, false};
    }
    if (cursor.kind == CXCursor_ParmDecl) {
        cursor = clang_getCursorSemanticParent(cursor);
    }
    return locator.sdk_entity(clang_isDeclaration(cursor.kind) != 0 ? cursor : clang_getCursorReferenced(cursor));
}

/// libclang lists the include stack and the macro expansions among the notes, each after the message that it is for.
void read_notes(const TranslationUnit& unit, Locator& locator, CXDiagnostic source, Diagnostic& diagnostic) {
    CXDiagnosticSet children = clang_getChildDiagnostics(source);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(children); ++i) {
        CXDiagnostic child = clang_getDiagnosticInSet(children, i);
        const CXSourceLocation location = clang_getDiagnosticLocation(child);
        DiagnosticNote note{locator.spot(location), message_of(child), std::nullopt};
        if (note.message.starts_with("expanded from")) {
            if (diagnostic.notes.empty()) {
                diagnostic.macro_bodies.push_back(note.at);
            }
            continue;
        }
        const bool is_instantiation = note.message.starts_with("in ") || note.message.starts_with("while ");
        if (note.message.starts_with("in file included")) {
            continue;
        }
        if (is_instantiation && note.at.owner == Owner::project && diagnostic.at.owner != Owner::project &&
            !diagnostic.reached_from) {
            diagnostic.reached_from = note.at;
            diagnostic.is_instantiated = true;
        }
        if (diagnostic.notes.size() < most_notes) {
            if (note.at.owner == Owner::sdk && !is_instantiation) {
                note.entity = entity_at(unit, locator, location);
            }
            diagnostic.notes.push_back(std::move(note));
        }
    }
}

} // namespace

void read_diagnostics(const TranslationUnit& unit, Locator& locator, Facts& facts) {
    // The unit owns the set and all in it.
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit.get());
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); ++i) {
        CXDiagnostic source = clang_getDiagnosticInSet(all, i);
        const CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(source);
        const FileOffset at = written_at(clang_getDiagnosticLocation(source));
        Diagnostic diagnostic{.is_error = severity >= CXDiagnostic_Error,
                              .message = message_of(source),
                              .option = take(clang_getDiagnosticOption(source, nullptr)),
                              .category = take(clang_getDiagnosticCategoryText(source)),
                              .at = locator.spot(at)};
        if (severity < CXDiagnostic_Warning) {
            continue;
        }
        read_notes(unit, locator, source, diagnostic);
        if (diagnostic.at.owner != Owner::project && !diagnostic.reached_from) {
            diagnostic.reached_from = locator.file(at.file).included_at;
        }
        diagnostic.header = locator.file(at.file).header;
        facts.diagnostics.push_back(std::move(diagnostic));
    }
}

} // namespace gpucompat
