#pragma once

#include "commands/compdb/unit.h"

#include <map>
#include <span>

namespace gpucompat {

/// The compiler that a program's name or path stands for. Kokkos's nvcc_wrapper counts as nvcc.
std::optional<Compiler> compiler_named(std::string_view program);

/// The index of a command's program, past assignments and launchers such as ccache and env. It may be the size.
std::size_t find_program(std::span<const std::string> words);

/// The flags that nvcc or hipcc takes from its environment, around `words`. `settings` outrank this process's.
std::vector<std::string> with_environment_flags(Compiler compiler, std::vector<std::string> words,
                                                const std::map<std::string, std::string>& settings = {});

} // namespace gpucompat
