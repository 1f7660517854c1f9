#pragma once

#include "tools/advise/situation.h"

namespace gpucompat::advise {

enum class Limiter { project, gpu, driver, torch, supply };

/// One thing that narrows the choice.
struct Constraint {
    Limiter limiter = Limiter::project;
    std::string subject; ///< "the GPU"
    std::string line;    ///< What it allows, and why.
    ReleaseSet allowed;
    ReleaseSet preferred; ///< The best of those.
};

struct Choice {
    std::vector<Constraint> constraints;
    std::optional<Release> release;
    std::optional<Toolkit> installed; ///< If that release is there already.
    std::string conflict;             ///< Without a release: which constraints leave none.
    std::vector<std::string> ways_out;
};

/// The installed release if it fits, and else the newest that each constraint prefers, in their order.
Choice choose(const Situation& situation, const Catalog& catalog);

} // namespace gpucompat::advise
