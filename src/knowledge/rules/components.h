#pragma once

#include "gpucompat/release.h"

#include <map>
#include <string>
#include <vector>

namespace gpucompat {

/// How much the history keeps of a component.
enum class Detail {
    declarations, ///< Enough to generate its headers.
    names,        ///< Its headers' paths and its public names. Prediction borrows the headers of a toolkit at hand.
};

struct Component {
    std::string name;
    std::string title;  ///< What users call it.
    std::string marker; ///< A header without which the component counts as not installed.
    Detail detail = Detail::declarations;
    std::vector<std::string> headers;            ///< Patterns, in which `*` also matches `/`.
    std::vector<std::vector<std::string>> parse; ///< Patterns for what to include; groups that clash stand apart.
    std::vector<std::string> namespaces;         ///< For `names`: where the public ones are.
    bool is_host_only = false;                   ///< A GPU compiler sees no more of it than a host compiler.
    bool is_large = false;                       ///< A scan writes its headers only for a project that includes one.
};

/// One way to parse a release's headers. Between them, a family's configurations reach every declaration.
struct Configuration {
    std::string language;
    std::string architecture; ///< Empty for the host side.
    std::vector<std::string> defines;
};

/// What rules/extraction.json says about one family.
struct FamilyLayout {
    std::vector<Component> components;
    std::vector<std::string> other_headers; ///< The SDK's headers that the history does not cover.
    std::vector<Configuration> configurations;
    std::vector<std::string> compiler_checks;      ///< Headers whose #errors concern the host compiler.
    std::vector<std::string> c_library_headers;    ///< They declare it again for the device, and serve no host file.
    std::vector<std::string> launch_macros;        ///< Those that only a GPU compiler can expand.
    std::map<std::string, std::string> stand_ins;  ///< Definitions of our own for macros that hold code.
    std::vector<std::string> deprecation_switches; ///< Patterns for the macros that turn deprecation off.
    /// What extraction reads in place of the other libraries' headers that the SDK's include, by their path.
    std::map<std::string, std::string> foreign_headers;

    /// Headers in a folder of their own, which up to `last_at_top` could be included by their bare names too.
    std::vector<std::string> moved_headers;
    Release last_at_top;

    /// "rocblas/rocblas.h" for "rocblas.h". Empty for a header that has not moved.
    std::string_view moved_to(std::string_view spelled) const;

    /// The first one whose patterns match, or null.
    const Component* component_of(std::string_view header) const;
};

const FamilyLayout& layout_of(Family family);

bool matches_any(std::string_view path, const std::vector<std::string>& patterns);

/// CUDA 13 keeps Thrust, CUB and libcu++ in this folder under include/, which only nvcc searches unasked.
inline constexpr std::string_view cccl_folder = "cccl";

/// How an #include spells the header at `path` under the include folder.
std::string_view spelling_of_header(std::string_view path);

} // namespace gpucompat
