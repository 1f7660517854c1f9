#pragma once

#include "gpucompat/release.h"
#include <string>
#include <vector>

namespace gpucompat {

/// The value of __CUDA_ARCH__ for "sm_90a" or "compute_90". 0 for a name without a number.
int cuda_arch_value(std::string_view architecture);

/// One run of a platform's compiler over one file.
struct CompilerPass {
    Release release;
    bool is_gpu_source = true;
    std::string_view architecture;          ///< "sm_80" or "gfx90a"; empty for the host pass.
    std::vector<std::string> architectures; ///< All that the command names.
};

/// What the compiler defines unasked, as -D takes it, by rules/compilers.json.
std::vector<std::string> compiler_macros(const CompilerPass& pass);

/// Whether a host compiler may refuse an SDK header that the parse took. `gcc` is its version, or 0 for another.
bool host_may_refuse(std::string_view header, Release release, bool is_predicted, int gcc, int standard_year);

/// For an AMD architecture that clang has dropped, the one to parse as. Any other is returned as it is.
std::string parsed_architecture(std::string_view architecture);

/// Whether the macro tells one of the platform's devices from another by more than its number.
bool is_architecture_macro(std::string_view name, Family platform);

} // namespace gpucompat
