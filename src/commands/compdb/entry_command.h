#pragma once

#include "commands/compdb/database.h"

namespace gpucompat {

// Both find the compiler's call in an entry's command, whatever shell, launchers and other commands stand around it.
// They fill in the rest of `command` from its directory and file, or else its problem.

void take_arguments(CompileCommand& command, const std::vector<std::string>& arguments);

void take_command_line(CompileCommand& command, std::string_view line);

} // namespace gpucompat
