#pragma once

#include "commands/compdb/flags.h"
#include "commands/project/project.h"

namespace gpucompat {

/// One source as a build was seen to compile it.
struct RecordedCommand {
    std::filesystem::path file;
    Language language = Language::cxx;
    Compiler compiler = Compiler::gcc;
    Flags flags;
    Linkage linkage;

    friend bool operator==(const RecordedCommand&, const RecordedCommand&) = default;
};

struct RecordedCommands {
    std::vector<RecordedCommand> commands;
    Overlay generated;               ///< The sources and headers that the build wrote.
    bool may_lack_libraries = false; ///< Nobody has said that this machine can build the project.

    friend bool operator==(const RecordedCommands&, const RecordedCommands&) = default;
};

/// The project with all its flags inferred, whatever compile database it has.
Project infer_project(const ScanOptions& options, const HeaderFamily& family_of);

} // namespace gpucompat
