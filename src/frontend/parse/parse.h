#pragma once

#include "base/syntax/sources.h"
#include "frontend/facts/facts.h"
#include "frontend/parse/invocation.h"

namespace gpucompat {

struct BodyMemory;

/// Whose a file is and, for one of the SDK's, how an #include spells it.
struct FileIdentity {
    Owner owner = Owner::system;
    std::string header;
    /// It is of the C++ library, of nvcc's own toolkit, or of a library that users install to match that. Its function
    /// bodies are taken to compile, so only those that the project instantiates are parsed.
    bool is_trusted = false;
};

struct ParseRequest {
    std::string file;
    std::vector<std::string> arguments;
    const Overlay& overlay; ///< That of `sources`, with the spellings that only nvcc takes put into clang's.
    Sources& sources;
    std::function<FileIdentity(const std::string& canonical_path)> identify;
    RealCompiler real_compiler = RealCompiler::clang;
    bool judges_sdk_headers = false; ///< Whether an error that the SDK's headers have by themselves can be a finding.
    std::vector<SourceOffset> questions; ///< For `Facts::standard_headers`.
    BodyMemory* memory = nullptr;        ///< With it, function bodies that earlier parses settled are passed over.
};

/// Parses one file. It can crash or stall on hostile input, so call it in a worker. Throws `Error`.
Facts parse(const ParseRequest& request);

} // namespace gpucompat
