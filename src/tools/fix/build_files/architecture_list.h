#pragma once

#include "tools/fix/text_edit.h"

namespace gpucompat::fix {

/// Puts another number in place of an architecture's.
struct ArchitectureSwap {
    TextEdit edit;
    bool is_optional = false; ///< The list is as good without it, so long as another entry remains.
};

/// The variable to which a line of a Makefile appends one -gencode option and nothing else. Empty for any other line.
std::string_view variable_given_architecture(std::string_view line);

/// The edits that make `swaps` in `text`, but remove each entry of a list, from `begin` on, that would add nothing to
/// it. An entry is a -gencode option or a number, as in `61-real` and `6.1+PTX`.
std::vector<TextEdit> without_needless_architectures(std::string_view text, std::size_t begin,
                                                     const std::vector<ArchitectureSwap>& swaps);

} // namespace gpucompat::fix
