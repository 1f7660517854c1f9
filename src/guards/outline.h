#pragma once

#include "syntax/if_tree.h"

#include <compare>

namespace gpucompat {

/// A directive, by its index in its file.
struct Line {
    const SourceFile* file = nullptr;
    std::size_t index = no_index;

    explicit operator bool() const { return index != no_index; }
    const Directive& directive() const { return file->directives()[index]; }
    /// The token after its name: the macro of a #define or #ifdef, or the header of an #include. May be empty.
    std::string_view subject() const;
    /// "#if CUDA_VERSION >= 12000"
    std::string text() const;

    friend std::strong_ordering operator<=>(const Line&, const Line&) = default;
};

/// A token, by its index in its file.
struct Site {
    const SourceFile* file = nullptr;
    std::size_t token = no_index;

    std::size_t offset() const { return file->tokens()[token].offset; }
    /// The directive that it is part of, if any.
    Line line() const { return {file, file->tokens()[token].directive}; }

    friend std::strong_ordering operator<=>(const Site&, const Site&) = default;
};

/// The tokens of a file from `first` up to `end`.
struct Stretch {
    const SourceFile* file = nullptr;
    std::size_t first = 0;
    std::size_t end = 0;

    Site start() const { return {file, first}; }
    std::string text() const { return file->joined(first, end); }

    friend std::strong_ordering operator<=>(const Stretch&, const Stretch&) = default;
};

/// The `#` of a directive.
Site site_of(Line line);

} // namespace gpucompat
