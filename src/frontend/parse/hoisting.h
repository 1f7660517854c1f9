#pragma once

#include "frontend/parse/compiler.h"
#include "frontend/parse/precompile/precompiled.h"
#include "frontend/parse/reuse/body.h"

namespace gpucompat {

/// The file in memory that includes a layer's headers.
inline constexpr const char* layer_source = "/gpucompat-built-in/hoisted.h";

/// A precompiled header puts its files before the source's first line. This follows where a plain parse would have
/// read each, and tells whether the difference can matter: code must use nothing of a file that comes later or never,
/// and do nothing to one that comes later.
class Hoisting : public Listener {
public:
    Hoisting(const Precompiled& precompiled, clang::Preprocessor& preprocessor, Locator& locator,
             const ParseRequest& request);

    const Precompiled& precompiled;

    const FileIdentity& identity_of(std::size_t file) const { return arrivals_[file].identity; }
    /// The index of the project's #include that leads to the file: `no_index` if it is forced in, nothing if none does.
    std::optional<std::size_t> inclusion_of(const Locator::File& file) const;

    /// Whether the directives and the declarations of the source mean the same either way.
    bool is_harmless(const clang::DeclContext& scope) const;
    /// Whether a plain parse would have met the need by `at`. An invalid location stands for the end.
    bool meets(const NeededFiles& need, clang::SourceLocation at) const;
    /// Whether a plain parse might not give an error at `at` in the project, which points at `places` too.
    bool may_cause(clang::SourceLocation at, const std::vector<clang::SourceLocation>& places) const;

private:
    struct Arrival {
        FileIdentity identity;
        bool has_come = false;
        clang::SourceLocation at; ///< Of the #include. Invalid for what is forced in.
        std::size_t inclusion = no_index;
    };

    void on_include(clang::SourceLocation hash, llvm::StringRef spelled, clang::OptionalFileEntryRef found) override;
    void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override;
    void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& definition,
                        const clang::MacroDirective* directive) override;
    void PragmaDirective(clang::SourceLocation at, clang::PragmaIntroducerKind introducer) override;
    void on_use(const clang::Token& name, const clang::MacroInfo& macro) override;
    void arrive(std::size_t first, clang::SourceLocation at);
    const Arrival* arrival_of(Digest key) const;
    bool is_before(clang::SourceLocation first, clang::SourceLocation second) const;

    const bool judges_sdk_headers_;
    std::vector<Arrival> arrivals_;
    std::unordered_map<Digest, std::size_t> indices_;
    std::vector<clang::SourceLocation> arriving_includes_;
    clang::SourceLocation last_ordered_;
    std::size_t inclusions_ = 0;
    std::size_t next_header_ = 0;
    std::set<Digest> changed_;     ///< The macros that the project has changed. No file that spells one may come.
    bool is_order_broken_ = false; ///< No further ordered file may come.
    bool is_spoilt_ = false;
};

} // namespace gpucompat
