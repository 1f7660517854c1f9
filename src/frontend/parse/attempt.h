#pragma once

#include "frontend/parse/body_reuse.h"
#include "frontend/parse/compiler.h"
#include "frontend/parse/library_trust.h"
#include "frontend/parse/preprocessing.h"
#include "frontend/parse/skipped.h"

namespace gpucompat {

/// One attempt to parse a source or a layer, which joins all that listens to clang.
class Attempt : public ClangRun {
public:
    /// What may be left unparsed.
    struct Shortcuts {
        bool spares_remembered = true;
        bool trusts_libraries = true;
    };
    enum class Outcome { done, memory_misled, trust_misled, hoisting_misled };

    /// `precompiled` may be null. With a `layer` it precompiles that, and leaves its `summary`.
    Attempt(const ParseRequest& request, const Precompiled* precompiled, const LayerRequest* layer, Shortcuts shortcuts)
        : request_(request), precompiled_(precompiled), layer_(layer), shortcuts_(shortcuts),
          names_(precompiled != nullptr ? &precompiled->names : nullptr), diagnostics_(request.real_compiler) {}

    Outcome outcome = Outcome::done;
    Facts facts;
    Precompiled summary;

private:
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
        diagnostics_.add(level, diagnostic);
    }
    void on_start(clang::CompilerInstance& compiler) override;
    bool skips_body(clang::FunctionDecl& function, const clang::Token& first) override;
    void on_last_token() override;
    void on_requested(clang::FunctionDecl& instance) override;
    void on_instantiated(clang::FunctionDecl& instance) override;
    void on_end(clang::TranslationUnitDecl& unit) override;

    bool leaves_out(clang::FunctionDecl& instance);
    bool is_hoisting_harmless(const clang::TranslationUnitDecl& unit, const References& references,
                              const BodyReuse::Spared& bodies) const;
    std::string standard_header_of(const clang::Decl& declaration);
    void summarise();

    const ParseRequest& request_;
    const Precompiled* precompiled_;
    const LayerRequest* layer_;
    const Shortcuts shortcuts_;
    NameTable names_;
    Diagnostics diagnostics_;
    std::optional<Locator> locator_;
    std::optional<Identities> identities_;
    std::optional<BodyReuse> reuse_;
    std::vector<clang::FunctionDecl*> instances_;
    clang::CompilerInstance* compiler_ = nullptr;
    bool is_at_end_ = false;
    // The preprocessor owns these.
    SkippedRanges* skipped_ = nullptr;
    Preprocessing* preprocessing_ = nullptr;
    Hoisting* hoisting_ = nullptr;
    TokenLog* tokens_ = nullptr;
    UncheckedSides* unchecked_sides_ = nullptr;
    LibraryTrust* trust_ = nullptr;
};

} // namespace gpucompat
