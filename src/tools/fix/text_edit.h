#pragma once

#include "base/syntax/source_file.h"

#include <compare>

namespace gpucompat::fix {

/// Puts `text` in place of a file's bytes from `begin` up to `end`.
struct TextEdit {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;

    friend std::strong_ordering operator<=>(const TextEdit&, const TextEdit&) = default;
};

/// Whether both cannot be applied. An edit never clashes with its equal, nor with one that only touches it.
bool clash(const TextEdit& one, const TextEdit& other);

/// The bytes from `begin` up to `end` after `edits`, which lie between the two and do not clash.
std::string edited(std::string_view text, std::size_t begin, std::size_t end, std::vector<TextEdit> edits);

/// `lines` with the line ends that `file` has at `offset`.
std::string with_line_ends(std::string lines, const SourceFile& file, std::size_t offset);

/// `code`, which is indented by four spaces a level, as `file` indents.
std::string with_indentation(std::string_view code, const SourceFile& file);

} // namespace gpucompat::fix
