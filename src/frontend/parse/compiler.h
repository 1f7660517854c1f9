#pragma once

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
    virtual void on_end() = 0;
};

/// The preprocessor owns what listens to it.
template <typename Listener, typename... Arguments>
Listener& add_listener(clang::Preprocessor& preprocessor, Arguments&&... arguments) {
    std::unique_ptr<Listener> listener = std::make_unique<Listener>(std::forward<Arguments>(arguments)...);
    Listener& kept = *listener;
    preprocessor.addPPCallbacks(std::move(listener));
    return kept;
}

} // namespace gpucompat
