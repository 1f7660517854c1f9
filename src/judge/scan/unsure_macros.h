#pragma once

#include "commands/build/described_builds.h"
#include "commands/project/include_graph.h"

namespace gpucompat {

/// What a command that was read leaves open about the branches of its source.
struct UnsureMacros {
    std::set<std::string> names;  ///< Those that the code tests, and that the build may define.
    std::optional<Place> place;   ///< What may define them.
    bool has_other_flags = false; ///< The command may have an option or a value that changes the parse.
    /// Set if trying each of `names` on and off does not cover all that the build may do.
    std::optional<BuildGap> gap;
};

/// `possible` is the unit with the flags that the command only perhaps has.
UnsureMacros unsure_macros_of(const Unit& unit, const Unit& possible, const Reach& reach, const BuildCommand& command,
                              const std::vector<GeneratedFile>& generated, const Project& project, Family platform);

/// The macros that the code tests and a build might define, which neither it nor the unit's flags do.
std::set<std::string> undefined_macros_of(const Unit& unit, const Reach& reach, Family platform);

/// Whether the line lies in a branch that a test of one of the macros chooses.
bool is_under_test_of(const SourceFile& file, unsigned line, const std::set<std::string>& macros);

} // namespace gpucompat
