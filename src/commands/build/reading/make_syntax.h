#pragma once

#include "commands/build/reading/traced_text.h"

#include <optional>

namespace gpucompat::reading {

/// The index of the first of `wanted` outside any brackets, or the text's size.
std::size_t find_outside_brackets(TextView text, std::string_view wanted);
TextView after_blanks(TextView text);

/// Each with its continuation lines.
std::vector<Text> logical_lines(TextView text);
Text without_make_comment(TextView line);
/// The first word, and what follows it.
std::pair<std::string, TextView> first_word_of(TextView line);

/// `CFLAGS += -O2`
struct MakeAssignment {
    Text name;
    std::string operation;
    Text value;
};

std::optional<MakeAssignment> as_assignment(TextView line);

} // namespace gpucompat::reading
