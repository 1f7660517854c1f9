#pragma once

#include "gpucompat/release.h"

namespace gpucompat {

/// The members of `among`, all of one family, that `ranges` names. It is a list, separated by commas, of "12.4", "12",
/// "11.8..13", "12.." and "..12.9". Nothing if it is not in that form.
std::optional<ReleaseSet> select_releases(std::string_view ranges, const ReleaseSet& among);

/// The shortest such list for `releases`. A range that reaches the last of `among` is left open, so that adding a
/// release changes only what differs in it.
std::string format_releases(const ReleaseSet& releases, const ReleaseSet& among);

} // namespace gpucompat
