#pragma once

#include "judge/analysis/judge.h"

namespace gpucompat {

Finding finding_for(const Context& context, TokenRef site, FindingKind kind, const std::string& symbol,
                    std::string message);

/// A finding with clang's message, at the token that spells `name` if there is one, and under the name spelled there.
Finding finding_on(const Context& context, const Diagnostic& diagnostic, TokenRef fallback, FindingKind kind,
                   const std::string& name);

/// The finding for a name or `Record::member` that `having` have and the context's release lacks.
Finding absent_name(const Context& context, TokenRef site, const std::string& symbol, FindingKind kind,
                    const ReleaseSet& having);

/// The first declaration of the SDK's that a note points at, or null.
const SdkEntity* noted_entity(const Diagnostic& diagnostic);

/// Whether what was parsed for `symbol` only stands in for the release's own, as the target's limits then say.
bool is_guess(const UnitParse& parsed, const std::string& symbol);

/// A finding that PyTorch is to blame for, on whichever toolkit.
Finding pytorch_finding(const Context& context, TokenRef site, FindingKind kind, const std::string& symbol,
                        std::string message);

/// The finding for a name or a header that the unit's PyTorch no longer has.
std::optional<Finding> removed_from_pytorch(const UnitParse& parsed, TokenRef site, FindingKind kind,
                                            const std::string& name);

/// Whether the parse read the release's own Thrust or the like, which was fetched to go with predicted headers.
bool has_real_templates(const UnitParse& parsed);

/// Whether the finding is that a name like the SDK's is missing, of which the history knows nothing on a `release`
/// newer than its headers.
bool may_be_new(const Finding& finding, Release release, const History& history);

} // namespace gpucompat
