#pragma once

#include "gpucompat/release.h"

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gpucompat {

/// Takes a line of progress for the user.
using Announce = std::function<void(const std::string& line)>;

/// The address of a package. Given that, a client installs it even if the channel lacks what it depends on.
std::string conda_package_url(const std::string& spec);

enum class Dependencies { without, with };

/// micromamba, mamba or conda, if the user has one.
std::optional<std::filesystem::path> conda_client();

/// Makes `prefix` from these conda-forge packages. Throws `Error`.
void unpack_conda_packages(std::vector<std::string> specs, Dependencies dependencies,
                           const std::filesystem::path& prefix);

/// Whether apt has a mirror of Debian here, or the user names one.
bool has_debian_mirror();

/// Unpacks these Debian packages, less their libraries, into `work`/root. Each must have the version that it maps to,
/// as "6.4". It uses the user's mirror or else Debian's own, with package lists of its own, so it needs no root and
/// changes nothing on the system. The first suite is preferred. Throws `Error`.
void unpack_debian_packages(const std::map<std::string, std::string>& packages, const std::vector<std::string>& suites,
                            const std::filesystem::path& work, const Announce& announce);

} // namespace gpucompat
