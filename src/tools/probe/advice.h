#pragma once

#include "tools/probe/setup.h"

#include <string>

namespace gpucompat::probe {

/// What to do about an error of a driver or runtime, by the error's name, wherever it arose.
std::string advice_for(const std::string& error);

/// The same, with the flags and versions that fit `device`.
std::string advice_for(const std::string& error, const Setup& setup, const Device& device);

} // namespace gpucompat::probe
