#pragma once

#include "judge/guards/version_test.h"

namespace gpucompat {

/// How much it takes to call a test faulty.
enum class Suspicion {
    evident,       ///< Its own text is enough.
    needs_failure, ///< It may be meant, unless an error goes away when it is rewritten.
};

enum class Intent { plain, unclear };

/// A version test that may be wrong, with what was probably meant.
struct Suspect {
    GuardFaultKind kind = GuardFaultKind::threshold;
    Suspicion suspicion = Suspicion::evident;
    Intent intent = Intent::plain; ///< Only a plain one is offered as a correction.
    std::string macro;
    MacroRewrite rewrite;
    std::string reason; ///< What is wrong, as a clause that names no particular release as the present one.
};

/// The tests reached by the parse that have a number in the wrong encoding, test major and minor apart, or ask for
/// one release alone. Those with the surest evidence come first.
std::vector<Suspect> suspect_tests(Scenarios& scenarios);

GuardFault fault_of(const Suspect& suspect, const UnitText& text);

/// "write `12000` for `1200`", or nothing if the intent is unclear.
std::vector<std::string> advice_for(const Suspect& suspect);

/// The known releases on which the rewrite changes a branch.
ReleaseSet releases_changed_by(const MacroRewrite& rewrite, Scenarios& scenarios);

/// The rewrite that makes the test's constant `number`, if there is a place for one.
std::optional<MacroRewrite> with_number(const VersionTest& test, long long number, UnitText& text);

enum class Activity { skipped, compiled };

/// Looks among `tests` for one whose number, or direction, keeps `site` from being as `wanted` on the `bad` releases
/// next to `release`. Its rewrite mends those and, unless it turns the test round, changes nothing on others. The
/// reason is left empty.
std::optional<Suspect> misplaced_threshold(Scenarios& scenarios, const std::vector<VersionTest>& tests, TokenRef site,
                                           Activity wanted, const ReleaseSet& bad, Release release);

} // namespace gpucompat
