#pragma once

#include "commands/compdb/unit.h"

namespace gpucompat {

/// Fills a CMake, Meson or autoconf template, line for line. An option is on if it is among `definitions`, and any
/// other variable gets a stand-in that parses.
std::string fill_template(std::string_view text, const Definitions& definitions);

} // namespace gpucompat
