#pragma once

#include "frontend/parse/locator.h"
#include "gpucompat/scan.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace gpucompat {

/// One run of clang's parser, of which a subclass is told step by step. Clang's objects live from `on_start` to
/// `on_end`.
class ClangRun : public clang::DiagnosticConsumer {
public:
    /// With an `output` it saves a precompiled header there. Throws `Error` if clang cannot even start, as with a flag
    /// that it refuses.
    void run(const std::string& file, const std::vector<std::string>& arguments, const Overlay& overlay,
             const std::filesystem::path& output = {});

    /// There is a preprocessor, with all its predefined macros, and no precompiled header has been read yet.
    virtual void on_start(clang::CompilerInstance& compiler) = 0;
    /// Asked for each body that is not needed for a type or a constant. The parser is at `first`.
    virtual bool skips_body(clang::FunctionDecl& function, const clang::Token& first) = 0;
    /// Every declaration has been read, and the functions that were used are yet to be instantiated.
    virtual void on_last_token() {}
    /// It has just been put last among those to instantiate.
    virtual void on_requested(clang::FunctionDecl& /*instance*/) {}
    virtual void on_instantiated(clang::FunctionDecl& /*instance*/) {}
    virtual void on_end(clang::TranslationUnitDecl& unit) = 0;
};

/// Hears what the preprocessor does, without the arguments that are of no use here.
class Listener : public clang::PPCallbacks {
public:
    Listener(clang::Preprocessor& preprocessor, Locator& locator) : preprocessor_(preprocessor), locator_(locator) {}

protected:
    /// The preprocessor has entered the file, or come back to it.
    virtual void on_file(clang::FileID /*id*/, LexedFileChangeReason /*reason*/) {}
    virtual void on_include(clang::SourceLocation /*hash*/, llvm::StringRef /*spelled*/,
                            clang::OptionalFileEntryRef /*found*/) {}
    /// Each use of a macro that is defined, be it expanded or tested.
    virtual void on_use(const clang::Token& /*name*/, const clang::MacroInfo& /*macro*/) {}

    /// The rest of a macro's #define line.
    std::string definition_of(const clang::MacroInfo& macro) const;

    clang::Preprocessor& preprocessor_;
    Locator& locator_;
    bool is_in_code_ = false; ///< The use that `on_use` hears of is no test.

private:
    void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                          clang::FileID /*previous*/, clang::SourceLocation /*from*/) override {
        on_file(id, reason);
    }

    void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/, llvm::StringRef spelled,
                            bool /*is_angled*/, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef found,
                            llvm::StringRef /*folder*/, llvm::StringRef /*relative*/, const clang::Module* /*module*/,
                            bool /*is_imported*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
        on_include(hash, spelled, found);
    }

    void note(const clang::Token& name, const clang::MacroDefinition& definition, bool expands = false) {
        is_in_code_ = expands && !preprocessor_.isParsingIfOrElifDirective();
        if (const clang::MacroInfo* const macro = definition.getMacroInfo()) {
            on_use(name, *macro);
        }
    }

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange /*range*/,
                      const clang::MacroArgs* /*arguments*/) override {
        note(name, definition, /*expands=*/true);
    }
    void Defined(const clang::Token& name, const clang::MacroDefinition& definition,
                 clang::SourceRange /*range*/) override {
        note(name, definition);
    }
    void Ifdef(clang::SourceLocation /*at*/, const clang::Token& name,
               const clang::MacroDefinition& definition) override {
        note(name, definition);
    }
    void Ifndef(clang::SourceLocation /*at*/, const clang::Token& name,
                const clang::MacroDefinition& definition) override {
        note(name, definition);
    }
};

/// The preprocessor owns what listens to it.
template <typename Callbacks, typename... Arguments>
Callbacks& add_listener(clang::Preprocessor& preprocessor, Arguments&&... arguments) {
    std::unique_ptr<Callbacks> listener = std::make_unique<Callbacks>(std::forward<Arguments>(arguments)...);
    Callbacks& kept = *listener;
    preprocessor.addPPCallbacks(std::move(listener));
    return kept;
}

} // namespace gpucompat
