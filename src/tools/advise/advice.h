#pragma once

#include "tools/advise/situation.h"

#include <ostream>

namespace gpucompat::advise {

enum class Form { text, json };

/// Says which release to install, and how. Returns whether one fits. It installs nothing. Throws `Error`.
bool run_advise(Request request, Form form, std::ostream& out);

} // namespace gpucompat::advise
