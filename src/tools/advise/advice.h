#pragma once

#include "knowledge/rules/catalog.h"
#include "tools/advise/situation.h"

#include <ostream>

namespace gpucompat::advise {

enum class Form { text, json };

/// Says which release to install, and how. Returns whether one fits. It installs nothing. Throws `Error`.
bool run_advise(Request request, Form form, std::ostream& out);

/// What goes with "cuda@12.4", "rocm@6.4", "torch@2.6" or a GPU's name, for people. Nothing for any other topic. Throws
/// `Error` for a release that is not known.
std::optional<std::string> describe_pairings(std::string_view topic, const Catalog& catalog);

/// A line on the targets that build, but not with the compiler and C library of `host`, or of this machine if that is
/// empty. Nothing if there are none.
std::string remark_on_host(const Report& report, const std::string& host);

/// Whether the active PyTorch has code for each of this machine's NVIDIA GPUs, and builds extensions for it.
std::vector<Check> check_torch_on_gpus();

/// The same for one GPU.
Check check_torch_on(const ActiveTorch& torch, int architecture);

} // namespace gpucompat::advise
