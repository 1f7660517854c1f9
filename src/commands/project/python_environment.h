#pragma once

#include "commands/project/include_graph.h"
#include "knowledge/rules/conventions.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gpucompat {

/// The active virtual or conda environment, read without running Python.
class PythonEnvironment {
public:
    /// If the unit includes headers of a package that is installed there, adds the folders and the flags that its
    /// build would get.
    void add_flags(Unit& unit, const Reach& reach);

private:
    struct Installation {
        std::filesystem::path folder; ///< Empty if the package is not installed.
        std::vector<std::string> search_flags;
    };

    const Installation& find(const PythonPackage& package);

    std::map<const PythonPackage*, Installation> installations_;
};

} // namespace gpucompat
