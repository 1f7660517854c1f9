#include "frontend/parse/diagnostics.h"

#include "base/syntax/text.h"
#include "frontend/parse/diagnostic_rules.h"
#include "frontend/parse/sides.h"
#include "knowledge/rules/entry.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace gpucompat {
namespace {

/// An operator can have hundreds of candidates, and each costs a look-up.
constexpr std::size_t most_notes = 24;

std::string message_of(const clang::Diagnostic& diagnostic) {
    llvm::SmallString<256> text;
    diagnostic.FormatDiagnostic(text);
    return replaced(std::string(text), unnamed_tag_prefix, "");
}

/// Lists the typedefs, records and enumerations that a type is made of, outermost first.
class TypeParts : public clang::DynamicRecursiveASTVisitor {
public:
    explicit TypeParts(std::vector<std::string>& names) : names_(names) {}

    bool VisitTypedefType(clang::TypedefType* type) override {
        return !add(*type->getDecl()) || TraverseType(type->desugar());
    }
    bool VisitUsingType(clang::UsingType* type) override { return TraverseType(type->desugar()); }
    bool VisitTemplateSpecializationType(clang::TemplateSpecializationType* type) override {
        return !type->isSugared() || TraverseType(type->desugar());
    }
    bool VisitTagType(clang::TagType* type) override {
        const auto* const instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(type->getDecl());
        return !add(*type->getDecl()) || instance == nullptr ||
               TraverseTemplateArguments(instance->getTemplateArgs().asArray());
    }

private:
    bool add(const clang::NamedDecl& declaration) {
        const bool is_new = seen_.insert(&declaration).second;
        if (is_new) {
            names_.push_back(qualified_name(declaration));
        }
        return is_new;
    }

    std::vector<std::string>& names_;
    std::set<const clang::Decl*> seen_;
};

void read_arguments(const clang::Diagnostic& diagnostic, const Reading& reading, Diagnostic& fact) {
    using Kind = clang::DiagnosticsEngine::ArgumentKind;
    fact.name = reading.name ? argument_of(diagnostic, *reading.name) : "";
    fact.reason = reading.reason ? argument_of(diagnostic, *reading.reason) : "";
    TypeParts parts(fact.involved);
    for (unsigned i = 0; i < diagnostic.getNumArgs(); ++i) {
        const Kind kind = diagnostic.getArgKind(i);
        const clang::QualType type = type_in(diagnostic, i);
        const clang::Decl* scope = type.isNull() ? nullptr : type->getAsTagDecl();
        if (!type.isNull()) {
            parts.TraverseType(type);
            fact.name =
                fact.name.empty() && fact.meaning == Meaning::incomplete_type ? argument_of(diagnostic, i) : fact.name;
        } else if (kind == Kind::ak_declcontext) {
            scope = clang::Decl::castFromDeclContext(pointer_in<clang::DeclContext>(diagnostic, i));
            if (const auto* const named = llvm::dyn_cast<clang::TagDecl>(scope)) {
                fact.involved.push_back(qualified_name(*named));
            }
        } else if (kind == Kind::ak_nameddecl || kind == Kind::ak_declarationname || kind == Kind::ak_identifierinfo) {
            fact.involved.push_back(argument_of(diagnostic, i));
        }
        if (i == reading.owner && !llvm::isa_and_present<clang::TranslationUnitDecl>(scope)) {
            const auto* const named = llvm::dyn_cast_or_null<clang::NamedDecl>(scope);
            fact.owner = named != nullptr ? qualified_name(*named) : "";
            fact.meaning = llvm::isa_and_present<clang::NamespaceDecl>(scope) ? fact.meaning : Meaning::missing_member;
        }
    }
}

/// The innermost of the declarations, and of their members, whose text holds the offset. A function is not entered.
template <typename Declarations>
const clang::NamedDecl* declaration_around(const Declarations& declarations, clang::FileIDAndOffset at,
                                           const clang::SourceManager& sources) {
    const clang::NamedDecl* found = nullptr;
    for (const clang::Decl* declaration : declarations) {
        const auto [file, begin] = sources.getDecomposedExpansionLoc(declaration->getBeginLoc());
        const unsigned end = sources.getFileOffset(sources.getExpansionRange(declaration->getEndLoc()).getEnd());
        if (file != at.first || begin > at.second || end < at.second || declaration->isImplicit()) {
            continue;
        }
        if (const auto* const pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(declaration)) {
            declaration = pattern->getTemplatedDecl();
        }
        const bool has_members = llvm::isa<clang::TagDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration);
        const clang::NamedDecl* const own = llvm::dyn_cast<clang::NamedDecl>(declaration);
        if (const clang::NamedDecl* const member =
                has_members ? declaration_around(llvm::cast<clang::DeclContext>(declaration)->decls(), at, sources)
                            : nullptr) {
            return member;
        }
        // `struct S {...}` lies within its typedef.
        if (found == nullptr || sources.getDecomposedExpansionLoc(declaration->getLocation()) == at) {
            found = own;
        }
    }
    return found;
}

} // namespace

