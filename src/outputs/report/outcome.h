#pragma once

#include "gpucompat/report.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <tuple>
#include <vector>

namespace gpucompat {

enum class Incomplete { fails, allowed };

/// `selection` is a shard, or what a change affects. It cannot show that the project builds.
enum class Extent { all_asked, selection };

/// One edit of a patch. Its columns count code points.
struct Replacement {
    Place begin;
    Place end;
    std::string text;
};

/// Whole lines of a file, before and after the edits that touch them.
struct Hunk {
    std::string file;
    unsigned line = 1;
    std::string before;
    std::string after;
};

/// The verified rewrite of one finding.
struct Patch {
    Safety safety = Safety::safe;
    std::string caveat;
    std::vector<Replacement> replacements;
    std::vector<Hunk> hunks;
};

/// By the finding's place, rule and symbol.
using Patches = std::map<std::tuple<Place, std::string, std::string>, Patch>;

/// What the formats show: a settled report, and what the project's policy made of it.
struct Outcome {
    Report report;
    std::vector<Finding> baselined;     ///< Accepted by the baseline. They do not fail the scan, and still break.
    std::size_t silenced = 0;           ///< How many findings ignore comments and settings took out.
    Severity fail_on = Severity::error; ///< The mildest finding that fails the scan.
    Incomplete incomplete = Incomplete::fails;
    Extent extent = Extent::all_asked;
    Patches patches;
    std::string whole_patch; ///< A unified diff of them all.

    const Patch* patch_for(const Finding& finding) const {
        const auto found = patches.find({finding.place, finding.rule, finding.symbol});
        // A warning on other targets may share the key with the error that the patch mends.
        return found == patches.end() || !finding.fix ? nullptr : &found->second;
    }
};

enum class Verdict { passed, failed, incomplete };

inline Verdict verdict_on(const Outcome& outcome) {
    const Report& report = outcome.report;
    if (std::ranges::any_of(report.findings, [&](const Finding& each) { return each.severity <= outcome.fail_on; })) {
        return Verdict::failed;
    }
    return report.unchecked.empty() || outcome.incomplete == Incomplete::allowed ? Verdict::passed
                                                                                 : Verdict::incomplete;
}

} // namespace gpucompat
