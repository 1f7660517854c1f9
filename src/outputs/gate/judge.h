#pragma once

#include "outputs/gate/baseline.h"
#include "outputs/gate/silence.h"
#include "outputs/report/outcome.h"

namespace gpucompat {

/// A scan's own report with all that it takes to judge it, so that shards can be judged together without the sources.
struct Case {
    Report report;
    std::set<Ignore> ignores;
    Policy policy;
    Baseline baseline;
    Coverage coverage = Coverage::whole;
    Shard shard;
};

/// Applies the ignore comments, the severities and the baseline.
Outcome judge(const Case& scanned);

/// The baseline that accepts what `judge` would report without one.
Baseline updated_baseline(const Case& scanned);

} // namespace gpucompat
