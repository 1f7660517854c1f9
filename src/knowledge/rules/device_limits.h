#pragma once

#include "base/syntax/ptx.h"
#include "gpucompat/release.h"

#include <map>

namespace gpucompat {

/// Forms of instructions that the same releases take for the same architectures, by rules/ptx.json.
struct PtxGroup {
    std::map<std::string, std::string> releases; ///< For each architecture that has them, as "90a".
    std::string example;

    bool is_in(Release release) const;
    /// `architecture` is "sm_80" or "compute_90a". Nothing for one that no ptxas was asked about, unless the rest of
    /// its family agree.
    std::optional<bool> is_on(Release release, std::string_view architecture) const;
};

const std::vector<PtxGroup>& ptx_groups();

/// Null unless ptxas was asked about just these qualifiers and so many operands.
const PtxGroup* ptx_group_of(const PtxUse& use);

/// The PTX that nvcc turns a function of the toolkit's into, if ptxas may refuse it where the headers declare it.
std::optional<std::string> ptx_of_function(const std::string& name);

/// Whether nvcc lets device code call this function of the C++ library, though nothing marks it.
bool is_built_in_for_device(const std::string& qualified_name);

/// nvcc defines it where constexpr functions may be called from both sides.
inline constexpr std::string_view relaxed_constexpr_macro = "__CUDACC_RELAXED_CONSTEXPR__";

/// The most bytes that a kernel's parameters may take.
std::size_t kernel_parameter_limit(Release release, std::string_view architecture);

} // namespace gpucompat
