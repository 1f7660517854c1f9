#pragma once

#include "tools/probe/project.h"
#include "tools/probe/worker.h"

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace gpucompat::probe {

/// The text of a file in kernels/, by its name there.
std::string_view kernel_source(std::string_view file);

/// One run of a compiler over one kernel.
struct Compilation {
    Platform platform = Platform::cuda;
    std::string kernel; ///< The name of the function, and of its file in kernels/.
    std::string rtc;    ///< The library to compile with. If empty, `compiler` is run.
    std::string compiler;
    Dialect dialect = Dialect::nvcc;
    Output output = Output::bundle;
    Words flags = {};

    std::string compiler_name() const;
    std::strong_ordering operator<=>(const Compilation&) const = default;
};

/// A passing message has the code as its data. A header that the toolkit lacks gives `skipped`.
using Images = std::map<Compilation, Message>;

/// Runs each compilation in a worker of its own, as many at once as there are processors.
Images compile_all(const std::set<Compilation>& compilations, Seconds limit);

} // namespace gpucompat::probe
