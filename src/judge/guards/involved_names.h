#pragma once

#include "judge/guards/scenarios.h"

namespace gpucompat {

/// The project's own names that an error at `site` may turn on: the macro that stands there, the names that
/// `message` quotes, and the aliases of those.
std::set<std::string_view> involved_names(Scenarios& scenarios, TokenRef site, std::string_view message);

} // namespace gpucompat
