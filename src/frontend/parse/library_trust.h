#pragma once

#include "frontend/parse/compiler.h"

#include <clang/AST/DeclCXX.h>
#include <clang/Frontend/CompilerInstance.h>

namespace gpucompat {

/// Has clang put off the bodies of templates in trusted files until they are instantiated, and watches for what the
/// project does that reaches into those files.
class LibraryTrust : public Listener {
public:
    LibraryTrust(clang::CompilerInstance& compiler, Locator& locator)
        : Listener(compiler.getPreprocessor(), locator), compiler_(compiler) {}

    bool puts_off_templates = true;
    bool is_inside = false; ///< The preprocessor is in a file whose bodies need no parse.
    bool is_broken = false; ///< A macro of the project's was expanded there.

private:
    /// The standard library qualifies its names, but a toolkit's may become ambiguous.
    bool follows_using_directive() const {
        return llvm::any_of(compiler_.getASTContext().getTranslationUnitDecl()->using_directives(),
                            [this](const clang::Decl* each) { return locator_.file(*each).owner == Owner::project; });
    }

    void on_file(clang::FileID id, LexedFileChangeReason /*reason*/) override {
        const Locator::File& file = locator_.file(id);
        is_inside = file.is_trusted && (file.owner != Owner::sdk || !follows_using_directive());
        compiler_.getLangOpts().DelayedTemplateParsing = is_inside && puts_off_templates;
    }

    void on_use(const clang::Token& /*name*/, const clang::MacroInfo& macro) override {
        if (is_inside && !preprocessor_.isParsingIfOrElifDirective()) {
            is_broken = is_broken || locator_.file(macro.getDefinitionLoc()).owner == Owner::project;
        }
    }

    clang::CompilerInstance& compiler_;
};

} // namespace gpucompat
