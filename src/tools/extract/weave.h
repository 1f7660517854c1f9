#pragma once

#include "knowledge/rules/entry.h"

#include <vector>

namespace gpucompat {

struct WovenEntry {
    Entry entry;
    ReleaseSet releases;
};

/// Merges one release's entries into those of the earlier ones, so that an entry which several share stands once,
/// and the entries of any one release are still in their own order.
void weave_in(std::vector<WovenEntry>& weave, const std::vector<Entry>& entries, Release release);

} // namespace gpucompat
