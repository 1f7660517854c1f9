#pragma once

#include "commands/build/running/recording_session.h"
#include "commands/build/running/scratch_paths.h"
#include "commands/build/running/stand_in.h"

namespace gpucompat {

/// The scripts that take the place of this machine's C and C++ compilers, and the numbers of all tools.
class HostTools {
public:
    /// The tool that a deferred program calls to have itself built.
    static constexpr std::size_t builder = 0;

    /// Finds the compilers on PATH and in CC, CXX and CUDAHOSTCXX, and redirects their paths. Throws `Error` if there
    /// is no C or no C++ compiler, or no means to confine them.
    HostTools(ScratchPaths& paths, Confinement confinement);

    /// For the build, and for all that is done on its behalf.
    const Sandbox& sandbox() const { return sandbox_; }
    /// With what any program needs in order to run there.
    Environment confined_environment(Environment environment) const;

    const CompilerTool& tool(std::size_t number) const { return tools_.at(number); }
    /// Gives the tool a number.
    std::string script_for(const CompilerTool& tool);

    std::filesystem::path builder_script() const { return folder_ / "builder"; }
    const std::filesystem::path& real_c() const { return real_c_; }
    const std::filesystem::path& real_cxx() const { return real_cxx_; }

    /// This program's, with the stand-in and these scripts first on PATH, and no compiler cache.
    Environment environment(const StandIn& stand_in) const;

private:
    void add_compiler(const std::filesystem::path& real, const std::filesystem::path& script);

    ScratchPaths& paths_;
    Sandbox sandbox_;
    std::filesystem::path folder_;
    std::vector<CompilerTool> tools_;
    std::filesystem::path real_c_;
    std::filesystem::path real_cxx_;
};

} // namespace gpucompat
