#pragma once

#include "judge/guards/chain.h"
#include "judge/guards/macro_fault.h"
#include "judge/guards/suspects.h"

namespace gpucompat {

/// Finds the version test behind an error. See `Guards::trace_missing_name` and `Guards::blame_guard`.
class Blame {
public:
    explicit Blame(Scenarios& scenarios);

    bool trace_missing_name(Finding& finding);
    bool blame_guard(Finding& finding);
    bool blame_chosen_definition(Finding& finding, const std::vector<std::string>& involved);

private:
    /// The parse's own release with one fault put right: its version macros, or else one suspect test.
    struct Remedy {
        std::unique_ptr<Replay> replay;
        std::optional<Suspect> suspect;
    };
    /// Code that the parse skipped, under the first replay that takes it.
    struct Skipped {
        const Replay* replay = nullptr;
        std::vector<CodeRange> ranges;
    };
    using IsBroken = std::function<bool(const Replay&)>;

    std::optional<TokenRef> site_of_finding(const Finding& finding) const;
    std::vector<TokenRef> declarations_of(std::string_view symbol, TokenRef use);
    const Remedy* remedy_for(const IsBroken& is_broken, const ReleaseSet& bad);
    std::optional<Chain> chain_by_release(TokenRef site);
    void accuse(Finding& finding, const Remedy& remedy, const Chain& chain);
    void accuse(Finding& finding, const Suspect& suspect);
    void accuse_narrower_declaration(Finding& finding, const std::vector<TokenRef>& declarations, TokenRef use,
                                     const Chain& chain);
    std::optional<Suspect> misplaced_declaration(const Finding& finding, TokenRef declaration, const Chain& chain,
                                                 const ReleaseSet& declared, const ReleaseSet& used);
    bool trace_name(Finding& finding, TokenRef use);
    bool blame_stand_in(Finding& finding, TokenRef use, const ReleaseSet& lacking);
    bool blame_assertion(Finding& finding, TokenRef site);

    Scenarios& scenarios_;
    std::vector<MacroFault> macro_faults_;
    std::vector<Remedy> remedies_;
    std::vector<Skipped> skipped_; ///< Empty until it is first needed.
};

/// It leaves the line number out, so that it survives edits elsewhere in the file.
std::string cause_id(std::string_view file, std::string_view text);

} // namespace gpucompat
