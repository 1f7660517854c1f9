#pragma once

#include "frontend/parse/locator.h"
#include "frontend/parse/macro_uses.h"

namespace gpucompat {

/// Has clang put off the bodies of templates in trusted files until they are instantiated, and watches for a macro of
/// the project's that reaches into those files.
class LibraryTrust : public MacroUses {
public:
    /// With no `options`, nothing is put off.
    LibraryTrust(const clang::Preprocessor& preprocessor, Locator& locator, clang::LangOptions* options)
        : preprocessor_(preprocessor), locator_(locator), options_(options) {}

    bool is_broken = false;

private:
    void LexedFileChanged(clang::FileID id, LexedFileChangeReason /*reason*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                          clang::SourceLocation /*from*/) override {
        is_inside_ = locator_.file(id).is_trusted;
        if (options_ != nullptr) {
            options_->DelayedTemplateParsing = is_inside_;
        }
    }

    void on_use(const clang::Token& /*name*/, const clang::MacroInfo& macro) override {
        is_broken = is_broken || (is_inside_ && !preprocessor_.isParsingIfOrElifDirective() &&
                                  locator_.file(macro.getDefinitionLoc()).owner == Owner::project);
    }

    const clang::Preprocessor& preprocessor_;
    Locator& locator_;
    clang::LangOptions* options_;
    bool is_inside_ = false;
};

} // namespace gpucompat
