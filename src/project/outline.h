#pragma once

#include "gpucompat/release.h"
#include "syntax/source_file.h"

namespace gpucompat {

struct IncludeLine {
    std::string spelled;
    bool is_quoted = false;
    bool is_conditional = false; ///< Under an #if other than the include guard.
};

/// What inference needs to know of a file, from its tokens alone.
struct FileOutline {
    std::vector<IncludeLine> inclusions; ///< In every branch.
    bool has_computed_include = false;
    bool has_kernels = false;     ///< It declares or launches one, and does not first ask for a GPU compiler.
    bool always_launches = false; ///< It has a <<<launch>>> under no condition at all.
    bool has_device_code = false;
    bool has_cxx = false;
    bool tests_hip_platform = false;
    bool defines_hip_platform = false;
    std::optional<Family> called_family; ///< It calls something that is named like that family's functions.
};

FileOutline outline_of(const SourceFile& file);

} // namespace gpucompat
