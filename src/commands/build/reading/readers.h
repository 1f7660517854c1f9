#pragma once

#include "commands/build/reading/evaluation.h"

namespace gpucompat::reading {

// Each reads the build that starts at `file`, and adds its commands. They throw `Error` at a limit.

using Settings = std::map<std::string, Text>;

/// What a run of make is given.
struct MakeArguments {
    Settings environment;
    Settings overrides;
    std::vector<Text> goals;
};

void read_makefile(Evaluation& evaluation, const std::filesystem::path& file, const MakeArguments& arguments);

/// `cache` is what -D gives.
void read_cmake(Evaluation& evaluation, const std::filesystem::path& file, const Settings& cache);

void read_setup_py(Evaluation& evaluation, const std::filesystem::path& file, const Settings& environment);

} // namespace gpucompat::reading
