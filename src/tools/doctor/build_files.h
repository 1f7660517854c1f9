#pragma once

#include "commands/compdb/database.h"
#include "machine/sdk/toolkit.h"
#include "tools/doctor/doctor.h"

namespace gpucompat {

struct DeclaredMinimum {
    Release release;
    Place place;
};

struct BuildFileChecks {
    std::vector<Check> checks;
    std::optional<DeclaredMinimum> minimum; ///< The highest that is declared for the toolkit's family.
};

/// Holds the architectures, language standards, libraries and minimum release in the build files of
/// `paths`, and in `commands`, against the toolkit.
BuildFileChecks check_build_files(const std::filesystem::path& root, const std::vector<std::filesystem::path>& paths,
                                  const std::vector<CompileCommand>& commands, const Toolkit& toolkit);

/// Scans the project for the oldest release that it says it builds with, and for the toolkit's. What breaks only on the
/// former exceeds the declaration.
Check check_declared_minimum(const DeclaredMinimum& declared, const Toolkit& toolkit, ScanOptions options);

} // namespace gpucompat
