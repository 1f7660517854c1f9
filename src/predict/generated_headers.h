#pragma once

#include "io/drafts.h"
#include "parse/invocation.h"
#include "rules/rules.h"
#include "sdk/toolkit.h"

namespace gpucompat {

/// Whether the history reaches up to `release`.
bool can_predict(const History& history, Release release);

/// An include folder for `release`, under `parent`: the headers that the history can write, and links to `base`'s for
/// the rest. One that is there already is used again. `base` is null for a library that needs none.
std::filesystem::path generated_include_directory(const Rules& rules, Release release, const Toolkit* base,
                                                  const std::filesystem::path& parent, const Drafts& drafts);

} // namespace gpucompat
