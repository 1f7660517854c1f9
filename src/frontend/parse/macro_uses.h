#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

namespace gpucompat {

/// The rest of a macro's #define line.
std::string definition_of(const clang::MacroInfo& macro, const clang::Preprocessor& preprocessor);

/// A listener for each use of a macro that is defined, be it expanded or tested.
class MacroUses : public clang::PPCallbacks {
protected:
    virtual void on_use(const clang::Token& name, const clang::MacroInfo& macro) = 0;

private:
    void note(const clang::Token& name, const clang::MacroDefinition& definition) {
        if (const clang::MacroInfo* const macro = definition.getMacroInfo()) {
            on_use(name, *macro);
        }
    }

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange /*range*/,
                      const clang::MacroArgs* /*arguments*/) override {
        note(name, definition);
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

} // namespace gpucompat
