#pragma once

#include "base/io/process.h"
#include "commands/build/running/stand_in.h"

namespace gpucompat {

/// What a compiler of the stand-in's says to a command that only asks: its version, its help, its architectures.
std::optional<ProcessResult> answer_to_query(const CompilerCall& call, const StandIn& stand_in);

/// What it adds to standard error under -v, from which CMake learns the toolkit's folders.
std::string verbose_lines(const CompilerCall& call, const StandIn& stand_in);

/// The line with which nvcc stops.
std::string refusal_message(const Refusal& refusal);

} // namespace gpucompat
