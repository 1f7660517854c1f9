#pragma once

#include <string>
#include <string_view>

namespace gpucompat {

std::string_view program_version();

/// Differs between any two builds of the running program, whose code and rules decide what a cache may hold.
const std::string& build_identity();

} // namespace gpucompat
