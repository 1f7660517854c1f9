#pragma once

#include "tools/binary/binary.h"

namespace gpucompat::binary {

// Each finds the containers and the linkage of a program, a shared library or an object. They throw `Error`.
Binary read_elf_file(std::string_view bytes);
Binary read_windows_file(std::string_view bytes);

} // namespace gpucompat::binary
