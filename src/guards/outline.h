#pragma once

#include "syntax/source_file.h"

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

/// How a file's conditional directives nest. A branch is known by the #if, #elif or #else that opens it.
class Outline {
public:
    explicit Outline(const SourceFile& file);

    bool opens_branch(std::size_t directive) const { return entries_[directive].group != no_index; }
    /// The #if that starts the branch's group.
    std::size_t group_of(std::size_t branch) const { return entries_[branch].group; }
    /// The directive that ends the branch, or the number of directives if none does.
    std::size_t end_of(std::size_t branch) const { return entries_[branch].end; }
    /// The innermost branch around a directive, or `no_index`.
    std::size_t around(std::size_t directive) const { return entries_[directive].around; }
    /// The innermost branch around a token, or `no_index`.
    std::size_t around_token(std::size_t token) const;
    /// The last directive that ends before a token, or `no_index`.
    std::size_t before_token(std::size_t token) const;

    /// Whether the branch is `#ifndef X` or the like, and begins with `#define X`.
    bool defines_own_macro(std::size_t branch) const;

private:
    struct Entry {
        std::size_t group = no_index;
        std::size_t end = no_index;
        std::size_t around = no_index;
    };

    const SourceFile& file_;
    std::vector<Entry> entries_;
};

} // namespace gpucompat
