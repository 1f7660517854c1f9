#pragma once

#include "tools/explain/knowledge.h"

namespace gpucompat {

/// A function's parameters, with the releases on which a call sees exactly these.
struct Signature {
    std::vector<std::string> types; ///< As `canonical_type` gives them.
    std::size_t required = 0;       ///< How many have no default.
    std::string text;               ///< "(int count, float scale)"
    std::set<std::string> link_names;
    ReleaseSet releases;

    bool takes(std::size_t count) const { return required <= count && count <= types.size(); }
    Family family() const { return releases.begin()->family; }
};

/// Oldest first. C++ overloads count only for a function that C does not have, and only on releases that have just one.
/// Where a release keeps an old form beside a new one, the new one counts.
std::vector<Signature> signatures_of(const Knowledge& knowledge, const std::string& name, Family family);

/// A parameter's type in one spelling, whichever compiler printed it: no alias, no `struct`, no outermost `const`.
std::string canonical_type(const Knowledge& knowledge, std::string_view type, Family family);

/// The canonical types of the parameters that a function's declaration or type ends with.
std::vector<std::string> parameter_types(const Knowledge& knowledge, std::string_view type, Family family);

/// Whether a canonical type is an integer or an enumeration.
bool is_number(const Knowledge& knowledge, const std::string& type);

} // namespace gpucompat
