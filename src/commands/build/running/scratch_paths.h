#pragma once

#include "gpucompat/release.h"

#include <filesystem>
#include <string>
#include <vector>

namespace gpucompat {

/// Where things are in the private folder in which builds run, and how paths in the user's world map to it.
class ScratchPaths {
public:
    /// Both are canonical.
    ScratchPaths(std::filesystem::path scratch_folder, std::filesystem::path project_root);

    const std::filesystem::path scratch;
    const std::filesystem::path root;
    const std::filesystem::path writable;  ///< Holds the next three, and so all that a build leaves behind.
    const std::filesystem::path copy;      ///< Of the root, under the same name.
    const std::filesystem::path temporary; ///< The build's TMPDIR.
    const std::filesystem::path outside;   ///< Copies of what the project's links lead to, under their whole paths.
    const std::filesystem::path channel;   ///< Where the build's compilers call for an answer.
    const std::filesystem::path real;      ///< What was really built in place of a placeholder.

    /// The stand-in toolkit. Its path is the same for every release.
    std::filesystem::path toolkit(Family platform) const { return scratch / id_of(platform); }

    /// From now on `inward` turns `from`, and `from` with a version after it, into `to`.
    void redirect(const std::filesystem::path& from, const std::filesystem::path& to);

    /// A build file or a command, with each absolute path of the root, a toolkit, a compiler or a new file in /tmp led
    /// into the scratch folder.
    std::string inward(std::string text) const;

    /// With the stand-in's path replaced by one that does not exist, and that is named like a toolkit's.
    std::string without_stand_in(std::string text) const;

    /// What a build wrote, as if it had run in the root. No trace of the scratch folder is left.
    std::string outward(std::string text) const;

private:
    std::vector<std::pair<std::string, std::string>> redirections_;
};

} // namespace gpucompat
