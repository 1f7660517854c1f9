#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// The project's own names that an error at `site` may turn on: the macro that stands there, those that are
/// `involved` in it, and the aliases of those.
std::set<std::string_view> involved_names(Scenarios& scenarios, TokenRef site,
                                          const std::vector<std::string>& involved);

} // namespace gpucompat
