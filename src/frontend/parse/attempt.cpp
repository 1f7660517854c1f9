#include "frontend/parse/attempt.h"

#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/syntax/lexer.h"
#include "base/syntax/text.h"
#include "frontend/parse/diagnostics.h"

#include <clang/Sema/Sema.h>

#include <ranges>

namespace gpucompat {
namespace {

/// What the preprocessor's flags do shows in the tokens.
Digest settings_of(const ParseRequest& request) {
    Digest settings = static_cast<Digest>(request.real_compiler);
    for (const std::string& argument : request.arguments) {
        if (macro_set_by(argument).empty() && directory_searched_by(argument).empty()) {
            settings = mix(settings, hash_of(argument));
        }
    }
    return settings;
}

} // namespace

void Attempt::on_start(clang::CompilerInstance& compiler) {
    compiler_ = &compiler;
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    Locator& locator = locator_.emplace(compiler.getSourceManager(), request_.identify);
    diagnostics_.start(compiler, locator);
    if (precompiled_ != nullptr) {
        hoisting_ = &add_listener<Hoisting>(preprocessor, *precompiled_, preprocessor, locator, request_);
    }
    skipped_ = &add_listener<SkippedRanges>(preprocessor, preprocessor, locator);
    preprocessing_ = &add_listener<Preprocessing>(preprocessor, preprocessor, locator, hoisting_, facts);
    preprocessor.AddPragmaHandler(unchecked_sides_ = new UncheckedSides(locator));
    // A parse would load every template that a precompiled header has put off.
    if (shortcuts_.trusts_libraries) {
        trust_ = &add_listener<LibraryTrust>(preprocessor, compiler, locator);
        trust_->puts_off_templates = layer_ == nullptr;
    }
    // In C, a call can declare a function for all that follows.
    const bool reuses = layer_ == nullptr && request_.memory != nullptr && compiler.getLangOpts().CPlusPlus;
    identities_.emplace(reuses ? &names_ : nullptr);
    if (reuses) {
        reuse_.emplace(*request_.memory, settings_of(request_), compiler, names_, *identities_);
        reuse_->may_spare = shortcuts_.spares_remembered && request_.questions.empty();
    }
    if (reuses || layer_ != nullptr) {
        tokens_ = &add_listener<TokenLog>(preprocessor, compiler, locator, names_);
    }
}

bool Attempt::skips_body(clang::FunctionDecl& function, const clang::Token& first) {
    const Locator::File& file = locator_->file(function);
    if (function.isTemplated() || function.getParentFunctionOrMethod(/*LexicalParent=*/true) != nullptr) {
        return false;
    }
    // The system's bodies are the same on every release and side, so they do no harm as part of their declarations.
    const bool is_read = tokens_ != nullptr && (!file.is_trusted || file.owner == Owner::sdk);
    const std::optional<Digest> digest = is_read ? tokens_->read_body(function, first) : std::nullopt;
    return file.is_trusted ? trust_ != nullptr && trust_->is_inside
                           : digest && reuse_ && reuse_->skips(function, *digest);
}

void Attempt::on_last_token() {
    if (tokens_ != nullptr) {
        tokens_->finish();
    }
    is_at_end_ = true;
    std::erase_if(compiler_->getSema().PendingInstantiations,
                  [this](const clang::Sema::PendingImplicitInstantiation& each) {
                      auto* const instance = llvm::dyn_cast<clang::FunctionDecl>(each.first);
                      return instance != nullptr && leaves_out(*instance);
                  });
}

void Attempt::on_requested(clang::FunctionDecl& instance) {
    std::deque<clang::Sema::PendingImplicitInstantiation>& pending = compiler_->getSema().PendingInstantiations;
    if (is_at_end_ && !pending.empty() && pending.back().first == &instance && leaves_out(instance)) {
        pending.pop_back();
    }
}

/// For the host, nvcc does not make the instances that only the device runs, unless the code asks for one by name.
bool Attempt::leaves_out(clang::FunctionDecl& instance) {
    if (layer_ != nullptr || instance.isDefined() || is_needed_at_once(instance)) {
        return false;
    }
    const Marks sides = sides_of_body(instance);
    if (request_.real_compiler == RealCompiler::nvcc && sides.device && !sides.host &&
        instance.getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation &&
        !compiler_->getPreprocessor().isMacroDefined("__CUDA_ARCH__")) {
        // Its users would seem whole to a parse for the device.
        if (reuse_) {
            reuse_->may_remember = false;
        }
    } else if (!reuse_ || !reuse_->spares(instance)) {
        return false;
    }
    instance.setHasSkippedBody();
    return true;
}

void Attempt::on_instantiated(clang::FunctionDecl& instance) {
    if (layer_ == nullptr && instance.isTemplateInstantiation()) {
        instances_.push_back(&instance);
    }
}

/// The nearest header that programs may include, on the way to the one that has the declaration.
std::string Attempt::standard_header_of(const clang::Decl& declaration) {
    const clang::SourceManager& sources = locator_->sources;
    clang::SourceLocation at = sources.getExpansionLoc(declaration.getLocation());
    std::string name = llvm::cast<clang::NamedDecl>(declaration).getNameAsString();
    if (locator_->file(at).owner == Owner::system && facts.spelled_includes.contains(name)) {
        return name;
    }
    const auto is_internal = [](std::string_view path) {
        return contains(path, "/bits/") || contains(path, "/__") || contains(path, "/ext/");
    };
    while (is_internal(locator_->file(at).path)) {
        at = sources.getIncludeLoc(sources.getFileID(at));
    }
    const Locator::File& file = locator_->file(at);
    std::string shortest;
    for (const std::string& spelled : facts.spelled_includes) {
        if (file.path.ends_with('/' + spelled) && !file.path.ends_with("/sys/" + spelled) &&
            (shortest.empty() || spelled.size() < shortest.size())) {
            shortest = spelled;
        }
    }
    return file.owner == Owner::system ? shortest : std::string();
}

bool Attempt::is_hoisting_harmless(const clang::TranslationUnitDecl& unit, const References& references,
                                   const BodyReuse::Spared& bodies) const {
    // After the errors in a toolkit's headers, a plain parse leaves out some of the warnings that a build can make
    // errors.
    const auto is_in_doubt = [this](const Diagnostics::Kept& entry) {
        const bool lacks_header =
            entry.fact.at.owner == Owner::project && entry.fact.meaning == Meaning::missing_header;
        return can_matter(entry.fact, request_) && !lacks_header &&
               (entry.is_from_warning || hoisting_->may_cause(entry.in_project, entry.places));
    };
    const auto is_served = [this](const std::pair<const Body*, clang::SourceLocation>& placed) {
        return std::ranges::all_of(placed.first->needs,
                                   [&](const NeededFiles& need) { return hoisting_->meets(need, placed.second); });
    };
    const auto is_met = [this](const auto& placed) { return hoisting_->meets(placed.first, placed.second); };
    return hoisting_->is_harmless(unit) && std::ranges::none_of(diagnostics_.kept, is_in_doubt) &&
           std::ranges::all_of(bodies, is_served) && std::ranges::all_of(references.needs, is_met);
}

void Attempt::on_end(clang::TranslationUnitDecl& unit) {
    // A body that was put off has seen the declarations that came after it.
    const auto is_in_trusted_body = [this](const Diagnostics::Kept& entry) {
        return entry.fact.is_error && entry.scope != nullptr && layer_ == nullptr &&
               (entry.is_in_instance || entry.scope->isFunctionOrMethod()) &&
               locator_->file(entry.places.front()).is_trusted;
    };
    // After an #error of the SDK's, only missing names are judged.
    const auto is_refused = [](const Diagnostics::Kept& entry) {
        return entry.fact.is_error && entry.fact.meaning == Meaning::directive && entry.fact.at.owner == Owner::sdk;
    };
    if (trust_ != nullptr && (trust_->is_broken || (std::ranges::any_of(diagnostics_.kept, is_in_trusted_body) &&
                                                    std::ranges::none_of(diagnostics_.kept, is_refused)))) {
        outcome = Outcome::trust_misled;
        return;
    }
    References references = read_references(unit, instances_, request_, *locator_, *identities_, *unchecked_sides_);
    std::optional<BodyReuse::Spared> placed = reuse_ ? reuse_->finish(references, diagnostics_) : BodyReuse::Spared();
    if (!placed) {
        outcome = Outcome::memory_misled;
        return;
    }
    for (std::size_t i = 0; i < references.bodies.size(); ++i) {
        const clang::FunctionDecl* const function = references.functions[i];
        const bool is_written = function != nullptr && !function->isTemplateInstantiation() && !function->isDefaulted();
        placed->emplace_back(&references.bodies[i], is_written ? function->getLocation() : clang::SourceLocation());
    }
    if (hoisting_ != nullptr && !is_hoisting_harmless(unit, references, *placed)) {
        outcome = Outcome::hoisting_misled;
    } else {
        const auto bodies = std::views::keys(*placed);
        add_bodies({bodies.begin(), bodies.end()}, facts);
        facts.device_functions = std::move(references.device_functions);
        facts.project_files = skipped_->by_file();
        preprocessing_->finish(request_.sources);
        diagnostics_.finish();
        find_fillings(diagnostics_, *locator_, request_.sources, facts);
        for (Diagnostics::Kept& entry : diagnostics_.kept) {
            facts.diagnostics.push_back(std::move(entry.fact));
        }
        for (const SourceOffset& spot : request_.questions) {
            const auto answer = references.answers.find(spot);
            facts.standard_headers[spot] =
                answer != references.answers.end() ? standard_header_of(*answer->second) : "";
        }
    }
    if (layer_ != nullptr) {
        summarise();
    } else if (reuse_) {
        request_.memory->bodies.push_back(std::move(references.bodies));
    }
}

void Attempt::summarise() {
    summary = precompiled_ != nullptr ? *precompiled_ : Precompiled();
    summary.is_usable = outcome == Outcome::done && facts.project_files.empty() &&
                        std::ranges::none_of(facts.diagnostics, [this](const Diagnostic& diagnostic) {
                            return can_matter(diagnostic, request_);
                        });
    summary.layers.push_back(layer_->path);
    summary.origin = layer_->origin;
    summary.headers = layer_->origin == Precompiled::Origin::ordered ? layer_->headers : std::vector<std::string>();
    summary.spelled_includes = {facts.spelled_includes.begin(), facts.spelled_includes.end()};
    std::ranges::copy(preprocessing_->probed_includes, std::back_inserter(summary.probed_includes));
    const std::size_t inherited = summary.files.size();
    std::map<std::string, std::size_t> indices;
    for (const Precompiled::File& file : summary.files) {
        indices.emplace(file.path, indices.size());
    }
    std::erase_if(preprocessing_->reads, [](const auto& each) { return each.first->path == layer_source; });
    for (const auto& [file, read] : preprocessing_->reads) {
        if (indices.emplace(file->path, indices.size()).second) {
            summary.files.push_back({file->path, layer_->origin, {}, read.macros});
        }
    }
    for (const auto& [file, read] : preprocessing_->reads) {
        Precompiled::File& own = summary.files[indices.at(file->path)];
        own.origin = read.is_forced ? Precompiled::Origin::forced : own.origin;
        for (const Locator::File* const included : read.includes) {
            if (const auto index = indices.find(included->path); index != indices.end()) {
                own.includes.push_back(index->second);
            }
        }
    }
    for (Precompiled::File& file : std::span(summary.files).subspan(inherited)) {
        const std::string text = file.path != nvcc_prelude_path ? read_file(file.path) : "";
        for (const Token& token : lex(text).tokens) {
            file.identifiers.push_back(token.kind == TokenKind::identifier ? hash_of(token.text) : 0);
        }
        std::ranges::sort(file.identifiers);
        file.identifiers.erase(std::unique(file.identifiers.begin(), file.identifiers.end()), file.identifiers.end());
    }
    summary.names = names_.stored();
}

} // namespace gpucompat
