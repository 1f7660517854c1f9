#pragma once

#include "build/reading/evaluation.h"

namespace gpucompat::reading {

// Each reads the build that starts at `file`, and adds its commands to the outcome. They throw `Error` at a limit.

using Settings = std::map<std::string, Text>;

/// What a run of make is given.
struct MakeArguments {
    Settings environment;
    Settings overrides;
    std::vector<Text> goals;
    /// For a Makefile.in or Makefile.am: what configure puts for @NAME@.
    std::optional<Settings> substitutions;
};

/// By the name of the file.
void read_build(Evaluation& evaluation, const std::filesystem::path& file);

void read_makefile(Evaluation& evaluation, const std::filesystem::path& file, const MakeArguments& arguments = {});

/// `cache` is what -D gives.
void read_cmake(Evaluation& evaluation, const std::filesystem::path& file, const Settings& cache = {});

void read_setup_py(Evaluation& evaluation, const std::filesystem::path& file);

void read_meson(Evaluation& evaluation, const std::filesystem::path& file);

/// It leads on to the CMakeLists.txt beside it, if scikit-build is what builds the package.
void read_pyproject(Evaluation& evaluation, const std::filesystem::path& file);

/// configure.ac, and the Makefile.am or Makefile.in files that it names.
void read_autoconf(Evaluation& evaluation, const std::filesystem::path& file);

} // namespace gpucompat::reading
