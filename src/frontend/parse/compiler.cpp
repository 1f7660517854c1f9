#include "frontend/parse/compiler.h"

#include "base/io/file.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "frontend/parse/invocation.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Serialization/ASTWriter.h>

namespace gpucompat {
namespace {

class Relay : public clang::ASTConsumer {
public:
    Relay(ClangRun& run, const clang::Parser* const& parser) : run_(run), parser_(parser) {}

    bool shouldSkipFunctionBody(clang::Decl* declaration) override {
        clang::FunctionDecl* const function = declaration->getAsFunction();
        return function != nullptr && run_.skips_body(*function, parser_->getCurToken());
    }

    void HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl* instance) override {
        run_.on_requested(*instance);
    }

    /// What the parser reads is not passed on to here, so all that comes is from Sema.
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
        for (clang::Decl* const declaration : group) {
            if (auto* const function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
                run_.on_instantiated(*function);
            }
        }
        return true;
    }

    void HandleInterestingDecl(clang::DeclGroupRef /*group*/) override {}

private:
    ClangRun& run_;
    const clang::Parser* const& parser_;
};

class Action : public clang::ASTFrontendAction {
public:
    Action(ClangRun& run, std::shared_ptr<clang::PCHBuffer> saved) : run_(run), saved_(std::move(saved)) {}

    bool has_run = false;

private:
    clang::TranslationUnitKind getTranslationUnitKind() override {
        return saved_ ? clang::TU_Prefix : clang::TU_Complete;
    }

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef /*file*/) override {
        run_.on_start(compiler);
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<Relay>(run_, parser_));
        if (!saved_) {
            return std::move(consumers.front());
        }
        consumers.push_back(std::make_unique<clang::PCHGenerator>(
            compiler.getPreprocessor(), compiler.getModuleCache(), "-", "", saved_, compiler.getCodeGenOpts(),
            llvm::ArrayRef<std::shared_ptr<clang::ModuleFileExtension>>(), /*AllowASTWithErrors=*/true));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

    /// Clang's own loop has no pause before the instantiations, and keeps its parser to itself.
    void ExecuteAction() override {
        clang::CompilerInstance& compiler = getCompilerInstance();
        compiler.createSema(getTranslationUnitKind(), nullptr);
        clang::Sema& sema = compiler.getSema();
        clang::Parser parser(compiler.getPreprocessor(), sema, /*SkipFunctionBodies=*/true);
        parser_ = &parser;
        compiler.getPreprocessor().EnterMainSourceFile();
        if (clang::ExternalASTSource* const precompiled = sema.getASTContext().getExternalSource()) {
            precompiled->StartTranslationUnit(&compiler.getASTConsumer());
        }
        if (compiler.getPreprocessor().getCurrentLexer() == nullptr) {
            return;
        }
        parser.Initialize();
        const clang::EnterExpressionEvaluationContext evaluated(
            sema, clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
        sema.ActOnStartOfTranslationUnit();
        do {
            if (parser.getCurToken().is(clang::tok::eof)) {
                run_.on_last_token();
            }
        } while (!parser.ParseTopLevelDecl());
        run_.on_end(*sema.getASTContext().getTranslationUnitDecl());
        // These have been looked at, and each parse that starts from here would load them all to do so again.
        sema.DeclsToCheckForDeferredDiags.clear();
        compiler.getASTConsumer().HandleTranslationUnit(sema.getASTContext());
        has_run = true;
    }

    ClangRun& run_;
    std::shared_ptr<clang::PCHBuffer> saved_;
    const clang::Parser* parser_ = nullptr;
};

std::shared_ptr<clang::CompilerInvocation> invocation_for(const std::string& file,
                                                          const std::vector<std::string>& arguments,
                                                          clang::DiagnosticConsumer& consumer) {
    std::vector<const char*> words = {"clang"};
    std::ranges::transform(arguments, std::back_inserter(words), &std::string::c_str);
    words.push_back(file.c_str());
    clang::DiagnosticOptions options;
    return clang::createInvocation(
        words, {.Diags = clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), options, &consumer,
                                                                    /*ShouldOwnClient=*/false)});
}

} // namespace

void ClangRun::run(const std::string& file, const std::vector<std::string>& arguments, const Overlay& overlay,
                   const std::filesystem::path& output) {
    const std::shared_ptr<clang::PCHBuffer> saved = output.empty() ? nullptr : std::make_shared<clang::PCHBuffer>();
    Action action(*this, saved);
    if (const std::shared_ptr<clang::CompilerInvocation> invocation = invocation_for(file, arguments, *this)) {
        invocation->getFrontendOpts().DisableFree = false;
        invocation->getDiagnosticOpts().ShowCarets = false; // Else it prints the number of errors.
        clang::PreprocessorOptions& options = invocation->getPreprocessorOpts();
        options.AllowPCHWithCompilerErrors = true;
        options.addRemappedFile(nvcc_prelude_path,
                                llvm::MemoryBuffer::getMemBufferCopy(resource("prelude/nvcc.h")).release());
        for (const auto& [path, content] : overlay) {
            options.addRemappedFile(path.native(), llvm::MemoryBuffer::getMemBuffer(content, path.native()).release());
        }
        clang::CompilerInstance compiler(invocation);
        compiler.createVirtualFileSystem();
        compiler.createDiagnostics(this, /*ShouldOwnClient=*/false);
        compiler.getDiagnostics().setFatalsAsError(true);
        compiler.ExecuteAction(action);
    }
    if (!action.has_run) {
        throw Error("the parser could not read it, or refuses one of its flags");
    }
    if (saved) {
        write_file(output, {saved->Data.data(), saved->Data.size()});
    }
}

std::string Listener::definition_of(const clang::MacroInfo& macro) const {
    std::vector<std::string> parameters;
    for (const clang::IdentifierInfo* const parameter : macro.params()) {
        parameters.push_back(parameter->isStr("__VA_ARGS__") ? "" : parameter->getName().str());
    }
    std::string text = macro.isFunctionLike() ? '(' + join(parameters, ", ") + (macro.isVariadic() ? "...)" : ")") : "";
    for (const clang::Token& token : macro.tokens()) {
        text += ' ' + preprocessor_.getSpelling(token);
    }
    return text;
}

} // namespace gpucompat
