#pragma once

#include "commands/compdb/flags.h"
#include "gpucompat/scan.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

struct SkippedFile {
    std::filesystem::path file;
    std::string reason;
};

class HeaderIndex;
class IncludeGraph;

struct Project {
    std::filesystem::path root;
    std::vector<Unit> units;   ///< Sorted, with no two alike, and none that reaches no GPU header.
    std::vector<Unit> headers; ///< Such headers under the scanned paths, to parse alone if no unit includes them.
    std::set<std::filesystem::path> included_headers;  ///< Those of `headers` that an #include of another file names.
    std::vector<SkippedFile> skipped;                  ///< What should have been a unit and cannot be read.
    std::vector<std::filesystem::path> named_toolkits; ///< The roots that the compile commands use, most used first.
    std::vector<std::filesystem::path> generated_directories; ///< Build folders: reported, and never edited.
    Overlay filled_templates;                                 ///< config.h for each config.h.in, beside it.
    Overlay parser_text;                           ///< For clang: each file that has a `FileOutline::parser_text`.
    std::optional<std::filesystem::path> database; ///< The compile_commands.json in use.
    /// The .cu and .hip files under the scanned paths that the database neither lists nor reaches.
    std::vector<std::filesystem::path> unlisted_sources;
    std::shared_ptr<IncludeGraph> includes; ///< It has read every unit.
    std::shared_ptr<HeaderIndex> index;
    Flags given; ///< Those after `--`.
};

/// The family of the SDK header that an #include spells so, if it is one.
using HeaderFamily = std::function<std::optional<Family>(std::string_view spelled)>;

/// The git root around the first path; else the current folder if it holds that path; else the path's folder.
std::filesystem::path project_root(const std::vector<std::filesystem::path>& paths);

struct RecordedCommands;

/// Uses `paths`, `build_directory`, `flags`, `exclude`, `affected_by` and `overlay`. It runs nothing. With `recorded`
/// commands no other source is a unit, no database is read, and `overlay` has the generated files. Throws `Error`.
Project load_project(const ScanOptions& options, const HeaderFamily& family_of,
                     const RecordedCommands* recorded = nullptr);

} // namespace gpucompat
