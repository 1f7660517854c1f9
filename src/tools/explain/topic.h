#pragma once

#include "tools/explain/knowledge.h"

namespace gpucompat {

/// What is known of a symbol, a header, a GPU architecture or a rule, for people.
/// Throws an `Error` that suggests near names if `topic` is none of these.
std::string explain_topic(const Knowledge& knowledge, std::string_view topic);

} // namespace gpucompat
