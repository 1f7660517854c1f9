#pragma once

#include "project/include_graph.h"
#include "rules/conventions.h"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

/// The active virtual or conda environment, read without running Python.
class PythonEnvironment {
public:
    explicit PythonEnvironment(std::filesystem::path project_root) : root_(std::move(project_root)) {}

    /// If the unit includes headers of a package that is installed there, adds the folders and the flags that its
    /// build would get.
    void add_flags(Unit& unit, const Reach& reach);

private:
    struct Installation {
        std::filesystem::path folder; ///< Empty if the package is not installed.
        std::vector<std::string> search_flags;
        std::set<std::string> undefined; ///< The macros that the project's setup.py takes back with -U.
    };

    const Installation& find(const PythonPackage& package);

    std::filesystem::path root_;
    std::map<const PythonPackage*, Installation> installations_;
};

} // namespace gpucompat
