#pragma once

#include "gpucompat/release.h"

#include <vector>

namespace gpucompat {

/// The numbers of "550.54.14". Empty if unknown.
using Version = std::vector<int>;

/// The dotted numbers that `text` starts with.
Version leading_version(std::string_view text);

/// Those that follow `label` in `text`.
Version version_after(std::string_view text, std::string_view label);

std::string dotted(const Version& version);

/// Whether `version` lies in "11.2..11", "2.41..", "..5" or "12.4". A bound stands for all that start with it.
bool in_range(const Version& version, std::string_view range);

Version numbers_of(Release release);

/// Whether `version` starts with the release's two numbers.
bool is_of(const Version& version, Release release);

} // namespace gpucompat
