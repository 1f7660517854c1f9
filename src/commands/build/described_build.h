#pragma once

#include "commands/compdb/build_command.h"

#include <algorithm>
#include <map>

namespace gpucompat {

/// Something that only running the build would tell.
struct BuildGap {
    Place place;
    std::string what; ///< To follow "only running the build can tell".
};

/// Where a build file refuses to go on.
struct BuildRefusal {
    Place place;
    std::string message;
    std::optional<Release> minimum; ///< The oldest release that it asks for, if it names one.
};

/// A file that the build writes, other than with a compiler.
struct GeneratedFile {
    std::string name; ///< The last part of its path.
    Place place;
    /// The text that it is made from, if that shows which macros it can define.
    std::optional<std::string> pattern;
};

/// One way to build the project on one release, as its files describe it.
struct DescribedBuild {
    std::filesystem::path file; ///< At which it starts.
    std::string switch_on;      ///< What turns its GPU code on: "GPU=1". Empty if it needs nothing.
    bool is_for_gpu = false;    ///< Whether it compiles for the platform, or uses its headers or libraries.
    std::vector<BuildCommand> commands;
    std::vector<BuildGap> gaps;           ///< Apart from those of its commands.
    std::optional<Place> unknown_sources; ///< What hides which files it compiles.
    std::optional<BuildRefusal> refusal;
    std::vector<GeneratedFile> generated;
    std::set<std::filesystem::path> files; ///< The build files that were read.
    bool depends_on_release = false;
    std::optional<Place> pytorch_extension;             ///< The first that PyTorch's builder compiles with nvcc.
    std::map<std::string, Place> pytorch_architectures; ///< What that builder is asked for: "8.6", "Hopper".

    /// Whether it writes a file of that name, in any folder.
    bool generates(const std::filesystem::path& path) const {
        return std::ranges::count(generated, path.filename().native(), &GeneratedFile::name) > 0;
    }
};

} // namespace gpucompat
