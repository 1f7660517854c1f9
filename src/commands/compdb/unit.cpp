#include "commands/compdb/unit.h"
#include <algorithm>

namespace gpucompat {

bool sets_macro(const Unit& unit, std::string_view name) {
    return std::ranges::any_of(unit.arguments, [name](std::string_view argument) {
        return (argument.starts_with("-D") || argument.starts_with("-U")) &&
               argument.substr(2, argument.find('=') - 2) == name;
    });
}

void assume_defined(Unit& unit, const std::string& definition) {
    unit.arguments.push_back("-D" + definition);
    unit.assumptions.push_back({AssumptionKind::switch_on, definition});
}

} // namespace gpucompat
