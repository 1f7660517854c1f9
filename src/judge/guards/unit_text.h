#pragma once

#include "base/syntax/macro.h"
#include "base/syntax/refs.h"
#include "frontend/facts/context.h"

namespace gpucompat {

/// What all replays of one parse share: the files' outlines, their macros, and where each #include leads.
class UnitText {
public:
    explicit UnitText(const Context& context);

    const Context& context() const { return context_; }

    const IfTree& outline(const SourceFile& file) { return outlines_.try_emplace(&file, file).first->second; }
    bool opens_branch(DirectiveRef line) { return outline(*line.file).opens_branch(line.index); }
    bool defines_own_macro(DirectiveRef branch) { return outline(*branch.file).defines_own_macro(branch.index); }

    /// The macro of a #define.
    const Macro& macro(DirectiveRef line);
    /// The macro with that text after its name.
    const Macro& macro(std::string_view rest);

    /// What the parse did at an #include, each time that it came there.
    std::span<const Inclusion* const> inclusions_at(DirectiveRef line) const;

    /// For an #include that the parse did not carry out: the project's file that it would find, or null. The search
    /// path is not among the facts, so this looks where the parse found other headers.
    const SourceFile* guess_header(DirectiveRef line);

    /// The text of the SDK header that an #include would find, or null.
    const SourceFile* sdk_header(std::string_view spelled) const;

    /// Whether the parse took that branch at least once.
    bool was_taken(DirectiveRef branch);

    /// How often the parse came to an #include of that file.
    std::size_t times_included(const SourceFile& file) { return times_included_[file.path()]; }

    Place place_of(TokenRef site) const { return context_.place_of(site.file->path(), site.offset()); }

private:
    const SourceFile* header_in(const std::vector<std::string>& folders, std::string_view spelled) const;

    Context context_;
    std::map<const SourceFile*, IfTree> outlines_;
    std::map<DirectiveRef, Macro> project_macros_;
    std::map<std::string, Macro, std::less<>> outside_macros_;
    std::map<std::pair<std::string_view, std::size_t>, std::vector<const Inclusion*>> inclusions_;
    std::map<std::string_view, std::size_t> times_included_;
    std::map<DirectiveRef, const SourceFile*> guessed_headers_;
    std::set<std::filesystem::path> project_folders_;
    std::set<std::filesystem::path> sdk_folders_;
};

} // namespace gpucompat
