#pragma once

#include "base/syntax/if_tree.h"
#include "base/syntax/statement.h"
#include <compare>

namespace gpucompat {

/// A directive, by its index in its file.
struct DirectiveRef {
    const SourceFile* file = nullptr;
    std::size_t index = no_index;

    explicit operator bool() const { return index != no_index; }
    const Directive& directive() const { return file->directives()[index]; }
    /// The token after its name: the macro of a #define or #ifdef, or the header of an #include. May be empty.
    std::string_view subject() const { return subject_of(*file, directive()); }
    std::string_view header() const { return header_named_by(*file, directive()); }
    /// "#if CUDA_VERSION >= 12000"
    std::string text() const {
        const std::string rest = file->joined(directive().first_token, directive().end_token);
        return std::string("#").append(directive().name).append(rest.empty() ? "" : " ").append(rest);
    }

    friend std::strong_ordering operator<=>(const DirectiveRef&, const DirectiveRef&) = default;
};

/// A token, by its index in its file.
struct TokenRef {
    const SourceFile* file = nullptr;
    std::size_t token = 0;

    std::string_view spelling() const { return file->spelling(token); }
    std::size_t offset() const {
        return token < file->tokens().size() ? file->tokens()[token].offset : file->text().size();
    }
    TokenRange statement() const { return statement_around(*file, token); }
    /// The directive that it is part of, if any.
    DirectiveRef directive_ref() const { return {file, file->tokens()[token].directive}; }
    /// Whether that is a directive of this name.
    bool is_in(std::string_view name) const { return directive_ref() && directive_ref().directive().name == name; }

    friend std::strong_ordering operator<=>(const TokenRef&, const TokenRef&) = default;
};

/// The tokens of a file from `first` up to `end`.
struct CodeRange {
    const SourceFile* file = nullptr;
    std::size_t first = 0;
    std::size_t end = 0;

    TokenRef start() const { return {file, first}; }
    std::string text() const { return file->joined(first, end); }

    friend std::strong_ordering operator<=>(const CodeRange&, const CodeRange&) = default;
};

/// Every directive of these files, in order.
inline std::vector<DirectiveRef> directives_of(const std::vector<const SourceFile*>& files) {
    std::vector<DirectiveRef> lines;
    for (const SourceFile* const file : files) {
        for (std::size_t i = 0; i < file->directives().size(); ++i) {
            lines.push_back({file, i});
        }
    }
    return lines;
}

/// The `#` of a directive.
inline TokenRef first_token_of(DirectiveRef line) {
    return {line.file, line.file->token_at(line.directive().begin)};
}

} // namespace gpucompat
