#pragma once

#include "commands/compdb/compiler_call.h"
#include "commands/compdb/flags.h"
#include "commands/compdb/refusals.h"

#include <functional>
#include <map>

namespace gpucompat {

/// The functions that these headers of a family declare. The headers are given as patterns.
using DeclaredFunctions = std::function<std::set<std::string>(Family, const std::vector<std::string>& headers)>;

struct StandInOrder {
    Release release;                            ///< Of CUDA or ROCm.
    std::set<Family> libraries;                 ///< cuDNN and NCCL, if it is to have them.
    std::vector<std::filesystem::path> headers; ///< What to link into its include folder. The first of a name wins.
    DeclaredFunctions functions;
    std::set<Refusal> tolerated; ///< What it takes though the release does not.
    bool is_strict = false;      ///< A step fails at a value that the release refuses, and is not just recorded.
};

/// A folder that build systems take for an installed release: its headers, version files, CMake packages, and libraries
/// that are empty until they are needed. It is gone with this object. rules/stand-in/ says what it holds.
class StandIn {
public:
    /// Gives the script for a compiler.
    using ScriptFor = std::function<std::string(const CompilerTool&)>;

    /// Throws `Error`.
    StandIn(std::filesystem::path folder, StandInOrder wanted, const Catalog& known, const ScriptFor& script_for);
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;
    ~StandIn();

    const std::filesystem::path root;
    const StandInOrder order;
    const Catalog& catalog;

    std::set<std::filesystem::path> compilers() const;
    std::vector<std::filesystem::path> library_folders() const;
    /// What its compilers link unasked.
    std::vector<std::string> implicit_libraries() const;
    /// The major version of the clang that ROCm's compilers are.
    int clang_version() const;

    /// rules/stand-in/`name`, filled in for this release.
    std::string text(std::string_view name) const;

    /// C source for one of its libraries, with each function that the release has there. Nothing if they are not known.
    std::optional<std::string> source_of(const std::filesystem::path& library) const;

private:
    std::string filled(std::string_view text) const;
    void put(const std::filesystem::path& name, std::string_view content) const;
    void add_libraries() const;
    void add_packages() const;
};

/// The last number of the version that a stand-in reports. No real one is 0.
inline constexpr int stand_in_patch = 100;

/// Where the platform is usually installed, and the variables that name it, with their values for one in `root`.
std::vector<std::filesystem::path> usual_toolkit_roots(Family platform);
std::map<std::string, std::string> toolkit_variables(Family platform, const std::filesystem::path& root);
std::string toolkit_home_variable(Family platform);

/// Those of the platform's libraries that the release does not have, by the name after -l.
std::set<std::string> libraries_lacking(Release release, const Catalog& catalog);

} // namespace gpucompat
