#pragma once

#include "commands/compdb/build_command.h"
#include "commands/compdb/refusals.h"

namespace gpucompat {

/// The error for a value that the release refuses. It has no place yet.
Finding refusal_finding(const Refusal& refusal, Release release, const Catalog& catalog);

/// The number of the C++ standard that a header's refusal asks for: "17". Empty for any other finding.
std::string needed_standard(const Finding& finding);

/// Whether `standard`, such as "gnu++14", is one of C++ and older than what `needed_standard` gave.
bool is_older_standard(const std::string& standard, const std::string& needed);

struct RefusedBuildValue {
    const BuildValue* value = nullptr;
    Finding finding; ///< It lacks its source line.
};

/// An error for each value that the release refuses, where it is written. Those under a condition are warnings, one for
/// each condition.
std::vector<RefusedBuildValue> judge_build_values(const std::vector<BuildValue>& values, Release release,
                                                  const Catalog& catalog);

/// Turns an error into a warning that says what it depends on.
void make_conditional(Finding& finding, const Place& condition);

} // namespace gpucompat
