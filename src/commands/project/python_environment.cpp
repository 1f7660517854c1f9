#include "commands/project/python_environment.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "machine/sdk/folders.h"

#include <algorithm>

namespace gpucompat {

namespace fs = std::filesystem;

namespace {

/// A virtual environment has no headers of Python's. Its pyvenv.cfg names the folder of the real program.
fs::path base_of_environment(const fs::path& prefix) {
    const std::string settings = is_present(prefix / "pyvenv.cfg") ? read_file(prefix / "pyvenv.cfg") : "";
    for (const std::string_view line : split(settings, '\n')) {
        if (const std::size_t equals = line.find('=');
            equals != std::string_view::npos && trimmed(line.substr(0, equals)) == "home") {
            return resolved(trimmed(line.substr(equals + 1))).parent_path();
        }
    }
    return prefix;
}

} // namespace

const PythonEnvironment::Installation& PythonEnvironment::find(const PythonPackage& package) {
    const auto [slot, is_new] = installations_.try_emplace(&package);
    Installation& found = slot->second;
    for (const char* const variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        for (const fs::path& prefix : is_new ? folders_in(variable) : std::vector<fs::path>()) {
            for (const fs::path& folder : matches_under(prefix, "lib/python3*/site-packages/" + package.package)) {
                if (!found.folder.empty() || !is_present(folder / package.include_folders.front())) {
                    continue;
                }
                found.folder = resolved(folder);
                for (const std::string& below : package.include_folders) {
                    found.search_flags.push_back("-isystem" + (found.folder / below).string());
                }
                const fs::path python = found.folder.parent_path().parent_path().filename();
                found.search_flags.push_back("-isystem" +
                                             resolved(base_of_environment(prefix) / "include" / python).string());
                // conda keeps the headers themselves here, perhaps beside a toolkit's, so it is searched last.
                found.search_flags.push_back("-idirafter" + resolved(prefix / "include").string());
            }
        }
    }
    return found;
}

void PythonEnvironment::add_flags(Unit& unit, const Reach& reach) {
    const PythonPackage* package = nullptr;
    for (const ReachedFile& file : reach.files) {
        for (const ResolvedInclude& include : file.includes) {
            package = package == nullptr && include.is_missing ? python_package_of(include.line->spelled) : package;
        }
    }
    if (package == nullptr || find(*package).folder.empty()) {
        return;
    }
    const Installation& installation = find(*package);
    std::vector<std::string> flags = package->flags;
    if (unit.language == Language::cuda || unit.language == Language::hip) {
        std::ranges::copy(unit.language == Language::cuda ? package->cuda_flags : package->hip_flags,
                          std::back_inserter(flags));
        unit.sdk_includes.insert(package->sdk_headers.begin(), package->sdk_headers.end());
    }
    for (const std::string& flag : flags) {
        const std::string name = flag.substr(2, flag.find('=') - 2);
        if (!sets_macro(unit, name)) {
            unit.arguments.push_back(flag);
        }
    }
    for (const std::string& flag : installation.search_flags) {
        unit.arguments.push_back(flag);
        unit.library_directories.emplace_back(flag.substr(flag.find('/')));
    }
    unit.assumptions.push_back({AssumptionKind::library, package->name, installation.folder.string()});
}

} // namespace gpucompat
