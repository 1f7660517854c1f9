#pragma once

#include "gpucompat/report.h"
#include "knowledge/rules/differences.h"
#include "knowledge/rules/rules.h"

namespace gpucompat {

/// "needs CUDA 12.8 or later" or "was removed in CUDA 13.0", for something that `release` lacks and `having` have.
std::string availability(const ReleaseSet& having, Release release, const Catalog& catalog);

/// The releases on which `name` has the declarations that it has on `release`, and on which it has others.
struct Era {
    ReleaseSet alike;
    ReleaseSet different;
};

/// For a release beyond the history, the newest one stands in. Deprecation and a parameter's name are no difference.
Era era_of(const std::string& name, Release release, const Rules& rules);

/// Sets the message and details of a finding on a call that does not fit. `complaint` is clang's.
void describe_signature(Finding& finding, Release release, const Rules& rules, std::optional<std::size_t> arguments,
                        const std::string& complaint);

/// One line for each form that `name` has had, with its releases. Nothing if there is only one.
std::vector<std::string> timeline(const std::string& name, Family family, const Rules& rules);

} // namespace gpucompat
