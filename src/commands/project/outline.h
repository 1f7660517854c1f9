#pragma once

#include "base/syntax/if_tree.h"
#include "gpucompat/release.h"

#include <memory>
#include <set>

namespace gpucompat {

struct IncludeLine {
    std::string spelled;
    bool is_quoted = false;
    bool is_conditional = false; ///< Under an #if other than the include guard.
    std::size_t directive = 0;
};

/// What inference needs to know of a file, from its tokens alone.
struct FileOutline {
    std::unique_ptr<const SourceFile> directives; ///< The file less all its code. Null if it could not be read.
    std::unique_ptr<const IfTree> branches;       ///< Of `directives`.
    std::vector<IncludeLine> inclusions;          ///< In every branch.
    /// The branches with kernels or with calls named like a platform's, `no_index` for outside any.
    std::set<std::pair<std::size_t, Family>> gpu_branches;
    std::set<std::string_view> tested_macros; ///< By any condition but an include guard.
    bool has_computed_include = false;
    bool has_kernels = false;     ///< It declares or launches one, and does not first ask for a GPU compiler.
    bool always_launches = false; ///< It has a <<<launch>>> under no condition at all.
    bool has_device_code = false;
    bool has_cxx = false;
    bool defines_hip_platform = false;
    std::optional<Family> named_platform; ///< It spells something that is named like that platform's API.
    /// The text as clang must be given it, with no byte moved: each `<< <` and `>> >` of a launch joined, and the
    /// macros that tell the compiler under their aliases. Empty if that is the file's own.
    std::string parser_text;
};

FileOutline outline_of(const SourceFile& file);

} // namespace gpucompat