void Diagnostics::locate(clang::SourceLocation at, Kept& entry) {
    const clang::SourceManager& sources = locator_->sources;
    Diagnostic& fact = entry.fact;
    fact.header = locator_->file(sources.getFileLoc(at)).header;
    entry.places = {at};
    for (clang::SourceLocation step = at; step.isMacroID(); step = sources.getImmediateMacroCallerLoc(step)) {
        const clang::SourceLocation body = sources.getSpellingLoc(
            sources.isMacroArgExpansion(step) ? sources.getImmediateExpansionRange(step).getBegin() : step);
        fact.macro_bodies.insert(fact.macro_bodies.begin(), locator_->spot(body));
        entry.places.push_back(body);
    }
    const auto is_own = [this](clang::SourceLocation each) { return locator_->spot(each).owner == Owner::project; };
    if (compiler_->hasSema()) {
        const clang::Sema& sema = compiler_->getSema();
        entry.scope = sema.CurContext;
        const auto* const function = llvm::dyn_cast_or_null<clang::FunctionDecl>(sema.CurContext);
        fact.is_on_device =
            function != nullptr && sides_of_body(*function).device &&
            (compiler_->getLangOpts().CUDAIsDevice || compiler_->getPreprocessor().isMacroDefined("__CUDA_ARCH__"));
        entry.is_in_instance = !sema.CodeSynthesisContexts.empty();
        for (const clang::Sema::CodeSynthesisContext& step : sema.CodeSynthesisContexts) {
            entry.in_project = is_own(step.PointOfInstantiation) ? step.PointOfInstantiation : entry.in_project;
        }
    }
    if (fact.at.owner == Owner::project) {
        entry.in_project = at;
        return;
    }
    fact.is_instantiated = entry.in_project.isValid();
    for (at = sources.getFileLoc(at); at.isValid() && entry.in_project.isInvalid();) {
        at = sources.getIncludeLoc(sources.getFileID(sources.getExpansionLoc(at)));
        entry.in_project = is_own(at) ? at : clang::SourceLocation();
    }
    if (entry.in_project.isValid()) {
        fact.reached_from = locator_->spot(entry.in_project);
    }
}

void Diagnostics::add(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
    if (level == clang::DiagnosticsEngine::Note) {
        add_note(diagnostic);
        return;
    }
    const bool is_located = locator_ != nullptr && diagnostic.getLocation().isValid();
    const SourceOffset at = is_located ? locator_->spot(diagnostic.getLocation()) : SourceOffset();
    const RealSeverity severity = real_severity(
        diagnostic, level >= clang::DiagnosticsEngine::Error ? RealSeverity::error : RealSeverity::warning, at.owner,
        real_compiler_, compiler_);
    const Reading reading = severity == RealSeverity::none ? Reading() : reading_of(diagnostic);
    takes_notes_ = severity == RealSeverity::error || reading.meaning == Meaning::deprecated;
    if (!takes_notes_) {
        return;
    }
    const unsigned id = diagnostic.getID();
    Kept& entry = kept.emplace_back();
    entry.is_from_warning = !diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(id).empty();
    entry.fact = {.is_error = severity == RealSeverity::error,
                  .meaning = reading.meaning,
                  .message = message_of(diagnostic),
                  .at = at};
    read_arguments(diagnostic, reading, entry.fact);
    takes_notes_ = is_located;
    if (is_located) {
        locate(diagnostic.getLocation(), entry);
    }
}

