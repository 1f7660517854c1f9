#pragma once

#include "tools/advise/situation.h"

namespace gpucompat::advise {

/// A line on the targets that build, but not with the compiler and C library of `host`, or of this machine if that is
/// empty. Nothing if there are none.
std::string remark_on_host(const Report& report, const std::string& host);

/// Whether the active PyTorch has code for each of this machine's NVIDIA GPUs, and builds extensions for it.
std::vector<Check> check_torch_on_gpus();

/// The same for one GPU.
Check check_torch_on(const ActiveTorch& torch, int architecture);

} // namespace gpucompat::advise
