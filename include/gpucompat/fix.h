#pragma once

#include "gpucompat/scan.h"

namespace gpucompat {

/// Puts `text` in place of the bytes from `begin` up to `end`, which are in one file and may be the same place.
struct Edit {
    Place begin;
    Place end;
    std::size_t offset = 0; ///< The same bytes, from the start of the file.
    std::size_t length = 0;
    std::string text;
};

struct Fix {
    std::size_t finding = 0; ///< Its index in the report's findings.
    Safety safety = Safety::safe;
    std::string caveat; ///< What may differ, if it is unsafe.
    /// What this fix needs if it is applied alone, sorted and without overlaps. They may lie in another file than the
    /// finding. Fixes may share a wrapper, so apply several through `FixPlan::files`.
    std::vector<Edit> edits;
};

/// An error that the patch leaves.
struct Withheld {
    Finding finding;
    std::string reason;
};

/// An error that another hid from the report, and that the patch fixes too. Its place is in the partly fixed text.
struct Unmasked {
    Finding finding;
    std::string caveat; ///< What may differ, if its fix is unsafe.
};

struct ChangedFile {
    std::string file; ///< Relative to the root.
    std::string before;
    std::string after;
    bool is_new = false; ///< The patch creates it.
};

struct FixPlan {
    std::filesystem::path root;
    std::vector<Fix> fixes;
    std::vector<Unmasked> unmasked;
    std::vector<Withheld> withheld;
    std::vector<ChangedFile> files;
    std::string patch;    ///< A unified diff of `files`, for `git apply` or `patch -p1` in the root.
    ReleaseSet parsed;    ///< Where the patch was checked against real headers.
    ReleaseSet predicted; ///< Where it was checked against the history.
    std::size_t files_with_equal_wrappers = 0; ///< `FixOptions::header` would spare them a copy each.
};

enum class Portability {
    keep_releases, ///< The result also builds wherever the code built before.
    targets_only,  ///< One spelling that serves the targets, with no version test.
};

struct FixOptions {
    Safety allowed = Safety::safe; ///< `unsafe` allows both kinds.
    Portability portability = Portability::keep_releases;
    std::filesystem::path header = {}; ///< If set, the one header in the project that takes the wrappers.
    bool deprecated = false;           ///< Whether deprecated uses that have a successor are rewritten too.
};

/// Sets `Finding::fix` on each error that has a rewrite. It reads the files and parses nothing, so `plan_fixes` may
/// still withhold the rewrite.
void mark_fixes(Report& report, const ScanOptions& options);

/// Rewrites the errors of `report`, which `scan(options)` gave, and scans the result in memory. A rewrite that leaves
/// its error or adds one is withheld. It writes nothing. Throws `Error`.
FixPlan plan_fixes(const Report& report, const ScanOptions& options, const FixOptions& fix_options = {});

/// Replaces all the files or none, and keeps their modes, owners and extended attributes. Throws `Error` if one is
/// read-only, lies outside the root, has changed since it was read or cannot be written.
void write_fixes(const FixPlan& plan);

/// What was fixed, what may differ, where it was checked and what is left, for people.
std::string summarise(const FixPlan& plan, const Report& report);

} // namespace gpucompat
