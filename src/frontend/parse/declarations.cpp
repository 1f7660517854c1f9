#include "frontend/parse/declarations.h"

#include "base/syntax/text.h"
#include "frontend/parse/compiler.h"
#include "frontend/parse/header_reader.h"
#include "frontend/parse/printing.h"
#include "frontend/parse/skipped.h"

namespace gpucompat {
namespace {

/// A parse of headers, without their function bodies.
class HeaderParse : public ClangRun {
public:
    using Read = std::function<void(const clang::TranslationUnitDecl&, Locator&, HeaderParse&)>;

    HeaderParse(const std::string& source, const std::vector<std::string>& arguments,
                const std::function<bool(const std::string&)>& is_wanted, Read read)
        : is_wanted_(is_wanted), read_(std::move(read)) {
        constexpr const char* file = "/gpucompat-built-in/headers";
        run(file, arguments, {{file, source}});
    }

    std::map<std::string, HeaderDeclarations> headers;

private:
    void on_start(clang::CompilerInstance& compiler) override {
        locator_.emplace(compiler.getSourceManager(), [this](const std::string& path) {
            return FileIdentity{is_wanted_(path) ? Owner::project : Owner::system};
        });
        skipped_ = &add_listener<SkippedRanges>(compiler.getPreprocessor(), compiler.getPreprocessor(), *locator_);
    }

    bool skips_body(clang::FunctionDecl& /*function*/, const clang::Token& /*first*/) override { return true; }

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
        if (level >= clang::DiagnosticsEngine::Error && locator_ &&
            locator_->file(diagnostic.getLocation()).owner == Owner::project) {
            headers[locator_->file(diagnostic.getLocation()).path].has_errors = true;
        }
    }

    void on_end(clang::TranslationUnitDecl& unit) override {
        for (auto& [path, ranges] : skipped_->by_file()) {
            headers[path].skipped.push_back(std::move(ranges));
        }
        read_(unit, *locator_, *this);
    }

    std::function<bool(const std::string&)> is_wanted_;
    Read read_;
    std::optional<Locator> locator_;
    SkippedRanges* skipped_ = nullptr;
};

void collect_names(const clang::Decl& parent, const std::string& scope,
                   std::map<std::string, bool>& deprecated_by_name) {
    for (const clang::Decl* const member : members_of(parent)) {
        const std::string name = name_of(*member);
        const auto* const space = llvm::dyn_cast<clang::NamespaceDecl>(member);
        const auto* const inner = llvm::dyn_cast<clang::DeclContext>(member);
        const bool is_nameless = space != nullptr && (space->isAnonymousNamespace() || space->isInline());
        if (is_nameless || (inner != nullptr && inner->isTransparentContext())) {
            collect_names(*member, scope, deprecated_by_name);
        }
        const bool is_public = !name.empty() && !name.starts_with('_') && !name.starts_with("operator") &&
                               !contains(name, "detail") && name.find_first_of(" <(") == std::string::npos;
        if (is_nameless || !is_public || member->getDeclContext()->isRecord()) {
            continue;
        }
        // A name is deprecated once all that it names is.
        bool& deprecated = deprecated_by_name.try_emplace(scope + name, true).first->second;
        deprecated =
            deprecated && (is_deprecated(*member) || (llvm::isa<clang::EnumDecl>(parent) && is_deprecated(parent)));
        if (space != nullptr) {
            collect_names(*member, scope + name + "::", deprecated_by_name);
        }
    }
}

} // namespace

std::map<std::string, HeaderDeclarations> read_declarations(const std::string& source,
                                                            const std::vector<std::string>& arguments, Sources& sources,
                                                            const std::function<bool(const std::string&)>& is_wanted) {
    const auto read = [&sources](const clang::TranslationUnitDecl& unit, Locator& locator, HeaderParse& parse) {
        read_entries(unit, locator, sources, parse.headers);
    };
    return HeaderParse(source, arguments, is_wanted, read).headers;
}

std::set<Entry> read_public_names(const std::string& source, const std::vector<std::string>& arguments,
                                  const std::vector<std::string>& namespaces) {
    std::map<std::string, bool> deprecated_by_name;
    const auto read = [&](const clang::TranslationUnitDecl& unit, Locator& /*locator*/, HeaderParse& /*parse*/) {
        for (const clang::Decl* const member : members_of(unit)) {
            if (llvm::isa<clang::NamespaceDecl>(member) && std::ranges::count(namespaces, name_of(*member)) > 0) {
                collect_names(*member, name_of(*member) + "::", deprecated_by_name);
            }
        }
    };
    const HeaderParse parse(source, arguments, [](const std::string& /*path*/) { return false; }, read);
    std::set<Entry> names;
    for (const auto& [name, deprecated] : deprecated_by_name) {
        names.insert({.kind = EntryKind::name, .name = name, .deprecated = deprecated});
    }
    return names;
}

} // namespace gpucompat
