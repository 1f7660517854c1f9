#pragma once

#include "commands/build/reading/traced_text.h"
#include "tools/fix/proposal.h"

#include <algorithm>
#include <memory>

namespace gpucompat::fix {

/// A piece of a build file as it should read from one release on.
struct Variant {
    Release since; ///< Unused in the oldest.
    std::string text;
    std::string reason = {}; ///< What changed with that release, for a comment.
};

using Variants = std::vector<Variant>; ///< The newest first.

/// Lines that follow one another, and that the same releases have. An end is left out if it is open.
struct LineGroup {
    std::optional<Release> since;
    std::optional<Release> until; ///< The first release without them.
    std::string text;
};

/// The lines of all the variants, in order. A line that neighbouring variants share stands once.
std::vector<LineGroup> group_lines(const Variants& variants);

/// How one kind of build file is laid out, and how it chooses by the toolkit's release.
class Dialect {
public:
    virtual ~Dialect() = default;

    /// The smallest piece around `offset` that can have variants: a statement, or a string.
    virtual std::optional<Lines> piece_at(std::size_t offset) const = 0;

    /// What makes `piece` choose among two or more variants. Nothing if that cannot be written there.
    virtual std::optional<std::string> choice(Lines piece, const Variants& variants) const = 0;

    /// The lines that learn the release for a choice at `offset` or later. Nothing if the file needs none.
    virtual std::optional<TextEdit> release_query(std::size_t offset) const = 0;

    /// What gives nvcc `option` from a release on, in all that the file builds. Empty if it does not run nvcc.
    virtual std::vector<TextEdit> added_option(const std::string& option, Release since) const = 0;
};

/// How a build file learns a platform's release. A cautious one asks for it, even where a variable may hold it.
struct ReleaseQuery {
    Family platform = Family::cuda;
    Manner manner = Manner::natural;

    std::string variable() const { return platform == Family::cuda ? "NVCC_RELEASE" : "HIP_RELEASE"; }
    /// The lines that set the variable, in the files that have `extension`.
    std::string lines(std::string_view extension) const;
};

std::unique_ptr<Dialect> make_dialect(const SourceFile& file, ProjectCode& code, ReleaseQuery query);
std::unique_ptr<Dialect> cmake_dialect(const SourceFile& file, ProjectCode& code, ReleaseQuery query);
std::unique_ptr<Dialect> python_dialect(const SourceFile& file);

/// By the file's name. Null for a kind that is not edited.
std::unique_ptr<Dialect> dialect_of(const SourceFile& file, ProjectCode& code, ReleaseQuery query);

/// The one of `parts`, which are in order, whose `bytes` hold `offset`. Null if there is none.
template <typename Part>
const Part* part_at(const std::vector<Part>& parts, std::size_t offset) {
    const auto part = std::ranges::upper_bound(parts, offset, {}, [](const Part& each) { return each.bytes.end; });
    return part == parts.end() || part->bytes.begin > offset ? nullptr : &*part;
}

/// The file as the readers take it. A letter's origin is its offset.
reading::Text traced(const SourceFile& file);

/// A `#` comment with the reasons of the variants, the oldest first. Empty if they have none.
std::string reasons_comment(const Variants& variants, std::string_view indent);

/// `offset`, or the start of the comment lines that lie just above the line that starts there.
std::size_t above_comments(const SourceFile& file, std::size_t offset);

} // namespace gpucompat::fix
