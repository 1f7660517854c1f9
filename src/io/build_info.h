#pragma once

#include <string_view>

namespace gpucompat {

std::string_view program_version();

/// The folder of the compiler headers (stddef.h and the like) of the libclang that this build links.
std::string_view clang_resource_directory();

} // namespace gpucompat
