#pragma once

#include "tools/advise/situation.h"

namespace gpucompat::advise {

/// Whether commands are known that install the release without root.
bool has_recipe(Release release);

/// The vendor's image with that release's compiler.
std::optional<std::string> container_of(Release release);

/// What installs a PyTorch that builds extensions with the release, and runs on the GPU.
std::optional<std::string> torch_command(Release release, const Situation& situation);

struct Recipe {
    std::string host_line; ///< What the host's compiler and C library mean for the release.
    std::vector<std::string> commands;
};

/// The shell lines after which the project builds with that release. `installed` is a copy that is there already.
Recipe recipe_for(Release release, const std::optional<Toolkit>& installed, const Situation& situation);

} // namespace gpucompat::advise
