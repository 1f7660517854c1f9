#pragma once

#include "build/reading/traced_text.h"

#include <optional>

namespace gpucompat::reading {

std::vector<Text> make_words(TextView text);

/// What `%` stands for, if the word matches the pattern.
std::optional<Text> stem_of(TextView word, std::string_view pattern);
Text with_stem(TextView pattern, TextView stem);

/// How many arguments a function of GNU make takes at most. Further commas are part of the last.
std::size_t argument_count(std::string_view function);

/// The result of a function that only transforms its arguments. Unknown for one that is not modelled.
Text text_function(std::string_view name, const std::vector<Text>& arguments, Origin at);

} // namespace gpucompat::reading
