#pragma once

#include "judge/guards/version_test.h"

namespace gpucompat {

/// The steps from a piece of code to the version test that decides whether it is compiled.
struct Chain {
    std::vector<Note> notes; ///< The last names the version macro, at the line that tests it.
    DirectiveRef guard;      ///< The branch nearest to the code that the test decides.
    std::string macro;
    TokenRef macro_site;            ///< Where the project spells the macro, or else the last condition.
    DirectiveRef test_line;         ///< The last condition.
    std::vector<VersionTest> tests; ///< Those of every condition on the way, the last condition's first.
};

/// Why `site` is active in only one of `here` and `there`. The notes tell it as it is `here`. Nothing if the
/// difference does not come from a macro that follows the release.
std::optional<Chain> trace_chain(Scenarios& scenarios, TokenRef site, const Replay& here, const Replay& there);

void append_notes(Finding& finding, const Chain& chain);

} // namespace gpucompat
