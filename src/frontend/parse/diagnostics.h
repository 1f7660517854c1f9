#pragma once

#include "frontend/parse/locator.h"

#include <clang/Frontend/CompilerInstance.h>

namespace gpucompat {

/// Keeps the errors and the deprecations that the real compiler gives too.
class Diagnostics {
public:
    struct Kept {
        Diagnostic fact;
        clang::SourceLocation in_project;                ///< Where it lies, or is reached from.
        std::vector<clang::SourceLocation> places;       ///< Its own, those in macros, and those of all its notes.
        std::vector<clang::SourceLocation> declarations; ///< For each note: where it points at one, if it does.
        const clang::DeclContext* scope = nullptr;       ///< What was being parsed.
        bool is_in_instance = false;                     ///< Of any template, whoever asked for it.
        bool is_from_warning = false;
    };

    explicit Diagnostics(RealCompiler real_compiler) : real_compiler_(real_compiler) {}

    /// Before this, only the command line can be at fault.
    void start(clang::CompilerInstance& compiler, Locator& locator) {
        compiler_ = &compiler;
        locator_ = &locator;
    }
    void add(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic);
    /// Finds the SDK's declarations that the notes point at.
    void finish();

    std::vector<Kept> kept;

private:
    void add_note(const clang::Diagnostic& note);
    void locate(clang::SourceLocation at, Kept& entry);
    std::optional<SdkEntity> entity_at(clang::SourceLocation at);

    const RealCompiler real_compiler_;
    clang::CompilerInstance* compiler_ = nullptr;
    Locator* locator_ = nullptr;
    bool takes_notes_ = false;
    std::multimap<clang::FileID, const clang::Decl*> parsed_declarations_;
};

/// Sets `facts.fillings`, from the control flow of each function that reads a member which its struct lacks. It needs
/// `facts.project_files`.
void find_fillings(const Diagnostics& diagnostics, Locator& locator, Sources& sources, Facts& facts);

} // namespace gpucompat
