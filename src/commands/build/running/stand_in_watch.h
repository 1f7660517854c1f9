#pragma once

#include "base/io/descriptor.h"
#include "commands/build/running/stand_in.h"

namespace gpucompat {

/// Tells whether a build has read anything of a stand-in's but its compilers.
class StandInWatch {
public:
    explicit StandInWatch(const StandIn& stand_in);

    /// True too if the system cannot tell.
    bool has_seen_reading() const;

private:
    Descriptor events_;
    std::set<std::filesystem::path> compilers_;
    std::map<int, std::filesystem::path> watched_;
    bool is_blind_ = false;
};

/// Each file and folder in it, at any depth. A build can test for one without reading it.
std::set<std::filesystem::path> paths_in(const StandIn& stand_in);

} // namespace gpucompat