void Diagnostics::add_note(const clang::Diagnostic& note) {
    if (!takes_notes_) {
        return;
    }
    Kept& entry = kept.back();
    const clang::SourceLocation at = note.getLocation();
    entry.places.push_back(at);
    if (entry.fact.notes.size() >= most_notes) {
        return;
    }
    const Reading reading = reading_of(note);
    DiagnosticNote& fact = entry.fact.notes.emplace_back(DiagnosticNote{locator_->spot(at), reading.meaning});
    if (const clang::QualType type = type_in(note, reading.refused_type.value_or(note.getNumArgs())); !type.isNull()) {
        const clang::PrintingPolicy policy = compiler_->getASTContext().getPrintingPolicy();
        fact.refused_type = {type.getAsString(policy), type.getCanonicalType().getAsString(policy)};
    }
    if (reading.meaning == Meaning::candidate && entry.fact.meaning == Meaning::call && entry.fact.reason.empty()) {
        entry.fact.reason = llvm::StringRef(message_of(note)).split(": ").second;
    }
    const bool is_request =
        compiler_->hasSema() && std::ranges::count(compiler_->getSema().CodeSynthesisContexts, at,
                                                   &clang::Sema::CodeSynthesisContext::PointOfInstantiation) > 0;
    if (!is_request && note.getNumArgs() > 0 && note.getArgKind(0) == clang::DiagnosticsEngine::ak_nameddecl &&
        !llvm::isa<clang::ParmVarDecl>(pointer_in<clang::NamedDecl>(note, 0))) {
        fact.entity = locator_->sdk_entity(*pointer_in<clang::NamedDecl>(note, 0));
    }
    entry.declarations.push_back(fact.at.owner == Owner::sdk && !is_request && !fact.entity ? at
                                                                                            : clang::SourceLocation());
}

std::optional<SdkEntity> Diagnostics::entity_at(clang::SourceLocation at) {
    const clang::SourceManager& sources = locator_->sources;
    clang::Preprocessor& preprocessor = compiler_->getPreprocessor();
    llvm::SmallString<64> buffer;
    const llvm::StringRef word = at.isFileID() ? preprocessor.getSpelling(at, buffer) : "";
    for (const clang::MacroDirective* macro =
             word.empty() ? nullptr : preprocessor.getLocalMacroDirectiveHistory(preprocessor.getIdentifierInfo(word));
         macro != nullptr; macro = macro->getPrevious()) {
        if (macro->getLocation() == at) {
            return SdkEntity{word.str(), locator_->file(at).header};
        }
    }
    const clang::FileIDAndOffset place = sources.getDecomposedExpansionLoc(at);
    llvm::SmallVector<clang::Decl*> near;
    const std::function<void(const clang::DeclContext&)> list = [&](const clang::DeclContext& scope) {
        for (const clang::Decl* const declaration : scope.noload_decls()) {
            if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
                list(*llvm::cast<clang::DeclContext>(declaration));
            } else if (locator_->file(*declaration).owner == Owner::sdk) {
                parsed_declarations_.emplace(sources.getDecomposedExpansionLoc(declaration->getLocation()).first,
                                             declaration);
            }
        }
    };
    const clang::NamedDecl* found = nullptr;
    if (sources.isLoadedFileID(place.first)) {
        compiler_->getASTContext().getExternalSource()->FindFileRegionDecls(place.first, place.second, 0, near);
        found = declaration_around(near, place, sources);
    } else {
        if (parsed_declarations_.empty()) {
            list(*compiler_->getASTContext().getTranslationUnitDecl());
        }
        const auto [first, end] = parsed_declarations_.equal_range(place.first);
        found = declaration_around(std::views::values(std::ranges::subrange(first, end)), place, sources);
    }
    return found != nullptr && !llvm::isa<clang::NamespaceDecl>(found) ? locator_->sdk_entity(*found) : std::nullopt;
}

void Diagnostics::finish() {
    std::map<clang::SourceLocation, std::optional<SdkEntity>> known;
    for (Kept& entry : kept) {
        for (std::size_t i = 0; i < entry.declarations.size(); ++i) {
            if (const clang::SourceLocation at = entry.declarations[i]; at.isValid()) {
                entry.fact.notes[i].entity = known.contains(at) ? known.at(at) : known[at] = entity_at(at);
            }
        }
    }
}

} // namespace gpucompat
