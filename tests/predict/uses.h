#pragma once

#include "base/syntax/text.h"
#include "knowledge/rules/rules.h"

#include <fmt/format.h>

namespace gpucompat::test {

/// One line that uses this form of a declaration, or nothing for one that host code cannot use plainly. It needs
/// `template <class T> T any();`.
inline std::string use_of(const Declaration& form, std::size_t number) {
    const std::size_t colons = form.name.find("::");
    std::vector<std::string> arguments;
    arguments.reserve(form.parameters.size());
    for (const Parameter& parameter : form.parameters) {
        arguments.push_back(fmt::format("any<{}>()", parameter.type));
    }
    std::string use;
    if (form.kind == EntityKind::function && !form.cxx_only && !contains(form.text, "...") &&
        !contains(form.text, "[")) {
        use = fmt::format("{}({})", form.name, fmt::join(arguments, ", "));
    } else if (form.kind == EntityKind::field) {
        use = fmt::format("any<{}*>()->{}", form.name.substr(0, colons),
                          replaced(form.name.substr(colons + 2), "::", "."));
    } else if (colons == std::string::npos && form.kind == EntityKind::enumerator) {
        use = form.name;
    } else if (colons == std::string::npos && form.kind == EntityKind::type_alias) {
        use = fmt::format("any<{}*>()", form.name);
    }
    return use.empty() ? use : fmt::format("void use{}() {{ (void){}; }}\n", number, use);
}

} // namespace gpucompat::test
