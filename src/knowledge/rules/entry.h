#pragma once

#include "gpucompat/release.h"

#include <string>
#include <string_view>

namespace gpucompat {

enum class EntryKind {
    function,
    variable,
    record,
    field,
    enumeration,
    enumerator,
    type_alias,
    macro,
    name,    ///< A public name of a component whose declarations are not kept.
    forward, ///< A record's declaration without its members.
    other,   ///< Any other declaration, or an access specifier.
    scope,   ///< A namespace or a linkage block.
    end,     ///< Closes a record, an enumeration or a scope, and has its name.
    include,
    undef,
    pragma,
    error,
    warning,
    if_,
    else_,
    endif,
};

/// One line of a header's history. A release's entries, in order, are enough to write that header again.
struct Entry {
    EntryKind kind = EntryKind::other;
    std::string name;
    std::string link;        ///< The name after macros, if it differs.
    std::string text;        ///< The declaration with no body or attribute, or what follows a directive's name.
    std::string record;      ///< For a type alias: the record that it stands for.
    std::string space;       ///< Those of "host", "device" and "global" that it is marked with.
    std::string attribute;   ///< One that changes its layout and that `alignment` cannot say: "packed".
    std::string assertion;   ///< What a function template asserts of its arguments.
    std::string silenced_by; ///< The macros, any of which takes its deprecation away.
    unsigned alignment = 0;
    bool cxx_only = false;
    bool defined = false; ///< The header has the function's body, so a project cannot have another.
    bool deprecated = false;
    bool nodiscard = false;
    bool omitted = false; ///< A macro that holds code, which the history does not keep.

    friend std::strong_ordering operator<=>(const Entry&, const Entry&) = default;

    /// Whether it declares something that a project can name.
    bool is_entity() const { return kind <= EntryKind::name; }
};

/// The tag that a record or enumeration without one is given, so that it can be declared apart from its declarators.
inline constexpr std::string_view unnamed_tag_prefix = "__unnamed_";

/// One line of JSON that starts with the name and the link name, so that they can be indexed without parsing it.
std::string format_entry(const Entry& entry, std::string_view releases);

/// Reads such a line. `releases` gets its ranges.
Entry parse_entry(std::string_view line, std::string& releases);

} // namespace gpucompat
