#pragma once

#include "frontend/facts/facts.h"
#include "frontend/parse/invocation.h"

namespace gpucompat {

/// Whose a file is and, for one of the SDK's, how an #include spells it.
struct FileIdentity {
    Owner owner = Owner::system;
    std::string header;
};

struct ParseRequest {
    std::string file;
    std::vector<std::string> arguments;
    const Overlay& overlay;
    std::function<FileIdentity(const std::string& canonical_path)> identify;
    bool checks_sides = false;       ///< Whether __host__ and __device__ are annotations that clang does not enforce.
    bool judges_sdk_headers = false; ///< Whether an error that the SDK's headers have by themselves can be a finding.
    std::vector<SourceOffset> questions; ///< For `Facts::standard_headers`.
};

/// Parses one file once. It can crash or stall on hostile input, so call it in a worker. Throws `Error`.
Facts parse(const ParseRequest& request);

} // namespace gpucompat
